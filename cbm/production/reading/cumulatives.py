"""Running totals: turned into rates where they are stated, and refused where they only look like one."""

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.data.step import Step
from cbm.production.reading.wording import Basis, read_header
from cbm.tables import Table, find_unit

_FEWEST = 12  # records, before a well that only ever rises is suspect
_FEWEST_OF_TOTAL = 4  # under a header that says 'total'
_FEWEST_WELLS = 3  # that all rise without a dip, before no ramp explains it
_VOLUMES = (Basis.VOLUME, Basis.MONTHLY_VOLUME)


def to_increments(table: Table, name: str, rows: pd.Series, number: np.ndarray, days: np.ndarray, step: Step) -> None:
    """`rows` hold running totals, one a well and step. `number` and `days` are each row's step and its length."""
    frame, header = table.frame, table.sources[name].header
    records = frame[["well", "time"]].assign(total=frame[name], number=number, days=days)[rows & frame[name].notna()]
    records = records.sort_values(["well", "number"])
    change = records.groupby("well")[["total", "number"]].diff()
    made, first = change["total"], change["total"].isna()
    if records["time"].dtype.kind == "M":  # month-to-date and year-to-date totals start again
        dates = records["time"].dt
        restart = (made < 0) & ((dates.day if step is Step.DAY else dates.month) == 1)
        made = made.mask(restart, records["total"])
    if (fell := made < 0).sum() > 0.2 * made.count():
        raise UserError(
            f"{table.where(records.index[fell])}: '{header}' is taken for a running total, but falls. If each value is "
            f"one {step}'s own, set dataset.basis.{name}=volume."
        )
    # A first total is one step's only if the well is new, and so about as large as the next step's.
    following = made.groupby(records["well"]).shift(-1)
    made = made.mask(first & (records["total"] <= 1.5 * following), records["total"])
    made = made.mask((change["number"] > 1) & (made > 0))
    frame.loc[records.index, name] = made / records["days"]
    table.notes.append(f"'{header}' is a running total, so each {step}'s {name} is its rise.")
    if (unknown := made.isna()).any():
        volume = change["total"].fillna(records["total"])[unknown].sum()
        table.notes.append(
            f"{table.where(np.sort(records.index[unknown]))}: with no total for the {step} before, {volume:,.0f} m3 of "
            f"{name} belong to no one {step}, and count as not measured."
        )


def refuse_unstated(
    table: Table, name: str, well: np.ndarray, number: np.ndarray, days: np.ndarray, step: Step
) -> None:
    """For values as the file has them. A coal well's rate rises for months too, but seldom without one dip."""
    header = table.sources[name].header
    if _basis(table, name) not in _VOLUMES:
        return
    values = table.frame[name].to_numpy()
    rows = _in_order(values, well, number)
    says_total = "total" in read_header(header).words
    rising = _rising_wells(values[rows], well[rows], _FEWEST_OF_TOTAL if says_total else _FEWEST)
    if not rising or _follows_days(values[rows], days[rows], well[rows]):
        return
    if rising < _FEWEST_WELLS and not says_total and _shown_as_ramp(table, name, well, number):
        return
    raise UserError(
        f"{table.labels[0]}: '{header}' never falls, as a running total would not. If it is one, set "
        f"dataset.basis.{name}=cumulative; if each value is one {step}'s own, set dataset.basis.{name}=volume."
    )


def _basis(table: Table, name: str) -> Basis:
    source = table.sources[name]
    return read_header(source.header).basis(find_unit(source.unit or ""))


def _in_order(values: np.ndarray, well: np.ndarray, number: np.ndarray) -> np.ndarray:
    """The rows above zero, by well and step."""
    rows = np.flatnonzero(values > 0)
    return rows[np.lexsort((number[rows], well[rows]))]


def _rising_wells(values: np.ndarray, well: np.ndarray, fewest: int) -> int:
    """How many only ever rise, if most of those with `fewest` records do."""
    change, owner = np.diff(values), well[1:]
    change[np.diff(well) != 0] = 0
    records = np.bincount(well)
    wells, long = len(records), records >= fewest
    fell = np.bincount(owner, change < 0, wells) > 0
    rises, growth = np.bincount(owner, change > 0, wells), np.bincount(owner, change, wells)
    mean = np.bincount(well, values) / records.clip(min=1)
    rising = int((long & ~fell & (rises >= fewest / 2) & (growth >= 0.2 * mean)).sum())
    return rising if rising and fell[long].mean() <= 0.2 and rising >= long.sum() / 2 else 0


def _follows_days(values: np.ndarray, days: np.ndarray, well: np.ndarray) -> bool:
    """Monthly volumes are smoother once divided by their days, and a running total is rougher."""
    of_one_well = well[2:] == well[:-2]
    as_written, by_day = (np.abs(np.diff(np.log(each), 2))[of_one_well] for each in (values, values / days))
    return len(as_written) >= _FEWEST / 2 and bool(np.median(by_day) < 0.7 * np.median(as_written))


def _shown_as_ramp(table: Table, name: str, well: np.ndarray, number: np.ndarray) -> bool:
    """The header says monthly, or water under a like header falls, as it does while a coal well's gas builds."""
    if _basis(table, name) is Basis.MONTHLY_VOLUME:
        return True
    if name != "gas" or "water" not in table.frame or _basis(table, "water") is not Basis.VOLUME:
        return False
    water = table.frame["water"].to_numpy()
    rows = _in_order(water, well, number)
    falls = (np.diff(water[rows]) < 0) & (np.diff(well[rows]) == 0)
    return bool(falls.sum() >= _FEWEST / 3)
