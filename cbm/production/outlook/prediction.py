"""From a request to the tables of `cbm predict`."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.field import Field
from cbm.production.fitted import Fitted
from cbm.production.forecaster import Plan
from cbm.production.lives import spacing_area
from cbm.production.outlook import notes
from cbm.production.outlook.hindcast import hindcast
from cbm.production.outlook.projection import Projection, origins_of
from cbm.production.outlook.request import Request
from cbm.production.outlook.reserves import Reserves
from cbm.production.outlook.results import Outlook
from cbm.production.outlook.tables import Tables
from cbm.production.outlook.volumes import Volumes
from cbm.production.outlook.watch import month_in_review, watch_list, with_clues
from cbm.production.reading import read_plan
from cbm.production.stack.status import DOWN, SHUT_IN
from cbm.production.units import unit

MONTHS_SHOWN = 13


def predict(data: Field, fitted: Fitted, units: str, request: Request) -> Outlook:
    fitted, said = fitted.on(data)
    abandonment, given_area = request.abandonment_rate(units), request.area(units)
    area = spacing_area(data.wells) if given_area is None else given_area
    forecaster = fitted.forecaster(data, given_area)
    projection = Projection(
        data, forecaster, origins_of(data), request.steps(data, fitted.horizon, len(fitted.targets))
    )
    if request.plan is not None:
        projection = replace(projection, plan=_plan(request.plan, projection))

    volumes = Volumes.of(projection)
    tables, reserves = Tables(projection, volumes, units), Reserves.of(projection, volumes.groups, abandonment)
    totals, by_month, by_year = tables.totals(), tables.field_monthly(), tables.field_yearly()
    whole = totals[totals.well.isna()].set_index("target")
    eur = reserves.table([status.name for status in projection.statuses], area, units)
    watched = with_clues(watch_list(month_in_review(data, forecaster), data.step, units), data, units)
    past = hindcast(data, fitted, forecaster, projection.horizon, units)

    said += notes.of_statuses(projection, volumes.methods) + notes.of_methods(projection, volumes.methods)
    said += notes.of_reserves(eur, abandonment, area, units) + fitted.remarks(data)
    metrics = {f"{target}_volume_m3": volume * unit(units, target)[1] for target, volume in whole.forecast.items()}
    return Outlook(
        metrics=metrics | {"remaining_gas_m3": reserves.by_group[0, 0], "wells_on_watch": len(watched)},
        summary=side_by_side(by_month if len(volumes.months.firsts) <= MONTHS_SHOWN else by_year),
        verdict=f"{notes.headline(projection, whole.loc['gas'], len(watched), units)}\n{past.text}",
        notes=said,
        rates=tables.rates(),
        totals=totals,
        monthly=tables.monthly(),
        yearly=tables.yearly(),
        field_rates=tables.field_rates(),
        field_monthly=by_month,
        field_yearly=by_year,
        group_monthly=tables.group_monthly(),
        group_yearly=tables.group_yearly(),
        group_totals=tables.group_totals(),
        reserves=eur,
        group_reserves=reserves.rolled_up(units),
        hindcast=past.table,
        watch_list=watched,
        life_curves=reserves.curves,
        field=data,
        targets=fitted.targets,
        units=units,
    )


def answer(field: Field, fitted: Fitted) -> pd.DataFrame:
    """forecast.csv over the trained horizon, in m³/d."""
    fitted, said = fitted.on(field)
    for note in (*said, *fitted.remarks(field)):
        warnings.warn(note, stacklevel=2)
    projection = Projection(field, fitted.forecaster(field), origins_of(field), fitted.horizon)
    return Tables(projection, Volumes.of(projection), "metric").rates()


def side_by_side(volumes: pd.DataFrame) -> pd.DataFrame:
    """The field's volumes with a row a period."""
    period = volumes.columns[0]
    columns: dict[str, pd.Series] = {}
    for (target, name), rows in volumes.groupby(["target", "unit"]):
        columns |= {period.replace("_", " "): rows[period], "days": rows.days.round().astype(int)}
        columns |= {f"{target} ({name})": rows.forecast, f"{target} P90": rows.p90, f"{target} P10": rows.p10}
    return pd.DataFrame({name: cells.to_numpy() for name, cells in columns.items()})


def _plan(source: str | Path | pd.DataFrame, projection: Projection) -> Plan:
    field, origins, model = projection.field, projection.origins, projection.forecaster.stack.model
    status = np.array([each.name for each in projection.statuses])
    closed, down = (list(field.wells.index[status == name]) for name in (SHUT_IN, DOWN))
    offsets = origins - origins.min()
    plan = read_plan(source, field.until(origins.min()), field.names, projection.horizon + offsets.max(), closed, down)
    if np.isfinite(plan.bhp).any() and not (model and model.takes_plan):
        raise UserError("This model cannot follow a planned pressure. Plan shut-ins alone, or use model=simulation.")
    cells = np.arange(len(origins))[:, None], offsets[:, None] + np.arange(projection.horizon)
    return replace(plan, bhp=plan.bhp[cells], shut_in=plan.shut_in[cells])
