"""A large field, a few wells at a time, so that the memory which a step needs is bounded."""

from collections.abc import Iterable

import numpy as np

from cbm.learning.progress import shown

WELL_STEPS_AT_ONCE = 200_000


def portions(values: np.ndarray, label: str) -> Iterable[slice]:
    """Of the wells of an array that starts with [time, well]."""
    steps, wells = values.shape[:2]
    at_once = max(WELL_STEPS_AT_ONCE // steps, 1)
    return shown([slice(first, first + at_once) for first in range(0, wells, at_once)], label)
