"""The forecast of some wells from one origin: what `cbm predict` delivers, and what a backtest scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from cbm.learning.memo import MEMO, Arrays, digest
from cbm.learning.progress import shown
from cbm.life import MonthlyHistories
from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.in_place import gas_left, within
from cbm.production.forecasting.months import Months
from cbm.production.forecasting.paths import Cases, Paths, cases_of, moved
from cbm.production.forecasting.ranges import Ranges
from cbm.production.forecasting.rates import Method, Rates
from cbm.production.forecasting.scatter import scatter_of, scattered
from cbm.production.forecasting.stack import Stack
from cbm.production.forecasting.status import ENDED, SHUT_IN, Status
from cbm.production.forecasting.tail import around
from cbm.production.graph import WellGraph
from cbm.production.scenarios.drilling.experience import Experience
from cbm.production.scenarios.drilling.young import factors, is_young, leans_of

VALUES_AT_ONCE = 2_000_000  # wells x months x paths, or wells x leads
MOST_KEPT = 50_000  # wells x months x paths: so few are cheap to keep, and an experiment's arms share them


class Part(NamedTuple):
    """Some of a forecast's wells. The cases and the methods are [well, lead, target]."""

    paths: Paths
    cases: Cases
    methods: np.ndarray

    def of(self, at: np.ndarray) -> "Part":
        """Its wells at these places in it."""
        paths = self.paths
        some = Paths(paths.rows[at], paths.months, paths.monthly[at], paths.shape[at])
        return Part(some, Cases(*(case[at] for case in self.cases)), self.methods[at])

    def replaced(self, at: np.ndarray, others: Sequence["Part"]) -> "Part":
        """With the wells of `others`, in their order, at these places in it."""
        arrays = [np.copy(each) for each in self._arrays]
        for own, theirs in zip(arrays, zip(*(other._arrays for other in others), strict=True), strict=True):
            own[at] = np.concatenate(theirs)
        monthly, shape, methods, *cases = arrays
        return Part(Paths(self.paths.rows, self.paths.months, monthly, shape), Cases(*cases), methods)

    @property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.paths.monthly, self.paths.shape, self.methods, *self.cases


@dataclass(frozen=True)
class Forecast:
    stack: Stack
    ranges: Ranges | None
    """None where nothing was calibrated, so that every range is the paths' own."""
    history: Field
    wells: Sequence[str]
    horizon: int
    drainage_area: float | None = None
    """m² a well, in place of what their spacing gives."""

    @cached_property
    def statuses(self) -> list[Status]:
        return [self._every_status[position] for position in self._positions]

    @cached_property
    def left_to_life(self) -> np.ndarray:
        return self.stack.left_to_life(self.history, self._positions, self.statuses)

    @cached_property
    def near(self) -> Rates:
        return self.stack.near(self.history, self.wells, self._every_status, self._months.leads)

    @cached_property
    def calibrated_leads(self) -> int:
        return 0 if self.ranges is None else min(int(self.ranges.leads[-1]), self.stack.horizon)

    @cached_property
    def cases(self) -> Cases:
        """Of each step's rate. Paths are drawn only for the wells that need them."""
        within = self.horizon <= self.calibrated_leads
        found = np.zeros((3, len(self.wells), self.horizon, len(self.stack.targets)), np.float32)
        if within:
            found[:] = [case[:, : self.horizon] for case in self._calibrated]
        for part in self.parts(np.flatnonzero(self.left_to_life.any(axis=1)) if within else None):
            found[:, part.paths.rows] = part.cases
        return Cases(*found)

    def of_wells(self, wells: Sequence[str]) -> "Forecast":
        """It shares what has been worked out for the whole field."""
        some = replace(self, wells=wells)
        vars(some).update({name: getattr(self, name) for name in ("lives", "_lives_key", "_every_status", "_recent")})
        return some

    def parts(self, rows: np.ndarray | None = None) -> Iterator[Part]:
        """A few wells at a time, so that memory is bounded whatever the field."""
        rows = np.arange(len(self.wells)) if rows is None else rows
        size = max(len(self._months) * self.stack.tail.paths, 10 * self._months.leads)
        at_once = max(VALUES_AT_ONCE // size, 1)
        for first in shown(range(0, len(rows), at_once), f"{len(self._months)} months ahead"):
            yield self._part(rows[first : first + at_once])

    def _part(self, rows: np.ndarray) -> Part:
        stack, months, step = self.stack, self._months, self.history.step
        positions, left = self._positions[rows], self.left_to_life[rows, None]
        monthly = self._life_paths(positions)
        monthly[self._ended[rows]] = 0
        if stack.neighbours.lean and (young := is_young(self.history)[positions] & ~self._ended[rows]).any():
            monthly[young, :, 0] = self._leaning(positions[young], monthly[young, :, 0])
        life, records = cases_of(monthly), self._recent[:, positions]
        present = np.nan_to_num(rolling.last_value(records))
        own = Cases(*(months.smooth(case, present) for case in life))
        scatter = scatter_of(records, step)
        cases = scattered(own, scatter)

        if not left.all():
            median = stack.tail.joined(self.near.values[rows], own.p50, months.smooth(monthly.mean(axis=-1)), step)
            by_model = scattered(around(median, own), scatter)
            if self.calibrated_leads:
                by_model = stack.tail.with_range(by_model, self._calibrated.p90[rows], self._calibrated.p10[rows], step)
            by_month = by_model if months.are_steps else around(months.mean(median), life)
            monthly = np.where(left[..., None], monthly, moved(monthly, by_month))
            cases = Cases(*np.where(left, cases, by_model))

        paths = Paths(rows, months, monthly, self._shape(cases.p50, monthly.mean(axis=-1))[:, : self.horizon])
        return Part(paths, Cases(*(case[:, : self.horizon] for case in cases)), self._methods(rows))

    def _life_paths(self, positions: np.ndarray) -> np.ndarray:
        """[well, month, target, path]"""
        stack, months = self.stack, len(self._months)

        def draw() -> Arrays:
            return {"paths": stack.tail.sample(stack.life, self.lives, positions, months, stack.targets)}

        if len(positions) * months * stack.tail.paths > MOST_KEPT:
            return draw()["paths"]
        key = digest("paths", self._lives_key, stack.life.fingerprint, stack.tail, stack.targets, positions, months)
        return MEMO.get(key, draw)["paths"].copy()

    def _leaning(self, positions: np.ndarray, gas: np.ndarray) -> np.ndarray:
        """[well, month, path] of young wells, moved towards what their neighbours and attributes promise."""
        leaning = gas * factors(self._promise["leans"][positions], gas.shape[1])[..., None]
        return within(self._promise["gas_left"][positions] / DAYS_A_MONTH, gas, leaning)

    def _shape(self, median: np.ndarray, monthly_mean: np.ndarray) -> np.ndarray:
        """How a month's gas is spread over its steps: along the median, lifted smoothly to the mean."""
        months = self._months
        curve = np.maximum(median + months.smooth(monthly_mean - months.mean(median)), 0) + np.float32(1e-9)
        return curve / months.repeat(months.mean(curve))

    def _methods(self, rows: np.ndarray) -> np.ndarray:
        methods = np.full((len(rows), self.horizon, len(self.stack.targets)), Method.LIFE_MODEL, np.int8)
        near = self.near.methods[rows, : self.horizon]
        methods[:, : near.shape[1]] = np.where(self.left_to_life[rows, None], Method.LIFE_MODEL, near)
        methods[self._ended[rows]] = Method.CLOSED
        return methods

    @cached_property
    def _calibrated(self) -> Cases:
        """The model's own leads, as far as its ranges were calibrated."""
        assert self.ranges is not None
        median = self.near.values[:, : self.calibrated_leads]
        p90, p10 = self.ranges.bounds(median, self.ranges.steadiness(self.history, self.wells, self.stack.targets))
        idle = np.array([np.inf if status.name == SHUT_IN else status.idle for status in self.statuses])[:, None]
        p90[np.arange(self.calibrated_leads) < self.stack.status.may_stay_down * idle] = 0
        p90[self._ended], p10[self._ended] = 0, 0
        return Cases(p90, median, p10)

    @cached_property
    def _promise(self) -> Arrays:
        """Each is [well]: how far it leans on its neighbours, and the m³ that bound it."""
        graph, neighbours = self.stack.graph, self.stack.neighbours

        def make() -> Arrays:
            past = Experience.of(self.history, graph, neighbours)
            return {"leans": leans_of(self.history, past, self.lives.gas_in_place), "gas_left": gas_left(self.lives)}

        if type(graph) is not WellGraph:  # a user's own may hold more than its repr shows
            return make()
        return MEMO.get(digest("promise", self._lives_key, graph, neighbours), make)

    @cached_property
    def _lives_key(self) -> str:
        """Of all that `lives` is made from."""
        history, wells = self.history, self.history.wells
        records = history.values, history.channels, history.step, history.calendar
        table = list(wells), pd.util.hash_pandas_object(wells).to_numpy()
        return digest(*records, *table, self.drainage_area, self.stack.tail.inputs)

    @cached_property
    def _every_status(self) -> list[Status]:
        return self.stack.status.of(self.history)

    @cached_property
    def _ended(self) -> np.ndarray:
        return np.array([status.name == ENDED for status in self.statuses])

    @cached_property
    def _positions(self) -> np.ndarray:
        return self.history.positions(self.wells)

    @cached_property
    def _months(self) -> Months:
        return Months.covering(self.history.step, self.horizon)

    @cached_property
    def lives(self) -> MonthlyHistories:
        return self.stack.tail.lives(self.history, self.drainage_area)

    @cached_property
    def _recent(self) -> np.ndarray:
        """[time, well, target] of the last year."""
        steps = round(self.history.step.per_year)
        return np.stack([rolling.tail(self.history.channel(name), steps) for name in self.stack.targets], axis=-1)
