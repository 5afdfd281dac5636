"""From a column of times to steps: daily or monthly, on a shared calendar or by each well's age."""

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.reading.headers import SAYS_AGE, SAYS_MONTH
from cbm.production.step import DAYS_A_MONTH
from cbm.tables import Table, find_unit

MAX_YEARS = 150
_DATES = {"day": "M8[D]", "month": "M8[M]"}
STEPS_A_YEAR = {"day": 366, "month": 12}


def usual_gap(well: np.ndarray, number: np.ndarray) -> float:
    """The lower quartile of the gaps between a well's records, which missing records do not move; 1 with no gaps."""
    order = np.lexsort((number, well))
    gaps = np.diff(number[order])[np.diff(well[order]) == 0]
    return float(np.quantile(gaps[gaps > 0], 0.25, method="lower")) if (gaps > 0).any() else 1


def monthly_rows(well: np.ndarray, day: np.ndarray) -> np.ndarray:
    """[row]: it begins half a year of records a month apart."""
    order = np.lexsort((day, well))
    gaps = np.diff(day[order])
    count = np.r_[0, np.cumsum((gaps >= 28) & (gaps <= 31) & (np.diff(well[order]) == 0))]
    rows = np.zeros(len(well), bool)
    rows[order[:-6]] = count[6:] - count[:-6] == 6
    return rows


def step_numbers(times: np.ndarray, step: str) -> np.ndarray:
    if times.dtype.kind == "M":
        times = times.astype(_DATES[step])
    return times.astype(np.int64)


def find_step(well: np.ndarray, times: np.ndarray, header: str = "") -> str | None:
    """'day' or 'month'; None where the records are neither."""
    gap = usual_gap(well, step_numbers(times, "day"))
    if times.dtype.kind != "M":
        return None if gap > 1 else "month" if SAYS_MONTH.search(header) else "day"
    if gap == 1:
        if monthly_rows(well, step_numbers(times, "day")).any():
            return None
        firsts = (times == times.astype("M8[M]")).all()
        return "month" if firsts and (SAYS_MONTH.search(header) or times.min() < times.max()) else "day"
    return "month" if gap >= 25 and usual_gap(well, step_numbers(times, "month")) == 1 else None


def read_steps(table: Table, well: np.ndarray, step: str | None) -> tuple[np.ndarray, str]:
    """Each row's step number (days or months from 1970, for dates), and the step."""
    times, source = table.frame["time"].to_numpy(), table.sources["time"]
    if times.dtype.kind != "M":
        unit = find_unit(source.unit or "", "duration")
        if unit and unit.name not in ("d", "month"):
            raise UserError(f"{table.labels[0]}: '{source.header}' counts in {unit.name}. Give dates, days or months.")
        if (bad := (times != np.round(times)) | (np.abs(times) > 1e9)).any():
            raise UserError(
                f"{table.where(bad)}: {times[bad][0]:g} under '{source.header}' is neither a date nor a whole number "
                "of days or months. Give one row a well and day, or a well and month."
            )
    step = step or find_step(well, times, f"{source.header} {source.unit or ''}")
    if step is None and usual_gap(well, step_numbers(times, "day")) == 1:
        raise UserError(
            f"{table.where(monthly_rows(well, step_numbers(times, 'day')))}: records a month apart, in a daily table. "
            "Sum the table to months or, if each is one day's rate, set dataset.step=day."
        )
    if step is None:
        raise UserError(
            f"{table.labels[0]}: a well's records are usually {usual_gap(well, step_numbers(times, 'day')):g} "
            f"{'days ' * (times.dtype.kind == 'M')}apart under '{source.header}', so they are neither daily nor "
            "monthly. Sum them to months or, if each is one day's rate, set dataset.step=day."
        )
    number = step_numbers(times, step)
    _refuse_strays(table, well, number, step)
    return number, step


def _refuse_strays(table: Table, well: np.ndarray, number: np.ndarray, step: str) -> None:
    """A mistyped year lies far from the rest of the table, and alone."""
    distinct = np.unique(number)
    year = STEPS_A_YEAR[step]
    runs = np.split(distinct, np.flatnonzero(np.diff(distinct) > (year if step == "day" else 3 * year)) + 1)
    main = max(runs, key=len)
    for run in (runs[0], runs[-1]):
        if run is main:
            continue
        rows = (number >= run[0]) & (number <= run[-1])
        far = max(main[0] - run[-1], run[0] - main[-1]) > 30 * year
        if far or (len(run) <= 3 < len(main) and np.isin(well[rows], well[~rows]).all()):
            dated = table.frame["time"].dtype.kind == "M"
            shown = np.array([run[0], main[0], main[-1]])
            stray, first, last = shown.astype(_DATES[step]) if dated else shown
            raise UserError(
                f"{table.where(rows)}: {stray} lies far from the other records, which run from {first} to {last}. "
                f"If the {'year' if dated else 'number'} is mistyped, correct it; otherwise delete the row."
            )
    if distinct[-1] - distinct[0] > MAX_YEARS * year:
        raise UserError(f"{table.labels[0]} spans more than {MAX_YEARS} years, which is the limit. Check its times.")


def lone_records(well: np.ndarray, number: np.ndarray, step: str) -> np.ndarray:
    """[row]: a well's first or last record, years from its others but within the field's span."""
    order = np.lexsort((number, well))
    same, gaps = np.diff(well[order]) == 0, np.diff(number[order])
    far = same & (gaps > STEPS_A_YEAR[step] * (1 if step == "day" else 3))
    lone = np.zeros(len(well), bool)
    lone[order] = (np.r_[True, ~same] & np.r_[far, False]) | (np.r_[~same, True] & np.r_[False, far])
    return lone


def find_clock(well: np.ndarray, number: np.ndarray, header: str = "") -> str:
    """For numbered steps: 'age' or 'calendar'."""
    spans = pd.Series(number).groupby(well).agg(["min", "max"]).nunique()
    return "age" if SAYS_AGE.search(header) or (spans["min"] == 1 and spans["max"] > 1) else "calendar"


def days_in_step(number: np.ndarray, step: str, dated: bool) -> np.ndarray | float:
    if step == "day" or not dated:
        return 1.0 if step == "day" else DAYS_A_MONTH
    month = number.astype("M8[M]")
    return ((month + 1).astype("M8[D]") - month.astype("M8[D]")).astype(float)


def all_times(first: int, last: int, step: str, dated: bool) -> pd.Index:
    if not dated:
        return pd.RangeIndex(first, last + 1)
    return pd.DatetimeIndex(np.arange(first, last + 1).astype(_DATES[step]).astype("M8[us]"))
