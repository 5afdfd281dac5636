"""The random draws that the prior is made of."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

MONTHS = 720


class Chance(np.random.Generator):
    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def between(self, low: float, high: float) -> float:
        """Log-uniform."""
        return float(np.exp(self.uniform(np.log(low), np.log(high))))

    def about(self, median: float | np.ndarray, spread: float, wells: int) -> np.ndarray:
        """[well], lognormal."""
        return median * self.lognormal(0, spread, wells)

    def wander(self, memory: float, wells: int) -> np.ndarray:
        """[month, well] of unit variance, that forgets its past over `memory` months."""
        kept = np.exp(-1 / memory)
        shocks = self.laplace(0, np.sqrt((1 - kept**2) / 2), (MONTHS, wells))
        shocks[0] = self.standard_normal(wells)
        return lfilter([1], [1, -kept], shocks, axis=0)

    def events(self, a_year: float | np.ndarray, wells: int) -> np.ndarray:
        """[month, well]: whether one falls in the month."""
        return self.random((MONTHS, wells)) < a_year / 12

    def starts(self, wells: int) -> np.ndarray:
        """[well]: months in which wells come on line, in one campaign or over years, and some as later infill."""
        start = self.between(0.5, 150) * self.random(wells) ** self.between(0.4, 1.5)
        if self.happens(0.4):
            start = np.where(self.random(wells) < 0.2, start + self.uniform(12, 100, wells), start)
        return (start - start.min()).astype(int)


def fading(impulses: np.ndarray, memory: float) -> np.ndarray:
    """[month, well]: the sum of the impulses so far, each fading over `memory` months."""
    return lfilter([1], [1, -np.exp(-1 / memory)], impulses, axis=0)


@dataclass(frozen=True)
class Potential:
    """What a field's wells would make with no mishap. Arrays are [month, well] or [well], in the units of `MonthlyHistories`."""

    gas: np.ndarray
    water: np.ndarray
    bhp: np.ndarray
    start: np.ndarray
    gas_in_place: np.ndarray
    pumped: bool
    """Coal wells refill with water while they are stopped; other wells build up gas."""
