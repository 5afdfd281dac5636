"""The wells table: one row for each well that has production."""

import pandas as pd

from cbm.errors import UserError
from cbm.production.reading.channels import describe_columns, refuse_unlikely_pressure
from cbm.production.reading.headers import ATTRIBUTES
from cbm.production.reading.names import counterparts, one_spelling, prefer_api
from cbm.production.reading.places import in_metres
from cbm.production.reading.producers import stated_as_no_producer
from cbm.production.reading.rows import join_well_columns
from cbm.tables import Table
from cbm.words import some


def listed_wells(table: Table) -> Table:
    """A wells file's rows that name a well."""
    join_well_columns(table)
    prefer_api(table)
    table.require("well")
    table = table.keep(table.frame.notna().any(axis=1))
    if (unnamed := table.frame["well"].isna()).any():
        table.notes.append(f"{table.where(unnamed)}: left out, with no well name.")
        table = table.keep(~unnamed)
    if "reservoir_pressure" in table.frame:
        refuse_unlikely_pressure(table, "reservoir_pressure")
    table.notes.insert(0, describe_columns(table, list(table.frame)))
    return table


def _entries(table: Table, wells: pd.DataFrame) -> dict[str, str]:
    """For each of the production table's `wells`, its name in the wells table: by number, or else by a unique label."""
    ours = [wells.index.to_series()]
    if "label" in wells:
        ours.append(wells["label"].dropna().drop_duplicates(keep=False))
    listed = table.frame["well"]
    theirs = [dict(zip(listed, listed, strict=True))]
    if "label" in table.frame:
        pairs = table.frame[["label", "well"]].dropna().drop_duplicates().drop_duplicates("label", keep=False)
        theirs.append(dict(zip(pairs["label"], pairs["well"], strict=True)))
    entries: dict[str, str] = {}
    for names in ours:
        for entry_of in theirs:
            taken = set(entries.values())
            found = counterparts(names, [name for name, entry in entry_of.items() if entry not in taken])
            entries = {well: entry_of[found[name]] for well, name in names.items() if name in found} | entries
    return entries


def no_producers(table: Table, wells: pd.DataFrame) -> list[str]:
    """Those of the production table's `wells` that every row of theirs calls an injector or a disposal well."""
    stated = stated_as_no_producer(table).groupby(table.frame["well"]).all()
    return [well for well, entry in _entries(table, wells).items() if stated[entry]] if stated.any() else []


def attributes_from(table: Table, wells: pd.DataFrame) -> pd.DataFrame:
    """The table's rows for the production table's `wells`. What was assumed joins the table's notes."""
    entries, label, names = _entries(table, wells), table.labels[0], list(wells.index)
    groups = table.frame.groupby("well")
    differ = groups.nunique() > 1
    if (conflict := table.frame["well"].isin(differ.index[differ.any(axis=1)])).any():
        table.notes.append(
            f"{table.where(conflict)}: rows for one well conflict, so the values that differ are missing."
        )
    idle = sorted(set(differ.index) - set(entries.values()))
    if not entries:
        raise UserError(
            f"{label} lists {some(idle) or 'no wells'}, but the production table has {some(names)}. "
            "Use the same well names in both."
        )
    if respelt := [f"{entry} is {well}" for well, entry in sorted(entries.items()) if entry != well]:
        table.notes.append(f"In {label}, {some(respelt)}.")
    if absent := [name for name in names if name not in entries]:
        table.notes.append(f"Not in {label}, so without its attributes: {some(absent)}.")
    if idle:
        table.notes.append(f"In {label} but without production, so left out: {some(idle)}.")
    given = groups.first().mask(differ).reindex([entries.get(name) for name in names]).set_axis(wells.index)
    if "label" in given and ("label" in wells or (given["label"] == given.index).any()):
        return given.drop(columns="label")
    return given


def finish(wells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """With coordinates in metres, no empty column, and the known columns first."""
    wells = wells.set_axis(pd.Index(wells.index, dtype="str", name="well"))
    if "zone" in wells:
        wells["zone"] = wells["zone"].replace(one_spelling(wells["zone"]))
    wells = in_metres(wells, notes).dropna(axis=1, how="all")
    known = [column.name for column in ATTRIBUTES if column.name in wells]
    return wells[known + [name for name in wells if name not in known]]
