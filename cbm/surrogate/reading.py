"""Tables of simulation runs, and of pressure schedules."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.surrogate.cases import PARTS, PHASES, Cases, integrate
from cbm.tables import Column, Table, read_table
from cbm.tables.columns import split_aliases
from cbm.tables.units import PRODUCT_UNITS

MAX_CASES = 20_000
MAX_PRESSURE = 100.0  # MPa
SHIPPED = Path(__file__).parent / "data"


def _flows(phase: str, letter: str, chinese: str) -> tuple[Column, Column]:
    """With the summary keywords of ECLIPSE and OPM Flow."""
    rate = f"{phase} rate, {phase} production rate, q {phase}, q{letter}, w{letter}pr, f{letter}pr, "
    rate += f"日产{chinese}量, 产{chinese}量"
    total = f"cum {phase}, {phase} cum, {phase} cumulative, cumulative {phase} production, total {phase}, {letter}p, "
    total += f"w{letter}pt, f{letter}pt, 累计产{chinese}量, 累产{chinese}量"
    return (
        Column(phase, aliases=split_aliases(rate), quantity="rate"),
        Column(f"cumulative_{phase}", aliases=split_aliases(total), quantity="volume"),
    )


_CASE = "run, schedule, scenario, plan, case id, run id, case name, run name, schedule name, simulation, name"
_TIME = (
    "day (d), days (d), t, elapsed time, hour (h), hours (h), month (month), months (month), year (year), years (year)"
)
_BHP = (
    "bottom hole pressure, flowing bottom hole pressure, pwf, wbhp, well pressure, pressure, 井底流压, 井底压力, 流压"
)
SCHEDULE = (
    Column("case", "text", split_aliases(f"{_CASE}, 方案, 算例, 工况")),
    Column("time", "time", split_aliases(f"{_TIME}, date, 时间, 天数, 日期"), "duration", required=True),
    Column("bhp", aliases=split_aliases(_BHP), quantity="pressure", required=True),
)
FLOWS = (*_flows("gas", "g", "气"), *_flows("water", "w", "水"))


def read_shipped(name: str) -> Cases:
    """The cases that `cbm simulate scenario=<name>` makes."""
    if name not in [path.stem for path in SHIPPED.iterdir()]:
        raise UserError(f"No cases named '{name}' come with cbm. For your own, use dataset=runs.")
    # The reader's notes say which units it assumed, and here nothing is in doubt.
    return replace(read_cases(SHIPPED / f"{name}.parquet"), notes=())


def read_cases(
    cases: str | Path | pd.DataFrame, name: str | None = None, columns: Mapping[str, Any] | None = None, **options: Any
) -> Cases:
    """conf/dataset/runs.yaml explains the settings."""
    table = read_table(cases, (*SCHEDULE, *FLOWS, Column("part", "text")), headers=columns, **options)
    flows = [next((c for c in (f"cumulative_{phase}", phase) if c in table.frame), None) for phase in PHASES]
    if not any(flows):
        table.require("gas")
    labels = ["part"] if "part" in table.frame else []
    rows = _rows(table, ["bhp", *filter(None, flows)], labels)
    by_case = rows.groupby("case", sort=False)["time"]
    start, longest = by_case.first(), by_case.diff().groupby(rows["case"], sort=False).max().fillna(0)
    if len(late := start[~(start < 2 * longest)]):
        raise UserError(
            f"{table.where(rows.index[rows['case'] == late.index[0]][0])}: case '{late.index[0]}' begins at day "
            f"{late.iloc[0]:g}. Give each run from its start, in two rows or more, with time counted from there."
        )
    rows = from_zero(rows)
    for phase, column in zip(PHASES, flows, strict=True):
        if column == phase:
            rows[f"cumulative_{phase}"] = integrate(rows, phase)
    kept = ["case", "time", "bhp", *(f"cumulative_{phase}" for phase in PHASES), "part"]
    label = name or ("cases" if isinstance(cases, pd.DataFrame) else Path(str(cases)).stem)
    return produced(str(label), rows.filter(kept), table.notes)


def read_schedules(
    plan: str | Path | pd.DataFrame, settings: str | None, columns: Mapping[str, Any] | None = None, **options: Any
) -> tuple[pd.DataFrame, Table]:
    """`case, time, bhp` in the order of `Cases.frame`, indexed by the position of each row in the table."""
    table = read_table(plan, SCHEDULE, headers=columns, settings=settings, **options)
    rows = _rows(table, ["bhp"], [])
    first = rows[~rows["case"].duplicated()]
    if len(late := first[first["time"] > 1]):
        raise UserError(
            f"{table.where(late.index)}: schedule '{late['case'].iloc[0]}' begins at day {late['time'].iloc[0]:g}. "
            "Add its pressure at day 0."
        )
    if first["time"].any():
        table.notes.append(f"{table.where(first.index[first['time'] > 0])}: this first pressure counts from day 0.")
    return from_zero(rows), table


def from_zero(rows: pd.DataFrame) -> pd.DataFrame:
    """Where a case's first row is later, its pressure and rates hold back to time zero."""
    first = ~rows["case"].duplicated().to_numpy()
    late = first & (rows["time"] > 0).to_numpy()
    copies = np.repeat(np.arange(len(rows)), np.where(late, 2, 1))
    rows = rows.iloc[copies].copy()
    added = np.append(np.diff(copies) == 0, False)
    rows.loc[added, list(rows.filter(regex="^time|^cumulative"))] = 0.0
    return rows


def produced(name: str, rows: pd.DataFrame, notes: Sequence[str]) -> Cases:
    """With each volume counted from zero, and production positive."""
    rows, notes = rows.reset_index(drop=True), list(notes)
    for column in rows.filter(like="cumulative_"):
        phase, total = column.removeprefix("cumulative_"), rows[column]
        if (initial := total.groupby(rows["case"]).transform("first")).any():
            total = total - initial
            notes.append(f"Cumulative {phase} is not zero at time 0: volumes are counted from there.")
        if total.max() <= 0 and total.min() < 0:
            total = 0.0 - total
            notes.append(f"All {phase} is negative, so that is taken as the simulator's sign for production.")
        fall = total.groupby(rows["case"]).cummax() - total
        if len(falling := rows["case"][fall > 1e-3 * total.abs().max()].unique()):
            notes.append(
                f"Cumulative {phase} falls in {len(falling)} of the cases, first in '{falling[0]}': {phase} flows back "
                "in. Only a model with model.monotonic=false can follow that."
            )
        rows[column] = total
    return Cases(name, rows, tuple(notes))


def _rows(table: Table, numbers: list[str], texts: list[str]) -> pd.DataFrame:
    """Checked, without repeats, and sorted. With no case column, each file or sheet is a case."""
    rows = table.frame.reindex(columns=["case", "time", *numbers, *texts])
    if "case" not in table.frame:
        rows["case"] = pd.Series(np.array(table.names)[table.sheets], dtype="str")
    for column in ("case", "time", *numbers):
        if (missing := rows[column].isna()).any():
            raise UserError(f"{table.where(missing)}: no {column} is given. Fill it in, or delete the row.")
    if (count := rows["case"].nunique()) > MAX_CASES:
        raise UserError(f"{table.labels[0]} has {count:,} cases, and the limit is {MAX_CASES:,}. Divide the file.")
    _refuse_near_names(table, rows["case"].drop_duplicates())
    unstated = [column for column in numbers if table.sources[column].unit is None]
    if table.sources["bhp"].unit is None and table.sources["bhp"].header.upper().startswith("WBHP"):
        raise UserError(
            f"{table.labels[0]}: WBHP is in bar in a METRIC deck, and in psia in a FIELD one. "
            f"Put the unit in the header, as in 'WBHP (bar)'{table.request.remedy('units.bhp=bar or psia')}."
        )
    table.refuse_assumed_units(dict.fromkeys(numbers, np.inf))
    if rows["time"].dtype.kind == "M":
        rows["time"] = (rows["time"] - rows.groupby("case")["time"].transform("min")) / pd.Timedelta(days=1)
        table.notes.append("Each case's first date is its day 0.")
    elif table.sources["time"].quantity is None:
        if stated := table.sources["time"].unit:
            raise UserError(
                f"{table.labels[0]}: '{stated}' is not a known unit of time. Use s, min, h, d, month or year."
            )
        unstated.insert(0, "time")
    if unstated:
        unit = {column.name: PRODUCT_UNITS.get(str(column.quantity)) for column in (*SCHEDULE, *FLOWS)}
        table.notes.append(f"With no unit stated, {', '.join(f'{name} is in {unit[name]}' for name in unstated)}.")
    if (early := rows["time"] < 0).any():
        raise UserError(f"{table.where(early)}: the time is negative. Count it from the start of production.")
    if (wrong := (rows["bhp"] <= 0) | (rows["bhp"] > MAX_PRESSURE)).any():
        raise UserError(
            f"{table.where(wrong)}: a bhp of {rows['bhp'][wrong].iloc[0]:g} MPa is out of range. Give the absolute "
            "pressure, of a shut-in well too, and any other unit in the header, as in 'bhp (psi)'."
        )
    if texts:
        rows["part"] = _parts(table, rows)
    if (repeated := rows.duplicated()).any():
        table.notes.append(f"{table.where(repeated)}: repeats of other rows, counted once.")
    rows = rows[~repeated]
    if (twice := rows.duplicated(["case", "time"], keep=False)).any():
        raise UserError(
            f"{table.where(rows.index[twice])}: different values for one case and time. Keep one row for each time, "
            "and tell cases apart by a column named 'case'."
        )
    # Numbers in names sort by size, so that the order of a file's rows changes nothing.
    names = pd.Series(rows["case"].unique()).sort_values()
    names = names.sort_values(
        key=lambda name: name.str.replace(r"\d+", lambda m: m[0].zfill(20), regex=True), kind="stable"
    )
    return rows.iloc[np.lexsort([rows["time"], pd.Index(names).get_indexer(rows["case"])])]


def _refuse_near_names(table: Table, names: pd.Series) -> None:
    keys = names.str.normalize("NFKC").str.casefold().str.rstrip(".")
    if len(again := keys[keys.duplicated()]):
        first, second = names[keys == again.iloc[0]].iloc[:2]
        raise UserError(
            f"{table.where(again.index[0])}: '{second}' may be case '{first}' spelt another way. Spell one case "
            "alike in all its rows, and name two cases further apart."
        )


def _parts(table: Table, rows: pd.DataFrame) -> pd.Series:
    parts = rows["part"].str.lower()
    first = parts.groupby(rows["case"]).transform("first")
    if (wrong := ~first.isin(PARTS) | (parts.notna() & (parts != first))).any():
        raise UserError(f"{table.where(wrong)}: each case needs one part, of {', '.join(PARTS)}. Or drop the column.")
    return first
