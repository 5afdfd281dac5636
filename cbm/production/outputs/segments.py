"""Each well's P50 gas as a few Arps segments, from which economics software rebuilds it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.data.units import unit
from cbm.production.forecasting.abandonment import until_last
from cbm.production.forecasting.timeline import MAX_YEARS
from cbm.production.outputs.reserves import Reserves
from cbm.production.outputs.tables import DECIMALS
from cbm.production.outputs.volumes import MEASURES, Volumes
from cbm.production.scenarios.projection import Projection
from cbm.reservoir.decline import Arps, secant_of

WITHIN, BEYOND = 0.015, 0.04  # how far a segment may miss a year's gas, within the horizon and beyond it
TRIFLE = 0.003  # of all a well's gas: beyond the horizon, it may miss a year by that much too
STEEPEST_LATE = 0.6  # the first decline of a segment that starts beyond the horizon
PHASED_MONTHS, MOST_SCALING = 60, 0.5
HALVES, SHAPED_YEARS = 0.05, 3  # how far it may miss the halves of the first years
SMOOTH = 0.3  # a year with a month further than this from a steady decline, or that rises, goes in level steps
STEP = 0.1  # the most by which the months of such a step differ from its first
LEVEL = 0.001  # the decline of a level step: not all software takes zero
WELLS_AT_ONCE = 500
CANDIDATES = [(LEVEL, 0.0)] + [
    (float(f"{decline:.3g}"), b) for b in np.arange(0, 2.1, 0.25) for decline in np.geomspace(0.01, 10, 120)
]
"""Nominal decline and b. Of those that fit equally well, the first is taken."""
TOO_STEEP_LATE = np.array([decline > STEEPEST_LATE for decline, _ in CANDIDATES])
P50 = MEASURES.index("p50")


class Segment(NamedTuple):
    well: int
    first: float
    """Days after the origin."""
    last: float
    rate: float
    decline: float
    b: float


@dataclass(frozen=True)
class Targets:
    """What the segments are to give."""

    edges: np.ndarray
    """[month + 1]: days after the origin."""
    years: np.ndarray
    """[year + 1]: the first month of each."""
    near_years: int
    """How many lie within the horizon."""
    gas: np.ndarray
    """[well, month], m³."""


def segments(projection: Projection, volumes: Volumes, reserves: Reserves, units: str) -> pd.DataFrame:
    """From the origin to the horizon, and on to abandonment."""
    field, (name, size) = projection.field, unit(units, "gas")
    own = _own_curves(projection, reserves)
    typed = {segment.well for segment in own}
    fitted = [each for each in fitted_segments(_targets(projection, volumes, reserves)) if each.well not in typed]
    rows = pd.DataFrame(own + fitted, columns=Segment._fields)
    rows = rows.sort_values(["well", "first", "last"], ignore_index=True)
    is_last = rows.well != rows.well.shift(-1)
    rows["last"] = rows["last"].mask(is_last & (rows.rate == 0), projection.timeline.days.sum())
    rows = rows[rows["last"] > rows["first"]].reset_index(drop=True)

    if field.dated:
        start, end = (projection.times[0, 0] + pd.to_timedelta(rows[key], "D") for key in ("first", "last"))
        times = {"start": start, "end": end - pd.Timedelta(days=1)}
    else:
        times = {"start": (rows["first"] + 1).round(DECIMALS), "end": rows["last"].round(DECIMALS)}
    columns = {
        "well": field.wells.index[rows.well],
        "segment": rows.groupby("well").cumcount() + 1,
        **times,
        "days": (rows["last"] - rows["first"]).round(DECIMALS),
        "rate": [float(f"{rate / size:.6g}") for rate in rows.rate],
        "b": rows.b,
        "nominal_decline": rows.decline,
        "secant_decline": secant_of(rows.decline.to_numpy(), rows.b.to_numpy()).round(8),
    }
    return pd.DataFrame(columns).assign(unit=f"{name}/d")


def _own_curves(projection: Projection, reserves: Reserves) -> list[Segment]:
    """As they were given, of the wells whose whole forecast is an engineer's curve."""
    horizon, found = projection.timeline.day_edges[-1], []
    planned = [] if projection.plan is None else projection.drilled.wells.index[projection.plan.shut_in.any(axis=1)]
    for name, edit in projection.edits.items():
        if edit.curve is None or edit.curve.decline < LEVEL or edit.start >= horizon:
            continue
        runs_before = edit.start not in (0, edit.returns)
        if runs_before or name in planned:
            continue
        well = projection.field.wells.index.get_loc(name)
        start, end = edit.start, max(horizon, np.rint(reserves.months_left[well] * DAYS_A_MONTH))
        found.append(Segment(well, 0.0, start, 0.0, LEVEL, 0.0))
        for first, last, curve in edit.curve.pieces(end - start):
            rate = edit.multiplier * curve.initial
            found.append(Segment(well, start + first, start + last, rate, round(curve.decline, 8), curve.b))
    return found


def _targets(projection: Projection, volumes: Volumes, reserves: Reserves) -> Targets:
    """Medians do not add up, so the months are scaled: to each year's P50, and past the horizon to that of reserves."""
    days = projection.timeline.day_edges
    edges = days[np.append(volumes.months.firsts, projection.horizon)]
    years = volumes.months.firsts.searchsorted(volumes.years.firsts)
    yearly = volumes.by_well.yearly[P50, :, :, 0].astype(float)
    median, mean = (volumes.by_well.monthly[measure, :, :, 0].astype(float) for measure in (P50, 0))

    def by_year(months: np.ndarray) -> np.ndarray:
        return np.add.reduceat(months, years, axis=1)

    def by_month(of_years: np.ndarray) -> np.ndarray:
        return of_years.repeat(np.diff(years, append=len(edges) - 1), axis=1)

    # A well that is as likely down as not in each month can still have a year's gas.
    shape = np.where(by_month(by_year(median) > yearly / 2), median, mean)
    near = shape * by_month(yearly / np.maximum(by_year(shape), 1e-300))

    ends, far_years = _far_months(projection, edges[-1])
    ages = (np.append(edges[-1], ends[:-1]) + ends) / 2 / DAYS_A_MONTH
    rates = reserves.curves[1][:, ages.astype(int)]
    economic = until_last(rates >= reserves.abandonment)
    far = rates * np.diff(ends, prepend=edges[-1]) * (economic & (ages < reserves.months_left[:, None]))
    # What is lacking is phased in, so that the curve has no jump at the horizon.
    phased = far * np.minimum((ages - edges[-1] / DAYS_A_MONTH) / PHASED_MONTHS, 1)
    lacking = reserves.by_well[P50] - yearly.sum(axis=1) - far.sum(axis=1)
    far += phased * np.clip(lacking / np.maximum(phased.sum(axis=1), 1e-300), -MOST_SCALING, MOST_SCALING)[:, None]

    firsts = np.concatenate([years, len(edges) - 1 + far_years, [len(edges) - 1 + len(ends)]])
    return Targets(np.append(edges, ends), firsts, len(years), np.hstack([near, far]))


def _far_months(projection: Projection, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """After `horizon` days: the days to the end of each month, and the first month of each year."""
    months = np.arange(1, MAX_YEARS * 12)
    if projection.field.dated:
        first = projection.times[0, 0].astype("M8[D]")
        months = months + first.astype("M8[M]").astype(int)
        ends = (months.astype("M8[M]").astype("M8[D]") - first).astype(float)
    else:
        ends = np.rint(months * DAYS_A_MONTH)
    later = ends > horizon + DAYS_A_MONTH / 2
    return ends[later], np.unique((months[later] - 1) // 12, return_index=True)[1]


def fitted_segments(targets: Targets) -> list[Segment]:
    """Each segment runs on, a year at a time, for as long as any candidate curve gives all its years."""
    unit_rate = _gas_at_unit_rate(targets)
    found = []
    for first in range(0, len(targets.gas), WELLS_AT_ONCE):
        gas = targets.gas[first : first + WELLS_AT_ONCE]
        some = _segments_of(gas, targets, unit_rate)
        found += [segment._replace(well=first + segment.well) for segment in some]
    return found


def _gas_at_unit_rate(targets: Targets) -> np.ndarray:
    """[first year, half year, candidate]: the gas of a curve that starts at a rate of 1."""
    middles = targets.edges[_middles(targets.years)]
    marks = np.insert(targets.edges[targets.years], np.arange(1, len(targets.years)), middles)
    ages = np.maximum(marks - marks[:-1:2, None], 0)  # [first year, mark]
    distinct = np.unique(ages)  # most recur from one first year to the next
    to_date = np.stack([Arps(1.0, *curve, 0.0).volume(distinct) for curve in CANDIDATES], axis=-1)
    return np.stack([np.diff(to_date[at], axis=0) for at in distinct.searchsorted(ages)], dtype=np.float32)


def _segments_of(gas: np.ndarray, targets: Targets, unit_rate: np.ndarray) -> list[Segment]:
    edges, years = targets.edges, targets.years
    whole = gas.sum(axis=1, keepdims=True, dtype=np.float32)
    began = np.full(len(gas), -1)  # the first year of each well's open segment
    lowest, highest = np.zeros((2, len(gas), len(CANDIDATES)), np.float32)  # of the rates that fit it so far
    found: list[Segment] = []

    def bounds(wells: np.ndarray, first: np.ndarray, year: int) -> tuple[np.ndarray, np.ndarray]:
        """[well, candidate] twice: the least and the most rate in the year `first` that gives the gas of `year`."""
        start, middle, end = years[year], _middles(years)[year], years[year + 1]
        early = gas[wells, start:middle].sum(axis=1, keepdims=True, dtype=np.float32)
        late = gas[wells, middle:end].sum(axis=1, keepdims=True, dtype=np.float32)
        own = np.maximum(unit_rate[first, 2 * year : 2 * year + 2], 1e-20)
        rate, tolerance = (early + late) / own.sum(axis=1), np.float32(WITHIN)
        if year >= targets.near_years:
            tolerance = np.clip(TRIFLE * whole[wells] / (early + late), BEYOND, 0.5)
        low, high = rate * (1 - tolerance), rate * (1 + tolerance)
        if year < min(SHAPED_YEARS, targets.near_years) and middle > start:
            for rate in (early / own[:, 0], late / own[:, 1]):
                low, high = np.maximum(low, rate * (1 - HALVES)), np.minimum(high, rate * (1 + HALVES))
        return low, high

    def close(wells: np.ndarray, year: int) -> None:
        for well in wells[began[wells] >= 0]:
            best = int(_room(lowest[well], highest[well]).round(4).argmax())
            first, last = years[began[well]], years[year]
            level = gas[well, first:last].sum() / unit_rate[began[well], 2 * began[well] : 2 * year, best].sum()
            rate = float(np.clip(level, lowest[well, best], highest[well, best]))
            found.append(Segment(well, edges[first], edges[last], rate, *CANDIDATES[best]))
        began[wells] = -1

    for year in range(len(years) - 1):
        months = np.s_[years[year] : years[year + 1]]
        rates = gas[:, months] / np.diff(edges)[months]
        smooth = _is_smooth(rates) if year < targets.near_years else rates.any(axis=1)
        going = np.flatnonzero(smooth & (began >= 0))
        low, high = bounds(going, began[going], year)
        low, high = np.maximum(low, lowest[going]), np.minimum(high, highest[going])
        fits = (low <= high).any(axis=1)
        close(np.setdiff1d(np.arange(len(gas)), going[fits]), year)
        lowest[going[fits]], highest[going[fits]] = low[fits], high[fits]

        new = np.flatnonzero(smooth & (began < 0))
        lowest[new], highest[new] = bounds(new, np.full(len(new), year), year)
        if year >= targets.near_years:  # or a last part year would start with a leap
            highest[np.ix_(new, TOO_STEEP_LATE)] = 0
        began[new[(lowest[new] <= highest[new]).any(axis=1)]] = year
        for well in np.flatnonzero((began < 0) & rates.any(axis=1)):
            found += _level_steps(int(well), rates[well], edges[years[year] : years[year + 1] + 1])
    close(np.arange(len(gas)), len(years) - 1)
    return _with_idle_spells(found, len(gas), edges[-1])


def _middles(years: np.ndarray) -> np.ndarray:
    return (years[:-1] + years[1:]) // 2


def _room(lowest: np.ndarray, highest: np.ndarray) -> np.ndarray:
    """How well each candidate fits: negative where it does not."""
    return (highest - lowest) / (highest + lowest)


def _is_smooth(rates: np.ndarray) -> np.ndarray:
    """[well], from [well, month] of one year."""
    logs = np.log(np.maximum(rates, 1e-30))
    months = np.arange(rates.shape[1]) - (rates.shape[1] - 1) / 2
    slope = logs @ months / max(months @ months, 1)
    apart = logs - logs.mean(axis=1, keepdims=True) - slope[:, None] * months
    return (rates > 0).all(axis=1) & (np.abs(apart).max(axis=1) <= SMOOTH) & (slope * len(months) <= STEP)


def _level_steps(well: int, rates: np.ndarray, edges: np.ndarray) -> list[Segment]:
    firsts = [0]
    for month, rate in enumerate(rates):
        if abs(rate - rates[firsts[-1]]) > STEP * rates[firsts[-1]]:
            firsts.append(month)
    cuts = edges[[*firsts, len(rates)]]
    levels = np.add.reduceat(rates * np.diff(edges), firsts) / np.diff(cuts)
    steps = zip(cuts[:-1], cuts[1:], levels, strict=True)
    return [Segment(well, first, last, level, LEVEL, 0.0) for first, last, level in steps if level > 0]


def _with_idle_spells(found: list[Segment], wells: int, end: float) -> list[Segment]:
    """With a segment at a rate of zero wherever there is none, so that each starts where the last one ended."""
    reached, whole = np.zeros(wells), []
    for segment in [*sorted(found), *(Segment(well, end, end, 0.0, LEVEL, 0.0) for well in range(wells))]:
        if segment.first > reached[segment.well]:
            whole.append(Segment(segment.well, reached[segment.well], segment.first, 0.0, LEVEL, 0.0))
        reached[segment.well] = segment.last
    return whole + found
