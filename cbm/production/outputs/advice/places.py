"""The advice on where to drill. docs/drilling.md has the method."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse, spatial

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.data.units import money_text, unit, volume_text
from cbm.production.forecasting.neighbours.ages import MIN_TYPE_WELLS
from cbm.production.forecasting.neighbours.kriging import well_coordinates
from cbm.production.forecasting.quantiles import ratio
from cbm.production.lives import spacing_area
from cbm.production.outputs.advice.request import OptimizeRequest
from cbm.production.outputs.drilling import new_wells_notes
from cbm.production.outputs.hindcast import span
from cbm.production.outputs.tables import DECIMALS
from cbm.production.outputs.value import INCREMENTAL, Gain
from cbm.production.outputs.volumes import measures_of
from cbm.production.reading.geology import GeologyMap
from cbm.production.reading.new_wells import new_wells_copy, read_new_wells, unused_names, with_wells
from cbm.production.scenarios.economics import economic_limit
from cbm.production.scenarios.interference import at_ages
from cbm.production.scenarios.new_wells import NewWells, water_curve, whole_months
from cbm.production.scenarios.places import Candidates, grid_among
from cbm.production.scenarios.projection import Projection
from cbm.production.scenarios.prospects import Prospects
from cbm.task import Result, table
from cbm.words import counted, some

LENGTHS = {"metric": ("m", 1.0), "field": ("ft", 0.3048)}
GRAPH_BUILDS = 100  # for all the candidates
NPV_MONTHS = 360  # over which candidates' NPVs are compared
GAIN = ["gas_gain", "gas_gain_p90", "gas_gain_p50", "gas_gain_p10"]


@dataclass(kw_only=True)
class PlaceAdvice(Result):
    """What `cbm optimize` gives for places to drill. Gas is in `units`, and coordinates are in metres."""

    new_wells: pd.DataFrame = table("new_wells.csv")
    places: pd.DataFrame = table("places.csv")
    candidates: pd.DataFrame = table("candidates.csv")
    drilled: pd.DataFrame
    """`x` and `y` of the drilled wells."""
    field_name: str
    period: str
    """Such as "the next 10 years"."""
    findings: dict[str, list[str]]
    """The sentences of the verdict, under the headings "gain", "choice" and "doubts"."""
    units: str


def advise_places(projection: Projection, request: OptimizeRequest, units: str) -> PlaceAdvice:
    """Choose the places that add most gas, or NPV, to the field. They are then forecast as `cbm predict` would.

    Args:
        projection: The forecast with no new wells.
        request: How many places, from which candidates, and how far apart.
        units: "metric" or "field", of the request and of the tables.

    Raises:
        UserError: If the field has no coordinates or too few wells, or there is no room for so many places.
    """
    field, count, (length, metres) = projection.drilled, request.drill, LENGTHS[units]
    assert count is not None
    every_well = projection.pipeline.whole_field(field).wells  # with those of other leases
    drilled = every_well.reindex(columns=["x", "y"]).dropna()
    if drilled.empty:
        raise UserError(
            f"{field.name} has no coordinates, so places cannot be chosen. Add x and y, or longitude and latitude, to "
            "the wells table, and train again."
        )
    least = _usual_spacing(drilled) / 2 if request.least_spacing is None else request.least_spacing * metres
    apart = f"{least / metres:,.0f} {length} from each other and from the drilled wells"
    wells, starts, notes = _candidates(field, drilled, request, least)
    if len(wells) < count:
        raise _no_room(request, len(wells), apart)
    prospects = Prospects.of(field, projection.pipeline, wells)
    if prospects.sizes is None:
        raise UserError(
            f"Under {MIN_TYPE_WELLS} wells of {field.name} have made gas, which is too few to tell one place from "
            "another. Forecast places of your own with cbm predict new_wells=FILE."
        )
    gains, shared = _gains(projection, prospects, wells, starts)
    chosen = Candidates(well_coordinates(wells), gains, shared, least).best(count)
    if len(chosen) < count:
        raise _no_room(request, len(chosen), apart)

    chosen = chosen[np.argsort(-gains[chosen], kind="stable")]
    names = wells.index[chosen] if request.candidates is not None else unused_names(count, every_well)
    new_wells = new_wells_copy(
        with_wells(field, wells.iloc[chosen].set_axis(names)), starts.iloc[chosen].set_axis(names)
    )
    new_wells = new_wells.rename(columns={"x (m)": "x", "y (m)": "y"}).astype(wells[["x", "y"]].dtypes)
    planned = replace(projection, new_wells=NewWells.of(*read_new_wells(new_wells, field)[:2], projection.pipeline))
    assert planned.new_wells is not None
    places, gas, npv = _promise(projection, planned, units)
    places = new_wells[["well", "start", "x", "y"]].join(places, on="well")

    period, objective = f"the next {span(projection.horizon, field.step)}", "NPV" if projection.economics else "gas"
    column, size = (INCREMENTAL, 1.0) if projection.economics else ("gas_gain", unit(units, "gas")[1])
    candidates = wells[["x", "y"]].assign(
        **{column: (gains / size).round(DECIMALS)}, chosen=wells.index.isin(wells.index[chosen])
    )
    source = "points of a grid among the wells" if request.candidates is None else "candidates"
    findings = {
        "gain": _gain(places, gas, npv, period, units),
        "choice": [f"They add the most {objective} of {len(wells):,} {source}, and lie at least {apart}."],
        "doubts": _doubts(places, prospects, projection),
    }
    return PlaceAdvice(
        metrics={"gas_gain_m3": gas[0] * unit(units, "gas")[1]} | ({} if npv is None else {INCREMENTAL: npv[0]}),
        summary=places.filter(["well", "x", "y", INCREMENTAL, "gas_gain", "gas_gain_p90", "gas_gain_p10"]).head(20),
        verdict="\n".join(" ".join(each) for each in findings.values() if each),
        notes=notes + new_wells_notes(planned.new_wells, projection.horizon, projection.pipeline),
        new_wells=new_wells,
        places=places,
        candidates=candidates.reset_index(names="well", drop=request.candidates is None),
        drilled=drilled,
        field_name=field.name,
        period=period,
        findings=findings,
        units=units,
    )


def _usual_spacing(drilled: pd.DataFrame) -> float:
    """The metres between wells on the map: those of their pattern, or in a row those to the nearest other well."""
    if np.isfinite(area := spacing_area(drilled)):
        return float(np.sqrt(area))
    xy = drilled.drop_duplicates().to_numpy()
    return float(np.median(spatial.KDTree(xy).query(xy, 2)[0][:, 1])) if len(xy) > 1 else 0.0


def _candidates(
    field: Field, drilled: pd.DataFrame, request: OptimizeRequest, least: float
) -> tuple[pd.DataFrame, pd.Series, list[str]]:
    """The candidates that lie `least` metres from the drilled wells: their wells table, their starts, and notes."""
    if request.candidates is not None:
        both, starts, notes = read_new_wells(request.candidates, field, candidates=True)
        wells = both.wells.loc[starts.index]
        clear = spatial.KDTree(drilled).query(well_coordinates(wells))[0] >= least
        if not clear.all():
            notes.append(
                f"Candidates within least_spacing of a drilled well, and left out: {some(list(wells.index[~clear]))}."
            )
        wells, starts = wells[clear], starts[clear]
    elif np.isnan(spacing_area(drilled)):
        raise UserError(
            f"The wells of {field.name} are too few, or lie in a row, so no place lies among them. List your own "
            "places, with x and y, as candidates=FILE."
        )
    else:
        xy = grid_among(drilled.to_numpy(), _usual_spacing(drilled), least)
        xy = xy[drilled.index[spatial.KDTree(drilled).query(xy)[1]].isin(field.names)]  # not on another lease
        wells, notes = pd.DataFrame(xy.astype(int), unused_names(len(xy), field.wells), ["x", "y"]), []
        starts = pd.Series(0, wells.index)
    if request.geology is not None:
        geology = GeologyMap.read(request.geology, field.wells)
        wells, notes = geology.filled(wells), [*notes, *geology.notes]
    return wells, starts, notes


def _no_room(request: OptimizeRequest, room: int, apart: str) -> UserError:
    where = "among the wells" if request.candidates is None else "among the candidates"
    remedy = "Lower drill or least_spacing" if room else "Lower least_spacing"
    return UserError(
        f"drill={request.drill} does not fit: room was found for {counted(room, 'place')} {where}, {apart}. "
        f"{remedy}, or list other places as candidates=FILE."
    )


def _gains(
    projection: Projection, prospects: Prospects, wells: pd.DataFrame, starts: pd.Series
) -> tuple[np.ndarray, sparse.csr_array]:
    """The `gains` and `shared` of `Candidates`: m³ over the horizon, or with economics NPV."""
    economics, first_months = projection.economics, whole_months(starts, projection.drilled)
    months = max(round(projection.timeline.days.sum() / DAYS_A_MONTH), 1)
    months = NPV_MONTHS + first_months.max() if economics else months
    own, taken, _, overlap = prospects.appraise(wells, first_months, months, GRAPH_BUILDS)
    gains = at_stake = (own - taken).sum(axis=1)
    if economics:
        days, ages = np.full(months, DAYS_A_MONTH), np.arange(months) - first_months[:, None]
        curve = water_curve(projection.drilled)
        water = DAYS_A_MONTH * at_ages(curve if len(curve) else np.zeros(1), ages)
        cash_flow = economics.cash_flow(wells, own[..., None], water[..., None], days)
        running = (np.arange(months) < economic_limit(cash_flow))[..., None]
        lost = economics.gas_price * taken[..., None]
        drilling = economics.drilling(wells, DAYS_A_MONTH * first_months)
        gains = economics.npv(running * (cash_flow - lost), days)[:, 0] - drilling
        at_stake = economics.npv(running * (economics.gas_price * own[..., None] - lost), days)[:, 0]
    lost_to_other = sparse.csr_array(overlap * at_stake.clip(0))
    return gains, lost_to_other + lost_to_other.T


def _promise(base: Projection, planned: Projection, units: str) -> tuple[pd.DataFrame, np.ndarray, np.ndarray | None]:
    """Forecast the field with and without the new wells.

    Returns:
        The columns of places.csv, by well. Then the field's gain in gas and in NPV, each [measure].
    """
    assert planned.new_wells is not None
    names, (name, size) = planned.new_wells.starts.index, unit(units, "gas")
    before, after = (_gas(each) / size for each in (base, planned))
    own = after[planned.field.positions(list(names))]
    years, lost = np.full(len(names), base.horizon / base.drilled.step.per_year), before - after[~planned.is_new]
    # The drilled wells may lose less than the model of drainage has them lose, as where one stops sooner.
    shares = planned.new_wells.interference.share_taken(years)
    shares *= ratio(lost.mean(axis=1).sum(), shares @ own.mean(axis=1))
    gains, taken = own * (1 - shares[:, None]), shares * own.mean(axis=1)
    table = pd.DataFrame(measures_of(gains).T, names, GAIN).assign(
        own_gas=own.mean(axis=1), taken_from_neighbours=taken
    )
    table = table.round(DECIMALS).assign(unit=name)
    if planned.economics is None:
        return table, measures_of(gains.sum(axis=0)), None
    npv = Gain.of_new_wells(planned)
    return npv.by_well.join(table), measures_of(gains.sum(axis=0)), npv.total


def _gas(projection: Projection) -> np.ndarray:
    """The m³ over the horizon, [well, path]."""
    gas = np.zeros((len(projection.field.names), projection.pipeline.settings.tail.paths))
    for rows, forecast in projection.forecasts():
        gas[rows] = forecast.volumes(np.array([0]))[:, 0, 0]
    return gas


def _gain(places: pd.DataFrame, gas: np.ndarray, npv: np.ndarray | None, period: str, units: str) -> list[str]:
    mean, low, _, high = (volume_text(each, units) for each in gas)
    lines = [
        f"Drilling {counted(len(places), 'place')} adds {mean} of gas in {period}, with a low case of {low} and a "
        f"high case of {high}."
    ]
    if taken := places.taken_from_neighbours.sum():
        lines.append(f"That is after {volume_text(taken, units)} that the drilled wells lose.")
    if npv is not None:
        mean, low, _, high = map(money_text, npv)
        lines.append(
            f"Over the wells' lives, and after drilling, the NPV changes by {mean}, with a low case of {low} and a "
            f"high case of {high}."
        )
    return lines


def _doubts(places: pd.DataFrame, prospects: Prospects, projection: Projection) -> list[str]:
    lines = []
    if prospects.field is None:
        lines.append("What these wells would take from others is not counted, so only least_spacing keeps them apart.")
    if projection.economics and len(losing := places.well[places[INCREMENTAL] < 0]):
        lines.append(f"Expected to lose money: {some(list(losing))}. Drill fewer.")
    if not projection.economics and projection.timeline.days.sum() < 36 * DAYS_A_MONTH - 1:
        lines.append(
            "The horizon is under three years, which favours a quick start over lasting gas. Try a longer one."
        )
    return lines
