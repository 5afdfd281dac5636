"""Gas rates as relative changes, in which the fluctuations of different wells can be compared."""

from dataclasses import dataclass

import numpy as np

from cbm.production import rolling

OUTLIER_LIMIT = 3.0
"""Changes are clipped at this multiple of their mean size, so that one outage cannot dominate a correlation."""
MIN_LEVEL = 0.1
"""A well's level is at least this fraction of its highest recent rate."""


@dataclass(frozen=True)
class GasChanges:
    """Gap-free gas rates and their recent level. Arrays are [time, well], and no step depends on a later one."""

    rate: np.ndarray
    """The rate with gaps forward-filled, and 0 before the first record."""
    flowing: np.ndarray
    """The same, with shut-ins also replaced by the last positive rate."""
    level: np.ndarray
    """The recent mean of `flowing`, and 1 until the well first produces."""
    measured: np.ndarray
    """Whether the rate was measured."""

    @classmethod
    def from_rates(cls, gas: np.ndarray, span: int) -> "GasChanges":
        """Build from `gas` ([time, well], with NaN for gaps), averaging the level over `span` steps."""
        rate = np.nan_to_num(rolling.carry(gas))
        flowing = np.nan_to_num(rolling.carry(np.where(gas > 0, gas, np.nan)))
        # The floor matters for a well that has only just begun to produce.
        level = np.maximum(rolling.mean(flowing, span), MIN_LEVEL * rolling.maximum(flowing, span))
        return cls(rate, flowing, np.where(flowing > 0, level, np.float32(1)), ~np.isnan(gas))

    def changes(self, steps: int) -> np.ndarray:
        """Return the change over `steps` steps divided by the level, within ±1, and 0 where either end is a gap."""
        known = self.measured & rolling.lag(self.measured, steps)
        change = (self.rate - rolling.lag(self.rate, steps)) / self.level
        return np.where(known, change, 0).clip(-1, 1)


def clip_and_centre(changes: np.ndarray, axis: int) -> np.ndarray:
    """Clip the outliers in `changes` and subtract the mean along `axis`. Zeros stand for no data, and stay zero."""
    moved = changes != 0
    count = np.maximum(moved.sum(axis, keepdims=True, dtype=np.float32), 1)
    limit = OUTLIER_LIMIT * np.abs(changes).sum(axis, keepdims=True) / count
    clipped = changes.clip(-limit, limit)
    return moved * (clipped - clipped.sum(axis, keepdims=True) / count)
