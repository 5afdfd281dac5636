"""From a column of times to steps: daily or monthly, on a shared calendar or by each well's age."""

import re

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.data.step import Step, days_in_step, step_numbers
from cbm.production.reading.headers import SAYS_AGE, SAYS_MONTH
from cbm.tables import Table, find_unit

MAX_YEARS = 150


def usual_gap(well: np.ndarray, number: np.ndarray) -> float:
    """The lower quartile of the gaps between a well's records, which missing records do not move; 1 with no gaps."""
    order = np.lexsort((number, well))
    gaps = np.diff(number[order])[np.diff(well[order]) == 0]
    return float(np.quantile(gaps[gaps > 0], 0.25, method="lower")) if (gaps > 0).any() else 1


def monthly_rows(well: np.ndarray, day: np.ndarray) -> np.ndarray:
    """[row]: it begins half a year of records a month apart."""
    order = np.lexsort((day, well))
    gaps = np.diff(day[order])
    a_month_on = (gaps >= 28) & (gaps <= 31) & (np.diff(well[order]) == 0)
    count = np.r_[0, np.cumsum(a_month_on)]
    rows = np.zeros(len(well), bool)
    rows[order[:-6]] = count[6:] - count[:-6] == 6
    return rows


def find_step(well: np.ndarray, times: np.ndarray, header: str = "") -> Step | None:
    """None where the records are neither."""
    gap = usual_gap(well, step_numbers(times, "day"))
    if times.dtype.kind != "M":
        if gap > 1:
            return None
        return Step.MONTH if SAYS_MONTH.search(header) else Step.DAY
    if gap == 1:
        if monthly_rows(well, step_numbers(times, "day")).any():
            return None
        firsts = (times == times.astype("M8[M]")).all()
        return Step.MONTH if firsts and (SAYS_MONTH.search(header) or times.min() < times.max()) else Step.DAY
    return Step.MONTH if gap >= 25 and usual_gap(well, step_numbers(times, "month")) == 1 else None


def read_steps(table: Table, well: np.ndarray, given: str | None) -> tuple[np.ndarray, Step]:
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
        if times.min() >= 1900 and times.max() <= 2100 and _says_years(source.header, times):
            raise UserError(
                f"{table.labels[0]}: '{source.header}' holds years, and yearly records are too coarse to forecast "
                "from. Give monthly or daily records; if a column holds the month, set dataset.columns.time to it."
            )
    step = Step(given) if given else find_step(well, times, f"{source.header} {source.unit or ''}")
    if step is None and usual_gap(well, step_numbers(times, "day")) == 1:
        raise UserError(
            f"{table.where(monthly_rows(well, step_numbers(times, 'day')))}: records a month apart, in a daily table. "
            "Sum the table to months or, if each is one day's rate, set dataset.step=day."
        )
    if step is None:
        gap = usual_gap(well, step_numbers(times, "day"))
        apart = f"{gap:g} days" if times.dtype.kind == "M" else f"{gap:g}"
        remedy = "Sum them to months or, if each is one day's rate, set dataset.step=day."
        if gap > 31:
            remedy = "Quarterly and yearly records are too coarse to forecast from: give monthly or daily ones."
        raise UserError(
            f"{table.labels[0]}: a well's records are usually {apart} apart under '{source.header}', so they are "
            f"neither daily nor monthly. {remedy}"
        )
    number = step_numbers(times, step)
    _refuse_strays(table, well, number, step)
    return number, step


def _says_years(header: str, times: np.ndarray) -> bool:
    """For numbers between 1900 and 2100, which the days of an old well may be too."""
    return not re.search(r"(?i)\bday|age\b|天", header) and len(np.unique(times)) <= MAX_YEARS


def reported_share(times: np.ndarray) -> float | None:
    """Of the last month, where its rows alone are dated within it: 31 January, 28 February, 10 March."""
    days = np.unique(times.astype("M8[D]"))
    months = days.astype("M8[M]")
    day, length = (days - months).astype(int) + 1, days_in_step(months.astype(np.int64), "month", True)
    last = months == months[-1]
    at_ends = (day == length)[~last].all() or (day == 1)[~last].all()
    if last.sum() > 1 or (~last).sum() < 2 or not at_ends or (day[~last] == day[-1]).all():
        return None
    share = day[-1] / np.asarray(length)[-1]
    return float(share) if day[-1] > 1 and share < 1 else None


def _refuse_strays(table: Table, well: np.ndarray, number: np.ndarray, step: Step) -> None:
    """A mistyped year lies far from the rest of the table, and alone. A late one is left to the rules of the end."""
    distinct = np.unique(number)
    year = step.per_year
    runs = np.split(distinct, np.flatnonzero(np.diff(distinct) > _far(step)) + 1)
    main = max(runs, key=len)
    for run in (runs[0], runs[-1]):
        if run is main:
            continue
        rows = (number >= run[0]) & (number <= run[-1])
        far = max(main[0] - run[-1], run[0] - main[-1]) > 30 * year
        few_and_early = run is runs[0] and len(run) <= 3 < len(main)
        wells_have_others = np.isin(well[rows], well[~rows]).all()
        if far or (few_and_early and wells_have_others):
            dated = table.frame["time"].dtype.kind == "M"
            shown = np.array([run[0], main[0], main[-1]])
            stray, first, last = shown.astype(step.date_type) if dated else shown
            raise UserError(
                f"{table.where(rows)}: {stray} lies far from the other records, which run from {first} to {last}. "
                f"If the {'year' if dated else 'number'} is mistyped, correct it; otherwise delete the row."
            )
    if distinct[-1] - distinct[0] > MAX_YEARS * year:
        raise UserError(f"{table.labels[0]} spans more than {MAX_YEARS} years, which is the limit. Check its times.")


def _far(step: Step) -> int:
    """Steps between records, beyond which a year may be mistyped."""
    return step.pick(366, 36)


def lone_records(well: np.ndarray, number: np.ndarray, step: Step) -> np.ndarray:
    """[row]: a well's first or last record, years from its others but within the field's span."""
    order = np.lexsort((number, well))
    same, gaps = np.diff(well[order]) == 0, np.diff(number[order])
    far = same & (gaps > _far(step))
    lone = np.zeros(len(well), bool)
    is_first, is_last = np.r_[True, ~same], np.r_[~same, True]
    far_from_next, far_from_previous = np.r_[far, False], np.r_[False, far]
    lone[order] = (is_first & far_from_next) | (is_last & far_from_previous)
    return lone


def find_clock(well: np.ndarray, number: np.ndarray, header: str = "") -> str:
    """For numbered steps: 'age' or 'calendar'."""
    spans = pd.Series(number).groupby(well).agg(["min", "max"])
    later = number > spans["max"].min()
    stray = later.sum() <= 3 and 4 * len(np.unique(well[later])) <= len(spans)  # a row past an end that all share
    ragged = later.any() and not stray
    return "age" if SAYS_AGE.search(header) or (spans["min"].nunique() == 1 and ragged) else "calendar"


def all_times(first: int, last: int, step: str, dated: bool) -> pd.Index:
    if not dated:
        return pd.RangeIndex(first, last + 1)
    return pd.DatetimeIndex(np.arange(first, last + 1).astype(Step(step).date_type).astype("M8[us]"))
