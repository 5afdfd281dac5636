"""Cells to dates, or to plain numbers where they count days."""

import calendar
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cbm.tables.columns import spaced
from cbm.tables.numbers import BLANK

ORDERS = ("dmy", "mdy", "ymd")
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {spelling: number for number, name in enumerate(_NAMES.split(), 1) for spelling in (name, name[:3], name[:4])}
_TIME_OF_DAY = r"(?i)(?:T|,? +|(日))\d{1,2}[:：时]\d\d.*$"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|星期.|周."
_EXCEL_EPOCH = np.datetime64("1899-12-30")
_SERIALS = (18264, 73050)  # 1950 to 2099
_NO_DATE = np.datetime64("NaT", "D")
_PARTS = {
    "year": r"\b(?:year|yr|yyyy)\b|年[份度]?$",
    "month": r"\b(?:month|mo|mon|mth|mm)\b|月[份度]?$",
    "day": r"\b(?:day|dd)\b|日$",
}
_OTHER_EVENT = re.compile(r"spud|drill|compl|first|last|start|vintage|fiscal|age\b|投产|完[井钻]|开钻")


class BadTime(ValueError):
    """`position` is that of the first cell at fault."""

    def __init__(self, position: int, ambiguous: bool = False) -> None:
        self.position, self.ambiguous = position, ambiguous


def date_part(header: str) -> tuple[str, str] | None:
    """'year', 'month' or 'day', and the header's one other word, if any: 'ReportYear' gives 'year' and 'report'."""
    words = spaced(header)
    found = [part for part, pattern in _PARTS.items() if re.search(pattern, words)]
    if len(found) != 1 or _OTHER_EVENT.search(words):
        return None
    rest = re.sub(_PARTS[found[0]], "", words).split()
    return (found[0], "".join(rest)) if len(rest) <= 1 else None


def date_parts(headers: Sequence[str], time: int) -> list[int]:
    """The positions of a year, a month and perhaps a day, if the column at `time` is one of them."""
    parts = {at: part for at, header in enumerate(headers) if (part := date_part(header))}
    if time not in parts:
        return []
    prefix = parts[time][1]
    alike_first = sorted(parts, key=lambda at: (at != time, parts[at][1] != prefix))
    year, month, day = (next((at for at in alike_first if parts[at][0] == part), None) for part in _PARTS)
    if year is None or month is None:
        return []
    return [year, month] if day is None or parts[day][1] not in (prefix, "") else [year, month, day]


def parse_times(cells: pd.Series, order: str | None = None, counts: bool = False, series: bool = True) -> np.ndarray:
    """Dates with no time of day, or floats.

    `counts`: the header states a unit, so numbers are never dates. `series`: the dates follow each other by days or
    months, which may show their order.
    """
    if cells.dtype.kind == "M":
        return cells.dt.tz_localize(None).to_numpy().astype("M8[D]").astype("M8[us]")
    if cells.dtype != "str":
        cells = cells.astype("str").fillna("").str.replace(r"\.0$", "", regex=True)
    elif cells.str.contains("[:：时]").any():
        cells = cells.str.replace(_TIME_OF_DAY, r"\1", regex=True)
    # A column has few distinct dates, so each is worked out once.
    codes, distinct = pd.factorize(cells.mask(cells.isin(BLANK)))
    text = pd.Series(distinct).str.normalize("NFKC").str.lstrip("'")
    try:
        values = _distinct_times(text, order, counts, series)
    except BadTime as error:
        raise BadTime(int(np.argmax(codes == error.position)), error.ambiguous) from None
    if values.dtype.kind == "M":
        return np.append(values, _NO_DATE).astype("M8[us]")[codes]
    return np.append(values, np.nan)[codes]


def _distinct_times(text: pd.Series, order: str | None, counts: bool, series: bool) -> np.ndarray:
    if text.str.fullmatch(r"(?:19|20)\d\d\.(?:0[1-9]|1[012]?)").all() and text.str.contains(r"\.0").any():
        text = text.str.replace(r"\.1$", ".10", regex=True)  # a spreadsheet took October for a decimal
    grouped = text.str.fullmatch(r"[1-9]\d?[,. '’]\d{3}(?:[.,]0+)?")
    digits = text.str.replace(",", ".")
    if grouped.any() and text[~grouped].str.fullmatch(r"\d{1,3}(?:[.,]0+)?").all():  # day 999, then day 1,000
        digits = digits.mask(grouped, text.str.replace(r"^(\d+)\D(\d{3}).*", r"\1\2", regex=True))
    numbers = pd.to_numeric(digits, errors="coerce").to_numpy(float, na_value=np.nan)
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    packed = text.str.fullmatch(r"(?:19|20)\d\d(?:\.?(?:0[1-9]|1[0-2])|[01]\d[0-3]\d(?:\d{6})?)").to_numpy()
    serial = (numbers >= _SERIALS[0]) & (numbers <= _SERIALS[1])
    # Day numbers begin near 1, however far they run.
    dated = not counts and 2 * (packed | serial).sum() > len(text) and not (numbers < 1000).sum() > 1
    if not dated and 2 * np.isnan(numbers).sum() <= len(text):
        if np.isnan(numbers).any():
            raise BadTime(int(np.isnan(numbers).argmax()))
        return numbers

    words = [_words(cell) for cell in text]
    short_years = all(len(word) <= 2 for cell in words for word in cell)
    readings = []
    possible = ORDERS if short_years else ("dmy", "mdy")
    for each in [order] if order else possible:
        dates = np.array([_date(cell, each) for cell in words], "M8[D]")
        dates[serial] = _EXCEL_EPOCH + numbers[serial].astype(int)
        readings.append(dates)
    fewest = min(readings, key=lambda dates: np.isnat(dates).sum())
    if np.isnat(fewest).any():
        raise BadTime(int(np.isnat(fewest).argmax()))
    month_last = np.array([len(cell) == 2 and cell[1] in _MONTHS and len(cell[0]) == 2 for cell in words])
    if month_last.any() and not (series and len(fewest) > 1 and _regular(fewest)):  # 21-Mar may be a day with no year
        raise BadTime(int(month_last.argmax()))
    return _settle([dates for dates in readings if not np.isnat(dates).any()], series)


def _settle(readings: list[np.ndarray], series: bool) -> np.ndarray:
    """Of the orders in which every cell is a date, the only one that gives a daily or monthly series."""
    if len(readings) > 1 and any((dates != readings[0]).any() for dates in readings):
        regular = [dates for dates in readings if series and _regular(dates)]
        if not regular or any((dates != regular[0]).any() for dates in regular):
            differ = np.any([dates != readings[0] for dates in readings], axis=0)
            raise BadTime(int(differ.argmax()), ambiguous=True)
        return regular[0]
    return readings[0]


def _regular(dates: np.ndarray) -> bool:
    days, months = np.unique(dates), np.unique(dates.astype("M8[M]"))
    steps = (months if len(months) == len(days) else days).astype(int)
    return 2 * len(steps) > steps[-1] - steps[0] + 1


def _words(cell: str) -> list[str]:
    cell = re.sub(rf"{_WEEKDAY}|(?<=\d)(?:st|nd|rd|th)\b", "", cell.casefold())
    if packed := re.fullmatch(r"(\d{4})(\d\d)(?:(\d\d)(?:\d{6})?)?", cell):
        return [part for part in packed.groups() if part]
    return re.findall(r"\d+|[^\W\d_年月日号份]+", cell)


def _date(words: list[str], order: str) -> np.datetime64:
    named = [word in _MONTHS for word in words]
    if len(words) not in (2, 3) or sum(named) > 1 or not all(w in _MONTHS or w.isdecimal() for w in words):
        return _NO_DATE
    if len(words[0]) >= 4 and not named[0]:
        order = "ymd" if len(words) == 3 else "ym"
    elif len(words) == 2:  # Mar-21, 21-Mar and 03/2021 are months; 03/05 and 5-Mar lack a year
        if not any(named) and len(words[1]) != 4:
            return _NO_DATE
        order = "ym" if named[1] else "my"
    elif any(named):
        order = "mdy" if named[0] else "dmy"
    parts = dict(zip(order, words, strict=True))
    if len(parts["y"]) not in (2, 4) or not (parts["y"] + parts.get("d", "1")).isdecimal():
        return _NO_DATE
    year, month, day = int(parts["y"]), _MONTHS.get(parts["m"]) or int(parts["m"]), int(parts.get("d", 1))
    if len(parts["y"]) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX has it
    if not (year and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]):
        return _NO_DATE
    return np.datetime64(f"{year:04}-{month:02}-{day:02}")
