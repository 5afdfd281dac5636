"""Rows that each have a well and a time, as a Field."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.data.step import Step
from cbm.production.reading import channels as rules
from cbm.production.reading import cumulatives, flows, repeats, steps
from cbm.production.reading.ending import end_with_gas
from cbm.production.reading.headers import ATTRIBUTES, CHANNELS, REPORTED, fluids_in
from cbm.production.reading.screening import remarks, screen
from cbm.production.reading.settings import Settings
from cbm.production.reading.wording import Basis, read_header
from cbm.tables import Table

MAX_WELLS = 20_000
MAX_VALUES = 500_000_000  # steps x wells x channels; 2 GB


def own_attributes(table: Table) -> pd.DataFrame:
    """By well, sorted: what the production table repeats on its rows, with coordinates as they came."""
    frame = table.frame
    groups = frame[["well", *(column.name for column in ATTRIBUTES if column.name in frame)]].groupby("well")
    attributes = groups.first().mask(groups.nunique() > 1)
    if "label" in frame:  # a well that was renamed has its latest name
        attributes["label"] = frame[["well", "time", "label"]].sort_values("time").groupby("well")["label"].last()
    return attributes


def assemble(table: Table, settings: Settings) -> Field:
    if table.frame["gas"].isna().all():
        raise UserError(f"{table.labels[0]} has no values under '{table.sources['gas'].header}'. Give gas records.")
    well, names = pd.factorize(table.frame["well"], sort=True)
    if len(names) > MAX_WELLS:
        raise UserError(f"{table.labels[0]} has {len(names):,} wells, and the limit is {MAX_WELLS:,}. Split the field.")
    times = table.frame["time"].to_numpy()
    dated = times.dtype.kind == "M"
    if dated and settings.clock == "age":
        raise UserError("Dates are a shared calendar, so dataset.clock=age needs day or month numbers in their place.")
    number, step = steps.read_steps(table, well, settings.step)
    attributes = own_attributes(table)
    reported = steps.reported_share(times[table.frame["gas"].notna()]) if dated and step is Step.MONTH else None
    table, channels, stays = _measurements(table, well, number, step, settings)
    well, number = well[stays], number[stays]

    measured = table.frame[channels].notna().any(axis=1).to_numpy()
    first, last = int(number[measured].min()), int(number[measured].max())
    shape = (last - first + 1, len(names), len(channels))
    if np.prod(shape) > MAX_VALUES:
        raise UserError(
            f"{table.labels[0]} has {shape[0]:,} {step}s of {shape[1]:,} wells and {shape[2]} channels, and the limit "
            f"is {MAX_VALUES:,} values. Keep fewer wells, years or columns."
        )
    values = np.full(shape, np.nan, np.float32)
    values[number[measured] - first, well[measured]] = table.frame[channels].to_numpy(np.float32)[measured]
    clock = settings.clock
    if not dated and clock is None:
        clock = steps.find_clock(well[measured], number[measured], table.sources["time"].header)
        meaning, other = ("each well's own age", "calendar") if clock == "age" else ("a shared calendar", "age")
        table.notes.append(f"The {step} numbers were taken for {meaning}. If they are not, set dataset.clock={other}.")

    def where(mask: np.ndarray) -> str:
        inside = (number >= first) & (number < first + len(mask))
        return table.where(np.flatnonzero(inside)[mask[number[inside] - first, well[inside]]])

    shown = [name for name in ("well", "label", "time", *channels, *attributes) if name in table.sources]
    field = Field(
        values=_idle_as_zero(values, channels),
        channels=tuple(channels),
        times=steps.all_times(first, last, step, dated),
        wells=attributes.reindex(pd.Index(names, name="well")),
        step=step,
        calendar=clock != "age",
        notes=(rules.describe_columns(table, list(dict.fromkeys(shown))), *table.notes),
    )
    field = end_with_gas(field, where) if settings.as_recorded else screen(field, where, reported)
    if REPORTED.name in table.frame:
        stated = table.frame[REPORTED.name][number == first + len(field) - 1].min()
        if 0 < stated < 1:
            field = replace(field, last_reported=field.last_reported * float(stated))
    notes = remarks(field)
    if (lone := steps.lone_records(well, number, step) & (number < first + len(field))).any():
        notes.append(f"{table.where(lone)}: years from the well's other records, and kept. Is the year right?")
    return replace(field, notes=(*field.notes, *notes))


def _measurements(
    table: Table, well: np.ndarray, number: np.ndarray, step: Step, settings: Settings
) -> tuple[Table, list[str], np.ndarray]:
    """One row a well and step in the Field's units, the channels that hold anything, and the mask of rows that stay."""
    frame = table.frame
    days = np.broadcast_to(steps.days_in_step(number, step, frame["time"].dtype.kind == "M"), len(frame))
    known = {"well", "label", "time", *(column.name for column in table.request.columns)}
    further = [name for name in table.sources if name not in known]
    idle = [name for name in further if _is_cumulative(table, name) or not frame[name].fillna(0).any()]
    channels = [column.name for column in CHANNELS if column.name in frame] + sorted(set(further) - set(idle))
    fluids = fluids_in(frame)

    if "uptime" in frame:
        rules.to_share(table, step, days)
    for name in fluids:
        if name not in settings.basis and (name == "gas" or name in settings.columns or "gas" in settings.basis):
            cumulatives.refuse_unstated(table, name, well, number, days, step)
    running_totals = flows.to_daily_rates(table, step, days, settings)
    rules.discard_impossible(table, channels)
    if step is Step.MONTH and frame["time"].dtype.kind == "M" and settings.step:  # the user's months may hold many days
        table.cells[table.sources["time"].header] = frame["time"]
    key = (number - number.min()) * (well.max() + 1) + well
    table, stays = repeats.one_row_a_step(table, key, channels, settings.repeats, step)
    for name, rows in running_totals.items():
        if rows.any():
            of_key = rows.groupby(key).transform("any")[stays].reset_index(drop=True)
            cumulatives.to_increments(table, name, of_key, number[stays], days[stays], step)
    rules.discard_negative(table, fluids)

    if table.frame["gas"].isna().all():
        raise UserError(f"{table.labels[0]} has no usable gas value. {' '.join(table.notes)}")
    idle += [name for name in channels if table.frame[name].isna().all()]
    table.note_unused(used=[header for header in table.headers if any(repr(header) in note for note in table.notes)])
    if idle:
        listed = ", ".join(f"'{table.sources[name].header}'" for name in idle)
        table.notes.append(f"Columns left out as empty, all zero or cumulative: {listed}.")
    return table, [name for name in channels if name not in idle], stays


def _is_cumulative(table: Table, name: str) -> bool:
    return read_header(table.sources[name].header).basis(None) is Basis.CUMULATIVE


def _idle_as_zero(values: np.ndarray, channels: list[str]) -> np.ndarray:
    """Once a well is on line, no time on and an empty volume is a shut-in."""
    if "uptime" in channels:
        fluids = [values[:, :, channels.index(name)] for name in fluids_in(channels)]
        idle = values[:, :, channels.index("uptime")] == 0
        for fluid in fluids:
            recorded = ~np.isnan(fluid)
            fluid[idle & ~recorded & np.logical_or.accumulate(recorded)] = 0
    return values
