"""No path makes more gas than the coal holds."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from cbm.life import MonthlyHistories, in_place
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.step import PipelineStep

TAPER = 0.15  # the last share of the gas left, over which a path fades out
NEIGHBOURS = 6


@dataclass(frozen=True)
class GasInPlaceLimit(PipelineStep):
    """Makes each path fade out as it nears the gas that its well has left.

    Attributes:
        gas_left: [well of the field], in m³. Infinite where the gas in place is not known.
        first_period: The periods before it are the near term, which is left as it is.
    """

    name = "gas in place"

    gas_left: np.ndarray
    first_period: int

    @classmethod
    def of(cls, histories: MonthlyHistories, first_period: int) -> Self:
        """Return the limit for a field. A well always keeps two years at its present rate."""
        produced, rate = in_place.produced_and_rate(histories)
        assured = in_place.ASSURED_DAYS * rate
        claim = _shared_with_neighbours(histories, rate)
        # A well that has all but used its claim is plainly draining more coal than its own.
        claim = np.where(produced + assured > claim, in_place.MOST_DRAINED * histories.gas_in_place, claim)
        return cls(np.nan_to_num(np.maximum(claim - produced, assured), nan=np.inf), first_period)

    def __call__(self, forecast: Forecast, origin: Origin) -> Forecast:
        left = self.gas_left[origin.positions]
        if not (rows := np.flatnonzero(np.isfinite(left))).size:
            return forecast
        days = forecast.timeline.days.astype(np.float32)[:, None]
        paths, later = forecast.paths.copy(), slice(self.first_period, None)
        rates = paths[rows, :, 0]
        paths[rows, later, 0] = (rates * taper(rates * days, left[rows]))[:, later]
        return replace(forecast, paths=paths)


def taper(volumes: np.ndarray, gas_left: np.ndarray) -> np.ndarray:
    """Return the factors under which running totals approach the gas left, and never pass it.

    Args:
        volumes: [well, period, path], in m³.
        gas_left: [well], in m³.

    Returns:
        Factors from 0 to 1, [well, period, path].
    """
    made = volumes.copy()
    for period in range(1, made.shape[1]):  # several times as fast as cumsum over a middle axis
        made[:, period] += made[:, period - 1]
    used = made / np.maximum(gas_left, 1e-6).astype(np.float32)[:, None, None]
    return np.exp(((1 - TAPER - used) / TAPER).clip(-30, 0))


def _shared_with_neighbours(histories: MonthlyHistories, rate: np.ndarray) -> np.ndarray:
    """[well], m³. Half of a well's gas in place is its own. It shares the other half with its neighbours, by rate."""
    stated = histories.gas_in_place
    sharing = np.flatnonzero(np.isfinite(stated + histories.x + histories.y) & (rate > 0))
    claim = stated.copy()
    if len(sharing) > 1:
        places = np.column_stack([histories.x, histories.y])[sharing]
        _, nearest = KDTree(places).query(places, min(NEIGHBOURS + 1, len(sharing)))
        pull = rate[sharing][nearest]
        given = stated[sharing, None] / 2 * pull / pull.sum(axis=1, keepdims=True)
        claim[sharing] = stated[sharing] / 2 + np.bincount(nearest.ravel(), given.ravel(), len(sharing))
    return claim
