"""A table of how wells will be run."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.data.step import step_numbers
from cbm.production.forecaster import Plan
from cbm.production.reading.channels import MAX_PRESSURE
from cbm.production.reading.headers import API, BHP, TIME, WELL
from cbm.production.reading.names import match_names
from cbm.tables import Column, Table, read_table
from cbm.words import some

ANY_WELL = replace(WELL, aliases=(*API.aliases, "well", *WELL.aliases))
_SHUT_IN = Column("shut_in", "text", ("shut", "closed", "关井", "status", "state", "状态"))
_YES = ("1", "1.0", "yes", "y", "true", "x", "shut", "shut in", "shut-in", "closed", "是", "关井")
_NO = ("0", "0.0", "no", "n", "false", "open", "flowing", "producing", "否", "开井")
_AN_END = re.compile(r"\b(ends?|until|to|through|finish|duration|restart|return|reopen)\b|结束|截止", re.IGNORECASE)


def read_plan(
    path: str | Path | pd.DataFrame,
    history: Field,
    wells: Sequence[str],
    horizon: int,
    closed: Sequence[str] = (),
    down: Sequence[str] = (),
    undrilled: Sequence[str] = (),
    ended: Sequence[str] = (),
) -> Plan:
    """A row holds from its time until the well's next row. A row with no well is for all but the `closed` ones.

    A `closed` well returns at the first row that names it and does not shut it in. A well that is `down` would come
    back by itself, so only a row that says "no" under shut_in is its return date.
    """
    table = read_table(path, (ANY_WELL, TIME, BHP, _SHUT_IN), settings=None)
    if "bhp" not in table.frame and "shut_in" not in table.frame:
        raise UserError(f"{table.labels[0]} has neither a bhp nor a shut_in column. A plan needs one or both.")
    wanted = {"well", "time", "bhp", "shut_in"}
    if strange := [h for h in table.headers if h and "well" not in table.frame and not table.request.named([h])]:
        # Its rows would otherwise reach every well.
        raise UserError(f"{table.labels[0]}: '{strange[0]}' is none of the columns {', '.join(sorted(wanted))}.")
    unread = sorted(set(table.headers) - {source.header for source in table.sources.values()})
    if ends := [header for header in unread if _AN_END.search(header.replace("_", " "))]:
        raise UserError(
            f"{table.labels[0]}: '{ends[0]}' cannot be followed, since a row holds until the well's next one. "
            "Delete that column, and add a row for the time of the next change."
        )
    rows = table.frame.reindex(columns=sorted(wanted))
    rows["well"] = rows["well"].replace(match_names(rows["well"].dropna().unique(), history.wells))
    rows["lead"] = leads_of(table, "time", history)
    if (early := rows["well"].isin(undrilled)).any():
        raise UserError(f"{table.where(early)}: a new well is run as the field's past wells were. Delete its rows.")
    if (unknown := rows["well"].notna() & ~rows["well"].isin(history.names)).any():
        named = some(list(rows["well"][unknown].unique()))
        raise UserError(f"{table.where(unknown)}: {history.name} has no well {named}. Correct the name.")
    most = MAX_PRESSURE
    if "bhp" in table.frame and table.sources["bhp"].unit is None and "bhp" in history.channels:
        most = np.fmin(most, 3 * np.fmax.reduce(history.channel("bhp"), axis=None))  # above that, it is psi or kPa
    if (wrong := (rows["bhp"] <= 0) | (rows["bhp"] > most)).any():
        raise UserError(
            f"{table.where(wrong)}: a bhp of {rows['bhp'][wrong].iloc[0]:g} MPa is out of range. Correct it, or put "
            "its unit in the header, as in 'bhp (psi)'."
        )
    words = rows["shut_in"].astype("str").str.lower().fillna("no")
    if (unclear := ~words.isin(_YES + _NO)).any():
        raise UserError(f"{table.where(unclear)}: shut_in is '{words[unclear].iloc[0]}'. Write yes or no, or 1 or 0.")
    if (gone := rows["well"].isin(ended) & rows["shut_in"].notna() & words.isin(_NO) & rows["bhp"].isna()).any():
        raise UserError(
            f"{table.where(gone)}: the records of {rows['well'][gone].iloc[0]} have ended, so it cannot return. "
            "Add its idle records to the production table, or delete the row."
        )
    may_return = rows["well"].isin(closed) | (rows["well"].isin(down) & rows["shut_in"].notna())
    rows["returns"] = words.isin(_NO) & may_return
    rows = rows.assign(shut_in=words.isin(_YES), own=rows["well"].notna()).drop(columns="time").drop_duplicates()
    if (twice := rows.duplicated(["well", "lead"], keep=False)).any():
        raise UserError(f"{table.where(rows.index[twice])}: two plans for one well and {history.step}. Keep one.")
    if (rows["lead"] >= horizon).all():
        raise UserError(
            f"{table.labels[0]} starts after the forecast, which covers {horizon} {history.step}s from "
            f"{history.label(-1)}. Correct its times."
        )

    position = {well: number for number, well in enumerate(wells)}
    bhp, shut_in = np.full((len(wells), horizon), np.nan), np.zeros((len(wells), horizon), bool)
    # At the same time, a well's own row comes after the one for every well, and so prevails.
    for row in rows.sort_values(["lead", "own"]).itertuples():
        if row.own and row.well not in position:
            continue
        which = position[row.well] if row.own else ~np.isin(wells, closed)
        cells = (which, slice(max(row.lead, 0), None))
        shut_in[cells] = row.shut_in
        if not np.isnan(row.bhp):
            bhp[cells] = row.bhp
    restarts = np.zeros(len(wells), bool)
    for well, lead in rows[rows["returns"] & rows["well"].isin(wells)].groupby("well")["lead"].min().items():
        restarts[position[well]] = True
        shut_in[position[well], : max(lead, 0)] = True
    return Plan(bhp, shut_in, restarts)


def leads_of(table: Table, column: str, history: Field) -> np.ndarray:
    """Counted from 0, the first step after the history."""
    times = table.frame[column]
    if times.isna().any():
        raise UserError(f"{table.where(times.isna())}: no {column} is given. Fill it in, or delete the row.")
    require_same_clock(table, column, history)
    return step_numbers(times.to_numpy(), history.step) - step_numbers(history.times[-1:].to_numpy(), history.step) - 1


def require_same_clock(table: Table, column: str, history: Field) -> None:
    if (table.frame[column].dtype.kind == "M") != history.dated:
        raise UserError(
            f"The times in {table.labels[0]} are not of the production table's kind, which ends at "
            f"{history.label(-1)}. Write them the same way."
        )
