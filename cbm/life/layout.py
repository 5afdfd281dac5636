"""The spans and sizes that, with the weights, fix a model's numbers."""

from dataclasses import dataclass

import numpy as np

VERSION = 1
"""Stands for the arithmetic of the features, the network and the paths. A change to any of them needs a new one."""


@dataclass(frozen=True)
class Layout:
    """Spans are edges in months: ahead of the origin for the future, and back from it for the past."""

    periods: tuple[int, ...] = (0, 1, 2, 3, 4, 6, 9, 12, 18, 24, 30, 36, 48, 60, 84, 120, 168, 240, 330, 450, 600)
    gas_spans: tuple[int, ...] = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 24, 30, 36, 48, 72, 120)
    other_spans: tuple[int, ...] = (0, 1, 2, 3, 6, 12, 24, 48)
    """Of water, pressure and uptime."""
    sibling_spans: tuple[int, ...] = (0, 3, 6, 12, 24, 36, 60, 120)
    field_lags: tuple[int, ...] = (3, 6, 12, 24, 48)
    late_months: int = 2
    """Returns may come in this late. A well that is silent for longer makes nothing."""
    trickle: float = 0.01
    """Gas under this share of a well's scale counts as none."""
    default_rate: float = 1000.0
    """m³/d: the unit of gas for a field that has made none yet."""
    width: int = 256
    blocks: int = 2
    decoder_width: int = 64
    draws: int = 16
    """Normal numbers that make one path."""

    @property
    def lengths(self) -> np.ndarray:
        """Months in each period."""
        return np.diff(self.periods)
