"""Running totals: turned into rates where they are stated, and refused where they only look like one."""

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.reading.wording import Basis, read_header
from cbm.production.step import Step
from cbm.tables import Table, find_unit

_FEWEST = 12  # records, before a well that only ever rises is suspect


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


def refuse_unstated(table: Table, name: str, well: np.ndarray, number: np.ndarray, step: Step) -> None:
    """For values as the file has them. A coal well's rate rises for months too, but not without one dip."""
    source = table.sources[name]
    if read_header(source.header).basis(find_unit(source.unit or "")) not in (Basis.VOLUME, Basis.MONTHLY_VOLUME):
        return
    values = table.frame[name].to_numpy()
    rows = np.flatnonzero(values > 0)
    rows = rows[np.lexsort((number[rows], well[rows]))]
    change, owner = np.diff(values[rows]), well[rows[1:]]
    change[np.diff(well[rows]) != 0] = 0
    wells = int(well.max()) + 1
    long = np.bincount(well[rows], minlength=wells) >= _FEWEST
    fell = np.bincount(owner, change < 0, wells) > 0
    rises, growth = np.bincount(owner, change > 0, wells), np.bincount(owner, change, wells)
    mean = np.bincount(well[rows], values[rows], wells) / np.bincount(well[rows], minlength=wells).clip(min=1)
    rising = long & ~fell & (rises >= _FEWEST / 2) & (growth >= 0.2 * mean)
    if rising.any() and fell[long].mean() <= 0.2 and rising.sum() >= long.sum() / 2:
        raise UserError(
            f"{table.labels[0]}: '{source.header}' never falls, as a running total would not. If it is one, set "
            f"dataset.basis.{name}=cumulative; if each value is one {step}'s own, set dataset.basis.{name}=volume."
        )
