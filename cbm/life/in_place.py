"""How far a stated gas in place is believed, and how much of it is left to each well."""

from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from cbm.life import series
from cbm.life.histories import DAYS_A_MONTH, MonthlyHistories

ASSURED_DAYS = 730
"""A well is taken to have at least this long at its present rate left in the ground."""
MOST_DRAINED = 2.0
"""Times the gas under its own area that a well may draw, with its neighbours' and the error of the estimate."""
UNCERTAINTY = 0.2
"""Standard deviation of the logarithm of a field's gas in place."""
NEIGHBOURS = 6


def credible(gas_in_place: np.ndarray, produced: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """The gas in place, or NaN where the m³ produced and the present m³/d contradict it."""
    shown = produced + ASSURED_DAYS * np.nan_to_num(rate)
    return np.where((gas_in_place > 0) & (shown <= MOST_DRAINED * gas_in_place), gas_in_place, np.nan)


def produced_and_rate(lives: MonthlyHistories) -> tuple[np.ndarray, np.ndarray]:
    """[well] twice: m³ so far, and m³/d over the last three months."""
    rate = series.known_mean(lives.gas[-3:], axis=0)
    return np.nansum(lives.gas, axis=0) * DAYS_A_MONTH, np.nan_to_num(rate)


class Claims(NamedTuple):
    """Each is [well], in m³."""

    stated: np.ndarray
    claim: np.ndarray
    """What the well may draw, with its neighbours' share."""
    produced: np.ndarray
    assured: np.ndarray

    @classmethod
    def of(cls, lives: MonthlyHistories, strength: np.ndarray) -> Self:
        produced, rate = produced_and_rate(lives)
        stated = credible(lives.gas_in_place, produced, rate)
        assured = ASSURED_DAYS * rate
        claim = _shared(lives, stated, strength)
        return cls(stated, np.where(produced + assured > claim, MOST_DRAINED * stated, claim), produced, assured)

    def gas_left(self, wells: np.ndarray, error: np.ndarray) -> np.ndarray:
        """[well, path]: the most m³ still to come; infinite with no gas in place. `error` is a normal draw a path."""
        stated, claim, produced, assured = (each[wells, None] for each in self)
        # The network has learned that there may be less, so only the chance of more widens the limit.
        drawn = np.minimum(claim * np.exp(UNCERTAINTY * error.clip(0, 2)), MOST_DRAINED * stated)
        return np.nan_to_num(np.maximum(drawn - produced, assured), nan=np.inf)


def _shared(lives: MonthlyHistories, stated: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Half of each well's gas is its own, and half goes to it and its neighbours by strength. The sum is unchanged."""
    sharing = np.flatnonzero(np.isfinite(stated + lives.x + lives.y) & (lives.start < len(lives)))
    claim = stated.copy()
    if len(sharing) > 1:
        places = np.column_stack([lives.x, lives.y])[sharing]
        _, nearest = KDTree(places).query(places, min(NEIGHBOURS + 1, len(sharing)))
        pull = strength[sharing][nearest]
        given = stated[sharing, None] / 2 * pull / pull.sum(axis=1, keepdims=True)
        claim[sharing] = stated[sharing] / 2 + np.bincount(nearest.ravel(), given.ravel(), len(sharing))
    return claim
