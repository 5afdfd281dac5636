"""Arithmetic on [month, well] arrays with gaps. No result at a month depends on a later month."""

from collections.abc import Sequence

import numpy as np


def last_index(mask: np.ndarray) -> np.ndarray:
    """The latest step, up to each, at which `mask` held; -1 before the first. Time is the first of any axes."""
    steps = np.arange(len(mask), dtype=np.int32).reshape(-1, *[1] * (mask.ndim - 1))
    return np.maximum.accumulate(np.where(mask, steps, np.int32(-1)), axis=0)


def steps_since(mask: np.ndarray) -> np.ndarray:
    return np.arange(len(mask), dtype=np.int32).reshape(-1, *[1] * (mask.ndim - 1)) - last_index(mask)


def carry(values: np.ndarray, limit: int | None = None) -> np.ndarray:
    """Each gap holds the value before it, for `limit` steps if that is given; NaN before the first."""
    measured = ~np.isnan(values)
    carried = np.take_along_axis(values, np.maximum(last_index(measured), 0), axis=0)
    return carried if limit is None else np.where(steps_since(measured) <= limit, carried, np.nan)


def at(values: np.ndarray, months: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    """Each well's values at its own `months` ([any, well]), and `otherwise` at a negative one."""
    return np.where(months >= 0, values[np.maximum(months, 0), np.arange(values.shape[1])], otherwise)


def last_positive(values: np.ndarray, origins: np.ndarray, count: int) -> np.ndarray:
    """[origin, well, count]: the last values above zero, newest first, and NaN where there are fewer."""
    positive = last_index(values > 0)
    months = [positive[origins]]
    for _ in range(count - 1):
        months.append(at(positive, months[-1] - 1, -1))
    return np.stack([at(values, month) for month in months], axis=-1)


def running_total(values: np.ndarray) -> np.ndarray:
    """[month + 1, well]: the sum of the months before each, gaps left out."""
    total = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(np.where(np.isnan(values), 0, values), axis=0, out=total[1:])
    return total


def span_means(values: np.ndarray, origins: np.ndarray, spans: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """[origin, well, span] twice: the mean in each span back from the origin, and the share of it that is known."""
    edges = np.maximum(origins[:, None] + 1 - np.array(spans), 0)
    sums, counts = (-np.diff(running_total(part)[edges], axis=1) for part in (values, ~np.isnan(values)))
    return ratio(sums, counts).swapaxes(1, 2), counts.swapaxes(1, 2) / np.diff(spans)


def known_mean(values: np.ndarray, axis: int, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """The mean of what is not NaN, or NaN."""
    known = ~np.isnan(values)
    return ratio((np.where(known, values, 0) * weights).sum(axis), (known * weights).sum(axis))


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """NaN where `below` is not positive."""
    return above / np.where(below > 0, below, np.nan)


def log(values: np.ndarray) -> np.ndarray:
    """NaN where a value is not positive."""
    return np.log(np.where(values > 0, values, np.nan))


def stretched(log_ratio: np.ndarray) -> np.ndarray:
    """Makes a change of a few percent visible to the network, and one of a thousandfold bearable."""
    return np.arcsinh(4 * log_ratio) / 2
