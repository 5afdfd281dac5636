"""A field's monthly histories."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

DAYS_A_YEAR = 365.25
DAYS_A_MONTH = DAYS_A_YEAR / 12
CHANNELS = ("gas", "water", "bhp", "uptime")


@dataclass(frozen=True, eq=False)
class MonthlyHistories:
    """Channels are [month, well] and end at the origin. NaN is before a well's start, or not measured."""

    gas: np.ndarray
    """m³ a calendar day; 0 is shut in."""
    water: np.ndarray
    bhp: np.ndarray  # MPa
    uptime: np.ndarray  # share of the month
    names: tuple[str, ...]
    gas_in_place: np.ndarray
    """[well]: m³ at the start, or NaN."""
    x: np.ndarray  # m, or NaN
    y: np.ndarray

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", tuple(self.names))
        for name in (*CHANNELS, "gas_in_place", "x", "y"):
            values = np.array(getattr(self, name), dtype=float)
            shape = (len(self.gas), len(self.names)) if name in CHANNELS else (len(self.names),)
            if values.shape != shape or not values.size:
                raise ValueError(f"{name} has the shape {values.shape}, and needs {shape} with a month and a well.")
            values.flags.writeable = False
            object.__setattr__(self, name, values)

    def __len__(self) -> int:
        return len(self.gas)

    @cached_property
    def recorded(self) -> np.ndarray:
        """[month, well]: whether gas or water was measured."""
        return ~(np.isnan(self.gas) & np.isnan(self.water))

    @cached_property
    def start(self) -> np.ndarray:
        """[well]: the first month on record, or the number of months for a well with none."""
        return np.where(self.recorded.any(axis=0), self.recorded.argmax(axis=0), len(self))

    def during(self, first: int, stop: int) -> Self:
        """The months from `first` up to, but not including, `stop`."""
        return replace(self, **{name: getattr(self, name)[first:stop] for name in CHANNELS})

    def without(self, *inputs: str) -> Self:
        """As if these channels, or the gas in place, had never been measured."""
        return replace(self, **{name: np.full_like(getattr(self, name), np.nan) for name in inputs})
