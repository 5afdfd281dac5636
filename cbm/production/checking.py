"""`cbm check`: what a Field holds, and the Field as clean tables."""

import numpy as np
import pandas as pd

from cbm.production.data.field import TARGETS, Field
from cbm.production.data.step import ByStep, step_numbers, step_starts
from cbm.production.data.units import unit
from cbm.production.quality import Quality
from cbm.production.reading.headers import CHANNEL_UNITS, REPORTED, UNRECORDED
from cbm.production.reading.steps import find_clock, find_step
from cbm.task import Result
from cbm.words import counted, some

_FEW_RECORDS = ByStep(day=30, month=3, year=2)


def clean_tables(field: Field) -> dict[str, pd.DataFrame]:
    """Return production.csv and wells.csv, which `read_field` turns into the same `field`."""
    production = field.to_frame()
    well, times = pd.factorize(production["well"])[0], production["time"].to_numpy()
    settings: dict[str, str] = {}
    if find_step(well, times) != field.step:
        settings["time_step"] = str(field.step)
    clock = "calendar" if field.calendar else "age"
    if times.dtype.kind != "M" and find_clock(well, step_numbers(times, field.step)) != clock:
        settings["time_clock"] = clock
    if field.as_recorded:
        settings["as_recorded"] = "yes"
    if field.last_reported < 1:
        production[REPORTED.name] = np.where(production["time"] == field.times[-1], field.last_reported, np.nan)
    if silent := sorted(set(field.names) - set(production["well"].unique())):
        empty = pd.DataFrame({"well": silent, "time": field.times[0]})
        production = pd.concat([production, empty], ignore_index=True)
    if field.unrecorded is not None:
        stated = (
            field.unrecorded.groupby(["well", "step"], as_index=False).sum().rename(columns={"gas": UNRECORDED.name})
        )
        stated["time"] = step_starts(stated.pop("step").to_numpy(), field.step, field.dated)
        production = production.merge(stated, "outer", ["well", "time"])
    wells = field.wells.rename_axis("well").reset_index()
    if field.start_dates:
        wells["first_production"] = wells["well"].map(field.start_dates)
    return {"production.csv": production.assign(**settings), "wells.csv": wells}


def check(field: Field, units: str = "metric", quality: Quality | None = None) -> Result:
    """Return the result of `cbm check` on `field`. `units` is "metric" or "field", and `quality` has the rules."""
    quality = quality or Quality()
    findings, notes = quality.findings(field), [*field.notes, *quality.notes(field)]
    field = quality.accept(field)
    by_well = _by_well(field)
    steps = f"{field.step}s"
    name = f"{field.name} (simulated)" if field.simulated else field.name
    wells = counted(len(by_well), "well")
    clock = "" if field.calendar else ", counted by the age of each well"
    verdict = f"{name}: {wells}, {len(field):,} {steps} from {field.label(0)} to {field.label(-1)}{clock}."
    for column, what in (("not_measured", "Gaps: gas is not measured"), ("shut_in", "Shut-ins: gas is zero")):
        count, wells = by_well[column].sum(), (by_well[column] > 0).sum()
        none = f"{what.split(':')[0]}: none."
        notes.append(f"{what} on {count:,} well-{steps}, in {wells:,} of {len(by_well):,} wells." if count else none)
    few = _FEW_RECORDS[field.step]
    for which, what in (
        (by_well["measured"] == 0, "No gas record"),
        (by_well["measured"].between(1, few - 1), f"Fewer than {few} {steps} of gas records"),
        (by_well["peak_gas"] == 0, "Gas is always zero"),
        (by_well["well"].str.casefold().duplicated(keep=False), "Separate wells whose names differ only in case"),
    ):
        if which.any():
            notes.append(f"{what}: {some(list(by_well['well'][which]))}.")
    metrics = {"wells": len(by_well), "steps": len(field)}
    metrics |= {name: int(by_well[name].sum()) for name in ("measured", "not_measured", "shut_in")}
    return Result(
        metrics={name: float(value) for name, value in metrics.items()},
        tables=clean_tables(field) | {"by_well.csv": by_well, "findings.csv": findings},
        summary=_by_channel(field, units),
        verdict=verdict,
        notes=notes + _missing_inputs(field),
    )


def _by_well(field: Field) -> pd.DataFrame:
    gas = field.channel("gas")
    measured = ~np.isnan(gas)
    recorded = measured | ~np.isnan(field.channel("water"))
    started = field.start < len(field)
    last = len(field) - 1 - recorded[::-1].argmax(axis=0)
    flowed = np.logical_or.accumulate(gas > 0, axis=0)
    count = measured.sum(axis=0)
    return pd.DataFrame(
        {
            "well": field.names,
            "first": pd.Series(field.times[np.where(started, field.start, 0)]).convert_dtypes().where(started),
            "last": pd.Series(field.times[last]).convert_dtypes().where(started),
            "measured": count,
            "not_measured": np.where(started, last - field.start + 1 - count, 0),
            "before_first_gas": ((gas == 0) & ~flowed).sum(axis=0),
            "shut_in": ((gas == 0) & flowed).sum(axis=0),
            "mean_gas": np.nansum(gas, axis=0, dtype=float) / np.where(count, count, np.nan),
            "peak_gas": np.fmax.reduce(gas, axis=0),
        }
    )


def _by_channel(field: Field, units: str) -> pd.DataFrame:
    rows = []
    for name in field.channels:
        label, size = _shown_in(name, units)
        values = field.channel(name) / size
        measured = ~np.isnan(values)
        low, median, high = np.quantile(values[measured], [0, 0.5, 1]) if measured.any() else [np.nan] * 3
        rows.append((name, label, measured.any(axis=0).sum(), measured.sum(), low, median, high))
    return pd.DataFrame(rows, columns=["column", "unit", "wells", "records", "min", "median", "max"])


def _shown_in(channel: str, units: str) -> tuple[str, float]:
    own = CHANNEL_UNITS.get(channel, "")
    if units == "field" and own == "MPa":
        return unit(units, "pressure")
    if units == "field" and channel in TARGETS:
        name, size = unit(units, channel)
        return f"{name}/d", size
    return own, 1.0


def _missing_inputs(field: Field) -> list[str]:
    wells, notes = field.wells, []
    if "water" not in field.channels:
        notes.append("No water: only gas is forecast.")
    if "bhp" not in field.channels:
        notes.append("No bottomhole pressure: a planned pressure cannot be used, nor can a model that needs bhp.")
    if "casing_pressure" not in field.channels:
        notes.append("No casing pressure: models do without that input.")
    place = wells.reindex(columns=["x", "y"]).dropna()
    if place.empty:
        notes.append("No coordinates: there is no map, and no graph of neighbouring wells.")
    elif len(place) < len(wells):
        notes.append(f"No coordinates, so no neighbours: {some(list(wells.index.difference(place.index)))}.")
    if (together := place.duplicated(keep=False)).any():
        notes.append(f"At the same spot as another well: {some(list(place.index[together]))}.")
    if not field.calendar and not place.empty:
        notes.append("Steps are each well's own age, so wells say nothing about each other on the same step.")
    geology = wells.drop(columns=["x", "y", "zone", "label"], errors="ignore")
    if geology.columns.empty:
        notes.append("No geology: a graph cannot weigh neighbours by how alike they are.")
    elif (partial := geology.isna().any(axis=1)).any():
        notes.append(f"Some attributes are missing for {some(list(wells.index[partial]))}.")
    if "zone" not in wells:
        notes.append("No zone column: wells cannot be split by their own zones.")
    return notes
