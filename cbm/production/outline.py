"""What a model remembers of the field that it was fitted on: no records, coordinates or geology."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.field import Field
from cbm.production.step import Step


@dataclass(frozen=True)
class Outline:
    name: str
    simulated: bool
    step: Step
    calendar: bool
    dated: bool
    channels: tuple[str, ...]
    wells: tuple[str, ...]

    @classmethod
    def of(cls, field: Field) -> Self:
        names = tuple(field.names)
        return cls(field.name, field.simulated, field.step, field.calendar, field.dated, field.channels, names)

    def blank(self, wells: pd.DataFrame | None = None) -> Field:
        """A field of this kind with nothing measured, and with the given wells table."""
        wells = pd.DataFrame(index=pd.Index(self.wells, name="well")) if wells is None else wells
        values = np.full((1, len(wells), len(self.channels)), np.nan, np.float32)
        times = pd.DatetimeIndex(["2020-01-01"]) if self.dated else pd.RangeIndex(1, 2)
        return Field(values, self.channels, times, wells, self.step, self.calendar, self.name, self.simulated)
