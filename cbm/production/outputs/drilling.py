"""What is said of new wells, and of where to drill them: type wells, and the gas expected at undrilled places."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import spatial

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.data.notes import notes_naming
from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.data.units import unit, volume_text
from cbm.production.forecasting.neighbours.ages import FEWEST_WELLS, by_age, seen_from_start
from cbm.production.forecasting.neighbours.kriging import places_of
from cbm.production.forecasting.neighbours.sizes import WellSizes
from cbm.production.forecasting.pipeline import Pipeline
from cbm.production.outputs.groups import MOST_ZONES
from cbm.production.outputs.tables import DECIMALS
from cbm.production.outputs.volumes import MEASURES, measures_of
from cbm.production.scenarios.new_wells import NewWells
from cbm.production.scenarios.projection import Projection
from cbm.words import counted, some

ALL_WELLS = "all wells"
PLACES, GRAPHS = 600, 20  # about how many places a map has, and how often the graph is built for them
FURTHEST = 2.0  # from a drilled well, in spacings


@dataclass(frozen=True)
class NewWellsSummary:
    table: pd.DataFrame
    text: str
    notes: list[str]


def new_wells_summary(
    projection: Projection, totals: pd.DataFrame, reserves: pd.DataFrame, units: str
) -> NewWellsSummary:
    """`totals` and `reserves` are those tables of the whole forecast."""
    undrilled, horizon = projection.new_wells, projection.horizon
    assert undrilled is not None
    field, name = undrilled.field, unit(units, "gas")[0]
    names, starts = undrilled.starts.index, undrilled.starts.to_numpy()
    gas = totals[totals.target == "gas"].set_index("well").loc[names, list(MEASURES)]
    lives = reserves.set_index("well").loc[names]
    eur, waiting = lives.eur, starts / field.step.per_year
    by_horizon = undrilled.interference.share(horizon / field.step.per_year - waiting)
    by_end = undrilled.interference.share(lives.years_left.to_numpy() - waiting)
    table = gas.assign(taken_from_neighbours=gas.forecast * by_horizon, eur=eur, eur_taken_from_neighbours=eur * by_end)
    table = table.round(DECIMALS)
    times = field.future_times(starts.max() + 1)[starts] if field.calendar else pd.Index(starts + 1)
    table.insert(0, "start", times.strftime(field.step.date_format) if field.dated else times)
    text = (
        f"New wells: {counted(len(names), 'well')} with {volume_text(gas.forecast.sum(), units)} of the forecast's gas."
    )
    if (taken := table.eur_taken_from_neighbours.sum()) > 0.005 * eur.sum():
        text += f" Over their lives up to {taken / eur.sum():.0%} of theirs is taken from the drilled wells' reserves."
    return NewWellsSummary(
        table.rename_axis("well").reset_index().assign(unit=name), text, _notes(undrilled, horizon, projection.pipeline)
    )


def _notes(undrilled: NewWells, horizon: int, pipeline: Pipeline) -> list[str]:
    wells = undrilled.wells
    past = undrilled.drilled.wells.select_dtypes("number").drop(columns=["x", "y"], errors="ignore")
    span = past.max() - past.min()
    beyond = (wells[past.columns] < past.min() - span / 2) | (wells[past.columns] > past.max() + span / 2)
    late, unplaced = undrilled.starts >= horizon, np.isnan(places_of(wells)[:, 0])
    said = {
        "New wells that start after the forecast ends, and count in reserves alone": late,
        "New wells with no place, and so no neighbours, which get the field's type well": unplaced,
        f"New wells far outside the field's range of {some(list(past.columns[beyond.any()]))}, and taken to be at its "
        "limit (check the units)": beyond.any(axis=1),
    }
    notes = notes_naming(wells.index, said)
    if undrilled.sizes is None:
        notes.append(f"Under {FEWEST_WELLS} wells have made gas, so a new well has the life model's curve as it is.")
    if pipeline.settings.neighbours.half_taken and np.isinf(undrilled.interference.half_time).all():
        notes.append(
            "What new wells take from their neighbours is not counted: it needs x, y, thickness and gas content."
        )
    return notes


def type_wells(field: Field, units: str) -> pd.DataFrame | None:
    """By zone and month of age: the wells' gas rates, and their gas to date. A well that has died counts as zero."""
    whole, (name, size) = seen_from_start(field), unit(units, "gas")
    rates = by_age(field, "gas") / size
    totals = np.where(np.isnan(rates), np.nan, np.nan_to_num(rolling.carry(rates)).cumsum(axis=0) * DAYS_A_MONTH)
    zones = {ALL_WELLS: whole}
    if "zone" in field.wells and 1 < field.wells.zone.nunique() <= MOST_ZONES:
        zones |= {
            zone: whole & (field.wells.zone == zone).to_numpy() for zone in sorted(field.wells.zone.dropna().unique())
        }
    found = []
    for zone, wells in zones.items():
        counts = (~np.isnan(rates[:, wells])).sum(axis=1)
        if (months := np.flatnonzero(counts >= FEWEST_WELLS)).size:
            columns = {"zone": zone, "month": months + 1, "wells": counts[months]}
            for prefix, values in (("", rates), ("cumulative_", totals)):
                known = values[months][:, wells]
                measures = (np.nanmean(known, axis=1), *np.nanquantile(known, [0.1, 0.5, 0.9], axis=1))
                columns |= {prefix + key: each for key, each in zip(("mean", *MEASURES[1:]), measures, strict=True)}
            found.append(pd.DataFrame(columns).round(DECIMALS).assign(unit=f"{name}/d", cumulative_unit=name))
    return pd.concat(found, ignore_index=True) if found else None


def undrilled_places(field: Field, pipeline: Pipeline, units: str) -> pd.DataFrame | None:
    """On a grid among and around the wells: the gas of the first `months` of a well drilled there now."""
    drilled = np.unique(field.wells.reindex(columns=["x", "y"]).dropna().to_numpy(float), axis=0)
    past = WellSizes.of(field, pipeline.graph, pipeline.settings.neighbours) if len(drilled) >= FEWEST_WELLS else None
    if past is None:
        return None
    grid, cell = _grid(drilled)
    if not len(grid):
        return None
    places = pd.DataFrame(grid, [f"place {number}" for number in range(len(grid))], ["x", "y"])
    together = max(len(places) // GRAPHS, 1)
    (name, size), typical = unit(units, "gas"), past.curve[: past.months].sum() * DAYS_A_MONTH
    volumes = measures_of(past.sizes_at(places, 100, together) * typical / size)
    table = places.assign(**dict(zip(MEASURES, volumes, strict=True)), unit=name, months=past.months, cell=cell)
    return table.round(DECIMALS).reset_index(drop=True)


def _grid(drilled: np.ndarray) -> tuple[np.ndarray, float]:
    """[place, (x, y)], and the metres between them."""
    tree = spatial.KDTree(drilled)
    spacing = float(np.median(tree.query(drilled, FEWEST_WELLS)[0][:, -1]))
    low, high = drilled.min(axis=0) - spacing, drilled.max(axis=0) + spacing
    cell = float(np.sqrt(np.prod(high - low) / PLACES))
    across, up = (np.arange(first + cell / 2, last, cell) for first, last in zip(low, high, strict=True))
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    return grid[tree.query(grid)[0] < max(FURTHEST * spacing, cell)], cell
