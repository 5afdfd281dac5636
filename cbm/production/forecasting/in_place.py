"""Holding what plans and neighbours add to a forecast within the gas in place."""

import numpy as np

from cbm.life import MonthlyHistories, in_place

TAPER = 0.25  # the last share of the gas left, over which added gas fades out


def gas_left(lives: MonthlyHistories) -> np.ndarray:
    """[well], m³; infinite where it is not known. A well that is plainly drawing on more than its area keeps more."""
    produced, rate = in_place.produced_and_rate(lives)
    outdrawn = produced + in_place.ASSURED_DAYS * rate > lives.gas_in_place
    whole = np.where(outdrawn, in_place.MOST_DRAINED, 1) * lives.gas_in_place
    return np.nan_to_num(whole - produced, nan=np.inf, posinf=np.inf)


def within(left: np.ndarray, base: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """`wanted`, whose running total passes that of `base` only as far as `left` [well] allows.

    Both are volumes, [well, period, path].
    """
    bounded, kept = np.isfinite(left), wanted.copy()
    most, total = left[bounded, None, None], wanted[bounded].cumsum(axis=1, dtype=float)
    free = np.maximum(base[bounded].cumsum(axis=1, dtype=float), (1 - TAPER) * most)
    room = np.maximum(most - free, 1e-9)
    total = np.where(total > free, free + room * np.tanh((total - free) / room), total)
    kept[bounded] = np.maximum(np.diff(total, axis=1, prepend=0), 0)
    return kept
