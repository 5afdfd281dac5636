"""Statistics of the past along the first axis, which is time. None reads a later step."""

import numpy as np
from scipy import ndimage

from cbm.life.series import carry, last_index, steps_since

__all__ = ["carry", "lag", "last_index", "last_value", "maximum", "mean", "median", "steps_since", "tail"]


def last_value(values: np.ndarray) -> np.ndarray:
    """The last measured value; NaN where there is none."""
    back = np.isnan(values[::-1]).argmin(axis=0)
    return np.take_along_axis(values[::-1], back[None], axis=0)[0]


def tail(values: np.ndarray, steps: int) -> np.ndarray:
    """The last steps, of which the first holds the last value measured up to then."""
    kept = values[-steps:].copy()
    if len(values) > steps:
        gaps = np.isnan(kept[0])
        kept[0][gaps] = last_value(values[: 1 - steps or None][:, gaps])
    return kept


def lag(values: np.ndarray, steps: int) -> np.ndarray:
    return values[np.maximum(np.arange(len(values)) - steps, 0)]


def mean(values: np.ndarray, steps: int) -> np.ndarray:
    """Like `median` and `maximum`, it takes no NaN, and repeats the first step to fill a window."""
    return ndimage.uniform_filter1d(values, steps, axis=0, output=np.float32, mode="nearest", origin=(steps - 1) // 2)


def maximum(values: np.ndarray, steps: int) -> np.ndarray:
    return ndimage.maximum_filter1d(values, steps, axis=0, mode="nearest", origin=(steps - 1) // 2)


def median(values: np.ndarray, steps: int) -> np.ndarray:
    """Of [time, well]. The wells are laid end to end, since SciPy's one-dimensional filter is far the fastest."""
    padded = np.concatenate([np.repeat(values[:1], steps - 1, axis=0), values]).T
    medians = ndimage.median_filter(padded.ravel(), steps, mode="nearest", origin=(steps - 1) // 2)
    return medians.reshape(padded.shape)[:, steps - 1 :].T
