"""Checking what was asked for, before anything is allocated."""

import math
import re
from typing import Any

import numpy as np

from cbm.errors import UserError
from cbm.production.field import Field
from cbm.production.reading.steps import step_numbers

MAX_YEARS = 50
MAX_ROWS = 10_000_000  # of forecast.csv: about 1 GB
MAX_SHEET_ROWS = 1_000_000  # Excel's limit, rounded down


def steps_ahead(field: Field, trained: int, targets: int, horizon: Any, until: Any) -> int:
    if horizon is not None and until is not None:
        raise UserError("Give horizon or until, not both.")
    if horizon is not None and (type(horizon) is not int or horizon < 1):
        raise UserError(f"horizon={horizon} must be a whole number of {field.step}s, 1 or more. For a date, use until.")
    steps = (horizon or trained) if until is None else _steps_until(field, str(until))
    asked = f"horizon={steps}" if until is None else f"until={until}"
    series = len(field.names) * targets
    most = min(MAX_ROWS // series, (MAX_SHEET_ROWS // series - 1) * field.step.per_month)
    if steps > (longest := math.ceil(MAX_YEARS * field.step.per_year)):
        raise UserError(f"{asked} is past the limit of {MAX_YEARS} years ({longest} {field.step}s). Ask for less.")
    if steps > most:
        raise UserError(
            f"{asked} is past the limit of {most} {field.step}s for {len(field.names):,} wells, which is what the "
            "files can hold. Ask for less, or forecast fewer wells at a time."
        )
    return steps


def positive(key: str, value: Any) -> float:
    if type(value) not in (int, float) or not 0 < value < math.inf:
        raise UserError(f"{key}={value} must be a number above zero.")
    return float(value)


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
    parts = re.fullmatch(r"(\d{4})(?:[-/年](\d\d?)月?(?:[-/]?(?<=\D)(\d\d?)日?)?)?", text) or re.fullmatch(
        r"(\d{4})(\d\d)(\d\d)", text
    )
    try:
        if parts:
            year, month, day = parts.groups()
            first = np.datetime64("-".join(part.zfill(2) for part in (year, month, day) if part))
            return (first + 1).astype("M8[D]") - 1
    except ValueError:
        pass
    raise UserError(f"until={text} is not a date. Write it year first, as 2031-06-30, 2031-06 or 2031.")
