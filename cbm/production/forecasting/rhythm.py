"""Wells that run on a rhythm, such as three days in seven or in winter only.

The rhythm is divided out of the records, so that models see a steady well, and multiplied back into the forecast.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import ndimage

from cbm.learning.memo import remembered
from cbm.life import series
from cbm.production import rolling
from cbm.production.data.field import TARGETS, Field
from cbm.production.data.step import Step
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.step import PipelineStep

CYCLE_DAYS = range(2, 29)
RECENT_DAYS, RECENT_YEARS = 112, 4  # of records, in which a rhythm is looked for
MIN_EXPLAINED = 0.75  # of the variance about the well's trend, after allowing for the number of phases
MIN_SWING = 0.05  # the standard deviation of the profile
RUNNING = 0.5  # of the profile's highest factor. A record in a lower phase says little of the well's rate.


@dataclass(frozen=True)
class Cycle:
    """A rhythm that some wells share in length.

    Attributes:
        days: The length of the cycle, or None for the seasons of a year.
        positions: [well], where those wells stand in the field.
        profile: [well, phase], each well's factors, with a mean of 1.
    """

    days: int | None
    positions: np.ndarray
    profile: np.ndarray

    def factors(self, times: np.ndarray, step: Step) -> np.ndarray:
        """Return the factor of each well at each of `times`, [well, time]."""
        return self.profile[:, _phases(times, step, self.days)]


@dataclass(frozen=True)
class Rhythm(PipelineStep):
    """The rhythms of a field's wells, and the step that multiplies them into a forecast."""

    name = "rhythm"

    cycles: tuple[Cycle, ...] = ()

    @classmethod
    def divided_out(cls, history: Field) -> tuple[Field, Self]:
        """Return the history as if its wells had run steadily, and their rhythms. Most fields have none."""
        cycles = []
        for find, steps in (_short_cycles, RECENT_DAYS), (_seasons, round(RECENT_YEARS * history.step.per_year)):
            for cycle in find(history.channel("gas")[-steps:], history.times[-steps:].to_numpy(), history.step):
                history = _without(history, cycle)
                cycles.append(cycle)
        return history, cls(tuple(cycles))

    def factors(self, positions: np.ndarray, times: np.ndarray, step: Step) -> np.ndarray:
        """Return the factor of the wells at `positions` at each of `times`, [well, time]. It is 1 with no rhythm."""
        factors = np.ones((len(positions), len(times)), np.float32)
        for cycle in self.cycles:
            rows = pd.Index(cycle.positions).get_indexer(positions)
            own = replace(cycle, profile=cycle.profile[rows[rows >= 0]])
            factors[rows >= 0] *= own.factors(times, step)
        return factors

    def __call__(self, forecast: Forecast, origin: Origin) -> Forecast:
        if not any(np.isin(origin.positions, cycle.positions).any() for cycle in self.cycles):
            return forecast
        timeline = forecast.timeline
        factors = self.factors(origin.positions, timeline.times, timeline.step)
        return forecast.scaled(timeline.period_means(factors)[..., None])


def _phases(times: np.ndarray, step: Step, days: int | None) -> np.ndarray:
    """The place of each time in a cycle of so many `days`, or its month or quarter of the year."""
    dated = times.dtype.kind == "M"
    if days:
        return (times.astype("M8[D]") if dated else times).astype(int) % days
    months = times.astype("M8[M]").astype(int) if dated else ((times - 0.5) * step.months).astype(int)
    return months % 12 // max(int(step.months), 1)


@remembered
def _short_cycles(gas: np.ndarray, times: np.ndarray, step: Step) -> list[Cycle]:
    """Cycles of up to four weeks in daily records. Each well takes the shortest that explains its rates."""
    if step is not Step.DAY or len(gas) < 28:
        return []
    level = series.known_mean(gas, axis=0)
    candidates = np.flatnonzero(np.sqrt(series.known_mean(np.diff(gas, axis=0) ** 2, axis=0)) > 0.1 * level)
    cycles = []
    for days in (days for days in CYCLE_DAYS if 4 * days <= len(gas) and len(candidates)):
        rates = gas[:, candidates]
        trend = ndimage.uniform_filter1d(np.nan_to_num(rolling.carry(rates)), days, axis=0, mode="wrap")
        profile, explained = _profile(series.safe_ratio(rates, trend), _phases(times, step, days), days)
        if (found := explained > MIN_EXPLAINED).any():
            cycles.append(Cycle(days, candidates[found], profile[found]))
            candidates = candidates[~found]
    return cycles


@remembered
def _seasons(gas: np.ndarray, times: np.ndarray, step: Step) -> list[Cycle]:
    """The yearly cycle of the wells that have shown the same one for two years or more."""
    count = min(round(step.per_year), 12)
    phases = _phases(times, step, None)
    firsts = np.flatnonzero(np.diff(phases, prepend=-1))
    if count == 1 or len(firsts) < 2 * count:
        return []
    measured = np.add.reduceat(~np.isnan(gas), firsts, dtype=np.float32)
    rates = series.safe_ratio(np.add.reduceat(np.nan_to_num(gas), firsts), measured)  # [month or quarter, well]

    # The trend is a straight line through the logs of the running yearly means.
    yearly = series.safe_log(
        np.lib.stride_tricks.sliding_window_view(rolling.carry(rates), count, axis=0).mean(axis=-1)
    )
    middles = np.where(np.isnan(yearly), np.nan, np.arange(len(yearly))[:, None] + (count - 1) / 2)
    middle, level = series.known_mean(middles, axis=0), series.known_mean(yearly, axis=0)
    slope = series.safe_ratio(
        np.nansum((middles - middle) * yearly, axis=0), np.nansum((middles - middle) ** 2, axis=0)
    )
    trend = np.exp(level + slope * (np.arange(len(rates))[:, None] - middle))
    profile, explained = _profile(rates / trend, phases[firsts], count)
    found = explained > MIN_EXPLAINED
    return [Cycle(None, np.flatnonzero(found), profile[found])] if found.any() else []


def _profile(ratios: np.ndarray, phases: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Fold [time, well] ratios to a profile, [well, phase], and return it with its adjusted R², [well].

    That is zero for a profile that is nearly flat, or that has a phase with under two records.
    """
    known, member = ~np.isnan(ratios), (phases == np.arange(count)[:, None]).astype(float)
    records = member @ known
    profile = (member @ np.nan_to_num(ratios)) / np.maximum(records, 1)  # [phase, well]
    left = np.nansum((ratios - profile[phases]) ** 2, axis=0) / np.maximum(known.sum(axis=0) - count, 1)
    total = series.known_mean((ratios - series.known_mean(ratios, axis=0)) ** 2, axis=0)
    usable = (records.min(axis=0) >= 2) & (profile.std(axis=0) > MIN_SWING * profile.mean(axis=0))
    explained = np.where(usable, 1 - series.safe_ratio(left, total), 0)
    return series.safe_ratio(profile, profile.mean(axis=0)).T.astype(np.float32), explained


def _without(history: Field, cycle: Cycle) -> Field:
    """Divide a cycle out of its wells' rates. In a low phase, every channel keeps its value from before."""
    factors = cycle.factors(history.times.to_numpy(), history.step).T[..., None]  # [time, well, 1]
    running = factors >= RUNNING * cycle.profile.max(axis=1)[:, None]
    own = history.values[:, cycle.positions]
    steady = np.where(running, own / np.where(running & np.isin(history.channels, TARGETS), factors, 1), np.nan)
    values = history.values.copy()
    values[:, cycle.positions] = np.where(np.isnan(own), np.nan, rolling.carry(steady))
    return replace(history, values=values)
