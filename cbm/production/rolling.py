"""Trailing-window statistics of time series. Time is the first axis, and no result depends on a later step."""

import numpy as np
from scipy import ndimage

from cbm.life.series import carry, last_index, steps_since

__all__ = ["carry", "lag", "last_index", "last_value", "maximum", "mean", "median", "steps_since", "tail"]


def last_value(values: np.ndarray) -> np.ndarray:
    """Return the last value that is not NaN in each series of `values` ([time, ...]), or NaN if there is none."""
    back = np.isnan(values[::-1]).argmin(axis=0)
    return np.take_along_axis(values[::-1], back[None], axis=0)[0]


def tail(values: np.ndarray, steps: int) -> np.ndarray:
    """Return a copy of the last `steps` steps of `values` ([time, ...]).

    A gap in the first returned step is filled with the last value measured before it, so that forward-filling the
    result gives the same as forward-filling the whole series.
    """
    kept = values[-steps:].copy()
    if len(values) > steps:
        gaps = np.isnan(kept[0])
        kept[0][gaps] = last_value(values[: 1 - steps or None][:, gaps])
    return kept


def lag(values: np.ndarray, steps: int) -> np.ndarray:
    """Return `values` ([time, ...]) delayed by `steps`, with the first step repeated at the start."""
    return values[np.maximum(np.arange(len(values)) - steps, 0)]


def mean(values: np.ndarray, steps: int) -> np.ndarray:
    """Return the float32 mean of the last `steps` steps, at every step of `values` ([time, ...]).

    `values` must hold no NaN. At the start, the window is padded with the first step.
    """
    return ndimage.uniform_filter1d(values, steps, axis=0, output=np.float32, mode="nearest", origin=(steps - 1) // 2)


def maximum(values: np.ndarray, steps: int) -> np.ndarray:
    """Return the maximum of the last `steps` steps, under the same conditions as `mean`."""
    return ndimage.maximum_filter1d(values, steps, axis=0, mode="nearest", origin=(steps - 1) // 2)


def median(values: np.ndarray, steps: int) -> np.ndarray:
    """Return the median of the last `steps` steps of `values` ([time, well]), under the same conditions as `mean`."""
    # The wells are laid end to end, because SciPy's one-dimensional filter is much the fastest.
    padding = np.repeat(values[:1], steps - 1, axis=0)
    padded = np.concatenate([padding, values]).T
    medians = ndimage.median_filter(padded.ravel(), steps, mode="nearest", origin=(steps - 1) // 2)
    return medians.reshape(padded.shape)[:, steps - 1 :].T
