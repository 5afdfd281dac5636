"""The random distributions from which simulated fields are drawn."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

MONTHS = 720
"""The length of every simulated field's life."""


class Sampler(np.random.Generator):
    """A NumPy generator with the extra distributions that the simulated fields use."""

    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def happens(self, probability: float) -> bool:
        """Return True with the given probability."""
        return self.random() < probability

    def log_uniform(self, low: float, high: float) -> float:
        """Return one number between `low` and `high` whose logarithm is uniform."""
        return float(np.exp(self.uniform(np.log(low), np.log(high))))

    def lognormal_around(self, median: float | np.ndarray, spread: float, wells: int) -> np.ndarray:
        """Return lognormal values, [well], with the given median.

        `spread` is the standard deviation of the logarithm.
        """
        return median * self.lognormal(0, spread, wells)

    def autoregressive(self, memory: float, wells: int) -> np.ndarray:
        """Return AR(1) series of unit variance, [month, well], with a correlation time of `memory` months."""
        autocorrelation = np.exp(-1 / memory)
        shocks = self.laplace(0, np.sqrt((1 - autocorrelation**2) / 2), (MONTHS, wells))
        shocks[0] = self.standard_normal(wells)
        return lfilter([1], [1, -autocorrelation], shocks, axis=0)

    def events(self, per_year: float | np.ndarray, wells: int) -> np.ndarray:
        """Return [month, well]: whether an event occurs in the month, given the mean number of events `per_year`."""
        return self.random((MONTHS, wells)) < per_year / 12

    def start_months(self, wells: int) -> np.ndarray:
        """Return each well's first month, [well]: in one campaign or over decades, with some later infill wells."""
        span = self.uniform(120, 400) if self.happens(0.2) else self.log_uniform(0.5, 150)
        start = span * self.random(wells) ** self.log_uniform(0.4, 1.5)
        if self.happens(0.4):
            start = np.where(self.random(wells) < 0.2, start + self.uniform(12, 100, wells), start)
        return (start - start.min()).astype(int)


def decaying_sum(impulses: np.ndarray, memory: float) -> np.ndarray:
    """Return the running sum of `impulses` ([month, well]), each decaying with a time constant of `memory` months."""
    return lfilter([1], [1, -np.exp(-1 / memory)], impulses, axis=0)


@dataclass(frozen=True)
class PotentialProduction:
    """What a field's wells would produce with no operating problems.

    `gas`, `water` and `bhp` are [month, well]; `start` and `gas_in_place` are [well]. Units are as in
    `MonthlyHistories`.
    """

    gas: np.ndarray
    water: np.ndarray
    bhp: np.ndarray
    start: np.ndarray
    gas_in_place: np.ndarray
    pumped: bool
    """True for coal wells, which refill with water during a shut-in. Other wells build up gas pressure instead."""
    long_lived: bool = False
    """True for wells that cost so little to run that they are seldom abandoned."""
