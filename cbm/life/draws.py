"""Random numbers that depend on a well's name, and not on which other wells are forecast with it."""

import zlib
from collections.abc import Sequence

import numpy as np


def name_hash(name: str) -> int:
    """Return a number that depends only on a name, and is the same in every process."""
    return zlib.crc32(name.encode())


def well_uniforms(names: Sequence[str], seed: int, purpose: str, rows: int, count: int) -> np.ndarray:
    """Return uniform numbers from 0 to 1, [well, row, path], evenly spread over the paths in each row.

    Args:
        names: The wells.
        seed: The run's seed.
        purpose: Keeps the numbers of different uses apart.
        rows: How many numbers each path needs. More rows leave the first ones unchanged.
        count: How many paths.
    """
    evenly = np.broadcast_to((np.arange(count, dtype=np.float32) + 0.5) / count, (rows, count))
    keys = ([seed % 2**63, name_hash(purpose), name_hash(name)] for name in names)
    return np.stack([np.random.default_rng(key).permuted(evenly, axis=1) for key in keys])
