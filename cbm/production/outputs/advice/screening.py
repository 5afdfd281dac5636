"""A quick estimate of what each of many candidate places would add, by which some of them are chosen."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.quantiles import ratio
from cbm.production.reading.new_wells import unused_names, with_wells
from cbm.production.scenarios.economics import Economics, economic_limit
from cbm.production.scenarios.interference import at_ages
from cbm.production.scenarios.new_wells import Interference, NewWells, whole_months
from cbm.production.scenarios.projection import Projection
from cbm.production.scenarios.prospects import Prospects

GRAPH_BUILDS = 100  # for all the candidates
NPV_MONTHS = 360  # over which candidates' NPVs are compared
NPV_SIZES = 10  # over which a candidate's NPV is averaged, since a poor well stops sooner and so loses less


def gains_alone(
    projection: Projection, prospects: Prospects, wells: pd.DataFrame, starts: pd.Series
) -> tuple[np.ndarray, sparse.csr_array]:
    """Try each candidate by itself.

    Args:
        projection: The forecast with no new wells.
        prospects: What the drilled wells have shown.
        wells: The candidates' rows of a wells table.
        starts: [candidate], the first lead on line.

    Returns:
        The `gains` and `shared` of `Candidates`: m³ over the horizon, or with economics NPV.
    """
    economics, first_months = projection.economics, whole_months(starts, projection.drilled)
    months = max(round(projection.timeline.days.sum() / DAYS_A_MONTH), 1)
    months = NPV_MONTHS + first_months.max() if economics else months
    type_gas, type_water = _type_well(projection, prospects, months)
    running: np.ndarray | float = 1.0
    if economics and prospects.field:  # a drilled well loses nothing after its economic limit
        by_well = projection.still_running(DAYS_A_MONTH * np.arange(months))
        running = by_well.reindex(prospects.field.wells.index, fill_value=1.0).to_numpy()
    own, taken, spread, overlap = prospects.appraise(wells, first_months, months, GRAPH_BUILDS, type_gas, running)
    gains = at_stake = (own - taken).sum(axis=1)
    if economics:
        water = DAYS_A_MONTH * at_ages(type_water, np.arange(months) - first_months[:, None])
        sizes = spread.reshape(len(wells), NPV_SIZES, -1).mean(axis=2).T[..., None]
        values = [_values(economics, wells, size * own, size * taken, water) for size in sizes]
        gains, at_stake = np.mean(values, axis=0)
        gains -= economics.drilling(wells, DAYS_A_MONTH * first_months)
    lost_to_other = sparse.csr_array(overlap * at_stake.clip(0))
    return gains, lost_to_other + lost_to_other.T


def _values(
    economics: Economics, wells: pd.DataFrame, own: np.ndarray, taken: np.ndarray, water: np.ndarray
) -> np.ndarray:
    """From m³ as [place, month]: the NPV added before drilling, and that of the gas alone, [2, place]."""
    days = np.full(own.shape[1], DAYS_A_MONTH)
    cash_flow = economics.cash_flow(wells, own[..., None], water[..., None], days)
    running = (np.arange(len(days)) < economic_limit(cash_flow))[..., None]
    revenue, lost = economics.gas_price * own[..., None], economics.gas_price * taken[..., None]
    return np.array([economics.npv(running * (each - lost), days)[:, 0] for each in (cash_flow, revenue)])


def _type_well(projection: Projection, prospects: Prospects, months: int) -> tuple[np.ndarray, np.ndarray]:
    """The type well's gas and water in m³/d, [month of age] each, carried on past the records as a new well's are."""
    assert prospects.sizes is not None
    field, early = projection.drilled, prospects.sizes.curve[: prospects.sizes.months]
    starts = pd.Series(0, unused_names(1, prospects.drilled))
    bare, none = with_wells(field, pd.DataFrame(index=starts.index)), replace(prospects, field=None)
    interference = Interference.of(none, bare.wells.loc[starts.index], starts.to_numpy(), field.wells.index)
    timeline = projection.whole_life().timeline
    ((_, forecast),) = NewWells(bare, field, starts, none, interference).forecast(projection.pipeline, timeline)
    to_date = np.pad((forecast.mean()[0].T * timeline.days).cumsum(axis=1), ((0, 0), (1, 0)))
    edges = DAYS_A_MONTH * np.arange(max(months, len(early)) + 1)
    gas, *water = (np.diff(np.interp(edges, timeline.day_edges, each)) / DAYS_A_MONTH for each in to_date)
    return gas * ratio(early.sum(), gas[: len(early)].sum()), water[0] if water else np.zeros(1)
