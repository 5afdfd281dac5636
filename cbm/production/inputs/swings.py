"""Wells' gas as relative changes, in which one well's swings can be matched with another's."""

from dataclasses import dataclass

import numpy as np

from cbm.production import rolling

OUTLIER = 3.0  # mean sizes of a change, past which it is clipped, so that an outage does not decide a match
LEAST_LEVEL = 0.1  # of the best rate in its span


@dataclass(frozen=True)
class Swings:
    """Arrays are [time, well]. Step t of each depends on steps up to t alone."""

    rate: np.ndarray
    """With gaps carried, and zero before the first record."""
    flowing: np.ndarray
    """With shut-ins carried too."""
    level: np.ndarray
    """The recent mean of `flowing`; above zero."""
    measured: np.ndarray

    @classmethod
    def of(cls, gas: np.ndarray, span: int) -> "Swings":
        """`span` is the steps of a level."""
        rate = np.nan_to_num(rolling.carry(gas))
        flowing = np.nan_to_num(rolling.carry(np.where(gas > 0, gas, np.nan)))
        # The floor serves a well that has only just begun to flow.
        level = np.maximum(rolling.mean(flowing, span), LEAST_LEVEL * rolling.maximum(flowing, span))
        return cls(rate, flowing, np.where(flowing > 0, level, np.float32(1)), ~np.isnan(gas))

    def changes(self, steps: int) -> np.ndarray:
        """Over so many steps, as a share of the level; zero where either end was not measured."""
        known = self.measured & rolling.lag(self.measured, steps)
        return np.where(known, (self.rate - rolling.lag(self.rate, steps)) / self.level, 0).clip(-1, 1)


def tamed(changes: np.ndarray, axis: int) -> np.ndarray:
    """Without their outliers and their mean along `axis`. A zero is no news, and stays zero."""
    moved = changes != 0
    count = np.maximum(moved.sum(axis, keepdims=True, dtype=np.float32), 1)
    limit = OUTLIER * np.abs(changes).sum(axis, keepdims=True) / count
    clipped = changes.clip(-limit, limit)
    return moved * (clipped - clipped.sum(axis, keepdims=True) / count)
