"""Arithmetic on time series with gaps (NaN). Time is the first axis, and no result depends on a later step."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

_MANY_COLUMNS = 200


def _step_numbers(values: np.ndarray) -> np.ndarray:
    """Return 0, 1, 2, ... along the time axis, shaped to broadcast against `values`."""
    other_axes = [1] * (values.ndim - 1)
    return np.arange(len(values), dtype=np.int32).reshape(-1, *other_axes)


def _accumulate(function: np.ufunc, values: np.ndarray) -> np.ndarray:
    """`function.accumulate` along the first axis, in place. For many wells, a loop over rows is ten times as fast."""
    if values[:1].size < _MANY_COLUMNS:
        return function.accumulate(values, axis=0, out=values)
    for earlier, row in pairwise(values):
        function(earlier, row, out=row)
    return values


def last_index(mask: np.ndarray) -> np.ndarray:
    """Return, for each step, the latest step so far at which `mask` ([time, ...]) was true, or -1 if none."""
    return _accumulate(np.maximum, np.where(mask, _step_numbers(mask), np.int32(-1)))


def steps_since(mask: np.ndarray) -> np.ndarray:
    """Return, for each step, the number of steps since `mask` ([time, ...]) was last true.

    Until `mask` is first true, the count runs from step -1.
    """
    return _step_numbers(mask) - last_index(mask)


def carry(values: np.ndarray, limit: int | None = None) -> np.ndarray:
    """Forward-fill the gaps in `values`.

    Args:
        values: [time, ...], with NaN for gaps.
        limit: The most steps that a value is carried forward. None means no limit.

    Returns:
        An array of the same shape. Steps before the first measured value stay NaN.
    """
    measured = ~np.isnan(values)
    carried = np.take_along_axis(values, np.maximum(last_index(measured), 0), axis=0)
    return carried if limit is None else np.where(steps_since(measured) <= limit, carried, np.nan)


def values_at(values: np.ndarray, months: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    """Look up each well's value at that well's own months.

    Args:
        values: [month, well].
        months: [..., well], as indices into `values`.
        otherwise: The result where a month is negative.

    Returns:
        An array with the shape of `months`.
    """
    return np.where(months >= 0, values[np.maximum(months, 0), np.arange(values.shape[1])], otherwise)


def last_positive(values: np.ndarray, origins: np.ndarray, count: int) -> np.ndarray:
    """Return the latest `count` positive entries of `values` ([month, well]) at each of the months `origins`.

    Returns:
        [origin, well, count], newest first, padded with NaN where a well has fewer.
    """
    positive = last_index(values > 0)
    months = [positive[origins]]
    for _ in range(count - 1):
        months.append(values_at(positive, months[-1] - 1, -1))
    return np.stack([values_at(values, month) for month in months], axis=-1)


def running_total(values: np.ndarray) -> np.ndarray:
    """Return the cumulative sum of `values` ([month, ...]), counting gaps as zero.

    Returns:
        [month + 1, ...], in which row i is the sum of the months before month i.
    """
    total = np.zeros((len(values) + 1, *values.shape[1:]))
    np.copyto(total[1:], values, where=~np.isnan(values))
    return _accumulate(np.add, total)


def span_means(values: np.ndarray, origins: np.ndarray, spans: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Average the past in bins counted back from each origin.

    Args:
        values: [month, well], with NaN for gaps.
        origins: [origin], as month indices. The origin's own month is in the first bin.
        spans: The bin edges, in months back from the origin.

    Returns:
        Two arrays of [origin, well, span]: the mean of the measured months (NaN if there are none), and the fraction
        of the bin's months that were measured.
    """
    edges = np.maximum(origins[:, None] + 1 - np.array(spans), 0)
    sums = -np.diff(running_total(values)[edges], axis=1)
    counts = -np.diff(running_total(~np.isnan(values))[edges], axis=1)
    means = safe_ratio(sums, counts).swapaxes(1, 2)
    return means, counts.swapaxes(1, 2) / np.diff(spans)


def known_mean(values: np.ndarray, axis: int, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Return the weighted mean along `axis`, ignoring NaN. The result is NaN where no value has any weight."""
    known = ~np.isnan(values)
    total = (np.where(known, values, 0) * weights).sum(axis)
    return safe_ratio(total, (known * weights).sum(axis))


def safe_ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Divide elementwise, giving NaN where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def safe_log(values: np.ndarray) -> np.ndarray:
    """Return the natural logarithm, and NaN where a value is not positive."""
    return np.log(np.where(values > 0, values, np.nan))


def compress_log_ratio(log_ratio: np.ndarray) -> np.ndarray:
    """Rescale a log ratio for the network, so that a few percent is visible and a factor of 1000 stays moderate."""
    return np.arcsinh(4 * log_ratio) / 2
