"""P90, P50 and P10 of sample paths, and stretching paths so that they have other quantiles."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

TINY = np.float32(1e-9)  # keeps a division by a zero rate finite
TRACE = np.float32(1e-6)  # m³/d: no more than this is nothing


class Quantiles(NamedTuple):
    """The low, middle and high case, as arrays of one shape. P90 is exceeded with a chance of 90%."""

    p90: np.ndarray
    p50: np.ndarray
    p10: np.ndarray


def quantiles_of(paths: np.ndarray) -> Quantiles:
    """Return the quantiles of `paths` over their last axis, by Hazen's rule."""
    return RankedPaths.of(paths, break_ties=False).quantiles


@dataclass(frozen=True)
class RankedPaths:
    """Sample paths, with the two paths between which each quantile lies.

    Attributes:
        paths: Rates, [..., path], none negative.
        below: The rate of the path just below each quantile, [...].
        above: The rate of the path just above it.
        quantiles: The quantiles themselves.
    """

    paths: np.ndarray
    below: Quantiles
    above: Quantiles
    quantiles: Quantiles

    @classmethod
    def of(cls, paths: np.ndarray, break_ties: bool = True) -> Self:
        """Rank paths. `break_ties` makes equal ones differ by a trace, so that `rescaled` can spread them."""
        count = paths.shape[-1]
        if break_ties:
            order = np.linspace(0, 1, count, dtype=np.float32)
            paths = paths * (1 + 1e-4 * order)
            paths += TRACE * order
        ordered = np.sort(paths, axis=-1)
        places = np.clip(np.array([0.1, 0.5, 0.9]) * count - 0.5, 0, count - 1)
        below, above = ordered[..., np.floor(places).astype(int)], ordered[..., np.ceil(places).astype(int)]
        between = below + (above - below) * (places % 1).astype(paths.dtype)
        return cls(paths, *(Quantiles(*np.moveaxis(each, -1, 0)) for each in (below, above, between)))

    def rescaled(self, wanted: Quantiles) -> np.ndarray:
        """Return the paths, [..., path], stretched so that they have the `wanted` quantiles and keep their order.

        Between zero and P10 the map is piecewise linear. Above P10 a path keeps its excess, which shrinks if the
        range narrows, and never grows.
        """
        low, middle, high = (case[..., None] for case in self.quantiles)
        new = [np.where(case > TRACE, case, 0).astype(np.float32)[..., None] for case in wanted]
        result = np.maximum(self.paths - high, 0)
        has_width = high - middle > TRACE
        result *= np.where(has_width, np.minimum(ratio(new[2] - new[1], high - middle), 1), 1)
        result[~has_width[..., 0]] *= result[~has_width[..., 0]] > TRACE
        share = np.empty_like(result)  # reused, since allocation would take much of the time
        for start, end, rise in (0, low, new[0]), (low, middle, new[1] - new[0]), (middle, high, new[2] - new[1]):
            np.subtract(self.paths, start, out=share)
            share *= 1 / np.maximum(end - start, np.float32(1e-20))
            share.clip(0, 1, out=share)
            share *= rise
            result += share
        # The map has a kink between the two paths that a quantile is read from, so both are put on the quantile.
        for below, above, value in zip(self.below, self.above, new, strict=True):
            np.copyto(result, value, where=(self.paths >= below[..., None]) & (self.paths <= above[..., None]))
        return result


def recenter_quantiles(quantiles: Quantiles, median: np.ndarray) -> Quantiles:
    """Move a range to another median. Either median may be right, so the new range covers the old one too."""
    low = quantiles.p90 * np.minimum(ratio(median, quantiles.p50), 1)
    high = quantiles.p10 + np.maximum(median - quantiles.p50, 0)
    return Quantiles(low, median, high)


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Divide by rates that may be zero."""
    return numerator / np.maximum(denominator, TINY)
