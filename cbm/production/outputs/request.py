"""Checking what was asked for, before anything is allocated."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.data.step import step_numbers
from cbm.production.data.units import unit
from cbm.production.forecasting.timeline import MAX_YEARS
from cbm.settings import Count, Positive, Settings

MAX_ROWS = 10_000_000  # of forecast.csv: about 1 GB
AREAS = {"metric": ("hectares", 10_000.0), "field": ("acres", 4046.8564224)}
_SEPARATED = re.compile(r"(\d{4})(?:[-/年](\d\d?)月?(?:[-/]?(?<=\D)(\d\d?)日?)?)?")  # 2031, 2031-6, 2031年6月30日
_PACKED = re.compile(r"(\d{4})(\d\d)(\d\d)")


@dataclass(frozen=True)
class Request(Settings):
    """conf/request/production.yaml explains each setting."""

    horizon: Count | None = None
    until: Any = None
    plan: str | Path | pd.DataFrame | None = None
    new_wells: str | Path | pd.DataFrame | None = None
    edits: str | Path | pd.DataFrame | None = None
    against: str | Path | None = None
    abandonment: Positive | None = None
    drainage_area: Positive | None = None

    def __post_init__(self) -> None:
        if isinstance(self.horizon, str) and re.match(r"\d{4}\D", self.horizon):
            raise UserError(f"horizon={self.horizon} must be a whole number of steps. For a date, use until.")
        super().__post_init__()
        if self.horizon is not None and self.until is not None:
            raise UserError("Give horizon or until, not both.")

    def abandonment_rate(self, units: str) -> float | None:
        """m³/d"""
        return None if self.abandonment is None else self.abandonment * unit(units, "gas")[1]

    def area(self, units: str) -> float | None:
        """m²"""
        return None if self.drainage_area is None else self.drainage_area * AREAS[units][1]

    def steps(self, field: Field, trained: int, targets: int) -> int:
        steps = (self.horizon or trained) if self.until is None else _steps_until(field, str(self.until))
        asked = f"horizon={steps}" if self.until is None else f"until={self.until}"
        most = MAX_ROWS // (len(field.names) * targets)
        if steps > (longest := math.ceil(MAX_YEARS * field.step.per_year)):
            raise UserError(f"{asked} is past the limit of {MAX_YEARS} years ({longest} {field.step}s). Ask for less.")
        if steps > most:
            raise UserError(
                f"{asked} is past the limit of {most} {field.step}s for {len(field.names):,} wells, which is what the "
                "files can hold. Ask for less, or forecast fewer wells at a time."
            )
        return steps


def _steps_until(field: Field, until: str) -> int:
    if not field.calendar:
        raise UserError(
            f"The {field.step}s of {field.name} are each well's own age, so until has no one meaning. Use horizon."
        )
    if field.dated:
        last = int(step_numbers(np.array([_last_day(until)]), field.step)[0])
    elif re.fullmatch(r"-?\d+", until):
        last = int(until)
    else:
        raise UserError(f"until={until} must be a {field.step} number, since the data end at {field.label(-1)}.")
    steps = last - int(step_numbers(field.times[-1:].to_numpy(), field.step)[0])
    if steps < 1:
        raise UserError(f"until={until} is not after the data, which end at {field.label(-1)}. Give a later time.")
    return steps


def _last_day(text: str) -> np.datetime64:
    """A year or a month runs to its end. Only dates that start with the year are taken: 03/04/2031 is ambiguous."""
    parts = _SEPARATED.fullmatch(text) or _PACKED.fullmatch(text)
    try:
        if parts:
            year, month, day = parts.groups()
            first = np.datetime64("-".join(part.zfill(2) for part in (year, month, day) if part))
            return (first + 1).astype("M8[D]") - 1
    except ValueError:
        pass
    raise UserError(f"until={text} is not a date. Write it year first, as 2031-06-30, 2031-06 or 2031.")
