"""Processing a large field in chunks of wells, to bound the memory used."""

from collections.abc import Iterable

import numpy as np

from cbm.learning.progress import shown

CHUNK_WELL_STEPS = 200_000


def well_chunks(values: np.ndarray, label: str) -> Iterable[slice]:
    """Divide the wells of `values` ([time, well, ...]) into chunks, and return a slice for each.

    Iterating over the result shows progress under the name `label`.
    """
    steps, wells = values.shape[:2]
    chunk_size = max(CHUNK_WELL_STEPS // steps, 1)
    return shown([slice(first, first + chunk_size) for first in range(0, wells, chunk_size)], label)
