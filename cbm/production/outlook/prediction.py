"""From a request to the files of `cbm predict`, and the notes that go with them."""

import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.field import Field
from cbm.production.fitted import Fitted
from cbm.production.forecaster import Plan
from cbm.production.models.arps import not_yet_declining
from cbm.production.outlook import tables
from cbm.production.outlook.projection import Projection, origins_of, project
from cbm.production.outlook.request import MAX_YEARS, positive, steps_ahead
from cbm.production.outlook.reserves import TOO_MUCH, reserves, spacing_area
from cbm.production.outlook.results import Outlook
from cbm.production.outlook.watch import month_in_review, watch_list, with_clues
from cbm.production.reading import read_plan
from cbm.production.reading.channels import some
from cbm.production.stack.rates import Method
from cbm.production.stack.status import DEWATERING, DOWN, ENDED, SHUT_IN
from cbm.production.units import unit
from cbm.words import counted

ABANDONMENT = 100.0  # m³/d
AREAS = {"metric": ("hectares", 10_000.0), "field": ("acres", 4046.8564224)}
MONTHS_SHOWN = 13


def predict(
    data: Field,
    fitted: Fitted,
    units: str,
    horizon: Any = None,
    until: Any = None,
    plan: Any = None,
    abandonment: Any = None,
    drainage_area: Any = None,
) -> Outlook:
    """The keyword arguments are those of conf/request/production.yaml."""
    fitted, notes = fitted.on(data)
    steps = steps_ahead(data, fitted.horizon, len(fitted.targets), horizon, until)
    limit = ABANDONMENT if abandonment is None else positive("abandonment", abandonment) * unit(units, "gas")[1]
    area = (
        spacing_area(data.wells)
        if drainage_area is None
        else positive("drainage_area", drainage_area) * AREAS[units][1]
    )
    planned = None if plan is None else _plan(Path(str(plan)).expanduser(), data, fitted, steps)
    projection = project(data, fitted, origins_of(data), steps, planned)

    by_well, by_field = tables.monthly_volumes(projection, units)
    eur = reserves(projection, limit, area, units)
    watched = with_clues(watch_list(month_in_review(data, fitted), data.step, units), data, units)
    notes += _status_notes(projection, planned is not None) + _method_notes(projection)
    notes += _reserves_notes(eur, limit, area, units) + fitted.model.remarks(data)

    volumes = by_field.forecast.groupby(by_field.target).sum()
    metrics = {f"{target}_volume_m3": volume * unit(units, target)[1] for target, volume in volumes.items()}
    months = _months(by_field)
    if len(months) > MONTHS_SHOWN:
        notes.append(f"All {len(months)} months are in the report, forecast.xlsx and field_monthly.csv.")
    return Outlook(
        metrics=metrics | {"wells_on_watch": len(watched)},
        summary=months[:MONTHS_SHOWN],
        verdict=_headline(projection, volumes["gas"], len(watched), units),
        notes=notes,
        rates=tables.well_rates(projection, units),
        field_rates=tables.field_rates(projection, units),
        monthly=by_well,
        field_monthly=by_field,
        reserves=eur,
        watch_list=watched,
        months=months,
        field=data,
        targets=fitted.targets,
        units=units,
    )


def answer(field: Field, fitted: Fitted) -> pd.DataFrame:
    """forecast.csv over the trained horizon, in m³/d."""
    fitted, notes = fitted.on(field)
    for note in (*notes, *fitted.model.remarks(field)):
        warnings.warn(note, stacklevel=2)
    return tables.well_rates(project(field, fitted, origins_of(field), fitted.horizon), "metric")


def _plan(path: Path, field: Field, fitted: Fitted, steps: int) -> Plan:
    if not fitted.model.takes_plan:
        raise UserError("This model cannot use a plan. Leave out plan, or use a run of model=simulation.")
    if steps > (leads := fitted.stack.reach(steps)):
        raise UserError(
            f"A plan can be followed for the {leads} {field.step}s that this model forecasts. Ask for those."
        )
    origins = origins_of(field)
    offsets = origins - origins.min()
    closed = [
        name
        for name, origin in zip(field.names, origins, strict=True)
        if fitted.stack.status.of(field.select([name]).until(origin))[0].name == SHUT_IN
    ]
    plan = read_plan(path, field.until(origins.min()), field.names, leads + offsets.max(), closed)
    cells = np.arange(len(origins))[:, None], offsets[:, None] + np.arange(leads)
    return Plan(plan.bhp[cells], plan.shut_in[cells])


def _headline(projection: Projection, gas: float, watched: int, units: str) -> str:
    field = projection.field
    start = field.label(-1) if field.calendar else "each well's last record"
    volume = f"{gas / 1e6:,.2f} million" if gas >= 1e6 else f"{gas:,.0f}"
    counts = Counter(status.name for status in projection.statuses)
    wells = ", ".join(f"{count} {name}" for name, count in counts.most_common())
    return (
        f"Forecast for the {counted(projection.horizon, field.step)} after {start}: "
        f"{volume} {unit(units, 'gas')[0]} of gas. Wells: {wells}; {watched} on the watch list."
    )


def _months(months: pd.DataFrame) -> pd.DataFrame:
    month = months.columns[0]
    columns: dict[str, pd.Series] = {}
    for (target, name), rows in months.groupby(["target", "unit"]):
        columns |= {month.replace("_", " "): rows[month], "days": rows.days.round().astype(int)}
        columns |= {f"{target} ({name})": rows.forecast, f"{target} P90": rows.p90, f"{target} P10": rows.p10}
    return pd.DataFrame({name: cells.to_numpy() for name, cells in columns.items()})


def _status_notes(projection: Projection, planned: bool) -> list[str]:
    step, names = projection.field.step, projection.field.wells.index
    named = np.array([status.name for status in projection.statuses])
    runs = (projection.methods == Method.MODEL).any(axis=(1, 2))
    hint = " (a plan reopens a well by naming it, with a bhp)" if planned else ""
    rules = projection.fitted.stack.status
    long = f"{rules.shut_in_after[step]} {step}s or more"
    said = {
        f"Shut in for {long}, and forecast at zero{hint}": (named == SHUT_IN) & ~runs,
        "Shut in now, and reopened by the plan": (named == SHUT_IN) & runs,
        f"With no record for {rules.ended_after[step]} {step}s or more, and forecast at zero": named == ENDED,
        "Down at the end of the data and forecast to come back, with a P90 of zero at first": named == DOWN,
        "Dewatering, with no gas at present; a decline curve cannot tell when it will come": named == DEWATERING,
    }
    notes = [f"{text}: {some(list(names[wells]))}." for text, wells in said.items() if wells.any()]
    if planned:
        notes.append("The ranges were calibrated with no plan, and leave out any error in its effect.")
    return notes


def _method_notes(projection: Projection) -> list[str]:
    field, notes = projection.field, []
    if projection.horizon > (leads := projection.fitted.stack.reach(projection.horizon)):
        notes.append(f"The model forecasts {leads} {field.step}s. From there each well follows its own decline curve.")
        notes += not_yet_declining(list(field.wells.index[projection.methods[:, -1, 0] == Method.HELD_LEVEL]))
    if projection.horizon > (calibrated := projection.fitted.ranges.leads[-1]):
        notes.append(
            f"Ranges are calibrated for {calibrated} {field.step}s. Past that they are extrapolated, and less sure."
        )
    if 0.05 < tables.lone_share(projection) < 1:
        notes.append(
            f"The run had {len(projection.fitted.outline.wells)} wells, and errors cancel less among these "
            f"{len(field.names)}: the ranges of their totals are widened for that, and not calibrated on it."
        )
    if not field.calendar and len(field.names) > 1:
        notes.append(
            f"The {field.step}s are each well's own age, so each is forecast from its own last record. Totals add the "
            "wells up by the time since then: they are the field's only if all records end on the same date."
        )
    return notes


def _reserves_notes(table: pd.DataFrame, abandonment: float, area: float, units: str) -> list[str]:
    (name, size), (area_name, area_size) = unit(units, "gas"), AREAS[units]
    note = f"EUR runs to {abandonment / size:,.4g} {name}/d, for {MAX_YEARS} more years at most."
    if "check" not in table:
        return [f"{note} A check against gas in place needs thickness, gas content, and coordinates or drainage_area."]
    notes = [f"{note} Gas in place is for {area / area_size:,.3g} {area_name} a well."]
    if over := list(table.well[table.check == TOO_MUCH]):
        notes.append(f"{TOO_MUCH}, so the decline is too slow or the well drains more coal than that: {some(over)}.")
    return notes
