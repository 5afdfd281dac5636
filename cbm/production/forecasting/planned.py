"""A forecast under a plan of pressures, shut-ins and return dates, for any model."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecaster import Plan, checked_forecast
from cbm.production.forecasting.forecast import Forecast, Part
from cbm.production.forecasting.in_place import gas_left, within
from cbm.production.forecasting.paths import Cases, Paths
from cbm.production.forecasting.rates import Method
from cbm.production.forecasting.status import DOWN, ENDED, FLOWING, SHUT_IN, restarted
from cbm.production.scenarios.plans import matched
from cbm.production.scenarios.plans.pressures import Pressures, softened

MOST_FACTOR = 3.0  # on a path; what a plan brings beyond that is added to every path alike
SHARED_ERROR = 0.4  # the share of the response's variance that a field's wells have in common
NO_RESPONSE, FITTED, MATCHED, BY_MODEL = "", "field's response", "history match", "model"


class Answer(NamedTuple):
    part: Part
    basis: np.ndarray
    """[well]: what gave its response to the pressure."""

    @classmethod
    def unplanned(cls, part: Part) -> "Answer":
        return cls(part, np.full(len(part.paths.rows), NO_RESPONSE, object))


@dataclass(frozen=True)
class Planned:
    unplanned: Forecast
    plan: Plan

    @property
    def history(self) -> Field:
        return self.unplanned.history

    def parts(self) -> Iterator[Part]:
        return (answer.part for answer in self.answers())

    def answers(self) -> Iterator[Answer]:
        for paths, cases, methods in map(self._with_restarts, self.unplanned.parts()):
            plan = self.plan.select_wells(paths.rows, self.unplanned.horizon)
            shut = plan.shut_in[..., None]
            paths = replace(paths, shape=np.where(shut, 0, paths.shape))
            cases = Cases(*(np.where(shut, 0, case) for case in cases))
            extra, basis = self._respond(paths, cases.p50, plan)
            if (changed := np.flatnonzero(basis != NO_RESPONSE)).size:
                paths, cases = self._moved(paths, cases, changed, extra[changed], basis[changed])
            methods = np.where(shut & (methods != Method.CLOSED), Method.PLANNED_SHUT_IN, methods)
            yield Answer(Part(paths, cases, methods), basis)

    def _respond(self, paths: Paths, median: np.ndarray, plan: Plan) -> tuple[np.ndarray, np.ndarray]:
        """What the plan adds to the mean, [well, lead, target], and each well's basis."""
        stack, step, leads = self.unplanned.stack, self.history.step, median.shape[1]
        wells = np.array(self.unplanned.wells, object)[paths.rows]
        positions, status = self.history.positions(wells), self._status[paths.rows]
        extra, basis = np.zeros(median.shape), np.full(len(wells), NO_RESPONSE, object)
        pressured = np.isfinite(plan.bhp).any(axis=1) & (status != ENDED)

        if stack.model and stack.model.takes_plan:
            its_own = self._restarts[paths.rows] | ~self.unplanned.left_to_life[paths.rows, 0]
            own = np.flatnonzero((pressured | plan.shut_in.any(axis=1)) & its_own)
            own = own[stack.model.follows(self.history, list(wells[own]))]
            if len(own):
                names = list(wells[own])
                rates = checked_forecast(
                    stack.model, self.history, names, leads, stack.targets, plan.select_wells(own, leads)
                )
                share = np.minimum(paths.mean[own] / np.maximum(median[own], 1e-9), 1.5)
                extra[own] = (rates * ~plan.shut_in[own, :, None] - median[own]) * np.where(median[own] > 0, share, 1)
                basis[own], pressured[own] = BY_MODEL, False
        if not (rows := np.flatnonzero(pressured)).size:
            return extra, basis

        state, bhp = Pressures.of(self.history, positions[rows]), softened(plan.bhp[rows])
        extra[rows] = stack.response.extra(state, paths.mean[rows], bhp, step)
        basis[rows[extra[rows].any(axis=(1, 2))]] = FITTED
        if stack.plans.long_term == "simulator":
            changes = matched.changes_of(state, bhp, stack.response.expected(state, leads, step))
            for row, change in zip(rows, changes, strict=True):
                if status[row] == SHUT_IN or not (change.any() or basis[row] == FITTED):
                    continue
                idle = plan.shut_in[row] | ((status[row] == DOWN) & ~np.logical_or.accumulate(median[row, :, 0] > 0))
                if (far := matched.simulated(stack.model, self.history, positions[row], change, idle)) is not None:
                    far = stack.plans.simulator_factor * far[:, : len(stack.targets)]
                    extra[row] = matched.handed_over(extra[row], far, ~idle * step.days, stack.plans.hand_over)
                    basis[row] = MATCHED
        return extra, basis

    def _moved(
        self, paths: Paths, cases: Cases, rows: np.ndarray, extra: np.ndarray, basis: np.ndarray
    ) -> tuple[Paths, Cases]:
        """Each path takes the response more or less strongly, and their mean takes it exactly."""
        plans, days = self.unplanned.stack.plans, self.history.step.days
        wells = [self.unplanned.wells[row] for row in paths.rows[rows]]
        spread = np.where(basis == FITTED, plans.fitted_spread, plans.matched_spread)
        before = paths.mean[rows]
        after = np.maximum(before + extra, 0)
        firsts = paths.months.edges[paths.months.edges < after.shape[1]]
        lengths = np.diff(firsts, append=after.shape[1])

        def by_month(rates: np.ndarray) -> np.ndarray:
            return np.add.reduceat(rates, firsts, axis=1)[..., None] * days

        base = paths.monthly[rows, : len(firsts)] * by_month(paths.shape[rows])  # [well, month, target, path]
        wanted, factor = by_month(after), _factor(by_month(after), by_month(before))
        strength = self._strengths(wells, spread, base.shape[-1])[:, None, None]
        volumes = np.maximum(base * (1 + strength * (factor - 1)), 0) + strength * (wanted - factor * by_month(before))
        volumes = np.maximum(volumes, 0) + 1e-12
        volumes *= wanted / volumes.mean(axis=-1, keepdims=True)
        left = gas_left(self.unplanned.lives)[self.history.positions(wells)]
        volumes[:, :, 0] = within(left, base[:, :, 0], volumes[:, :, 0])

        monthly, shape = paths.monthly.copy(), paths.shape.copy()
        monthly[rows, : len(firsts)] = volumes / (lengths * days)[:, None, None]
        shape[rows] = after / np.maximum(wanted[..., 0] / (lengths * days)[:, None], 1e-30).repeat(lengths, axis=1)
        moved = replace(paths, monthly=monthly, shape=shape)
        found = np.array(cases)
        found[:, rows] = _cases(Cases(*found[:, rows]), before, moved.mean[rows], spread)
        return moved, Cases(*found)

    def _strengths(self, wells: list[str], spread: np.ndarray, count: int) -> np.ndarray:
        """[well, path]: lognormal factors with a mean of 1. A well's depend on its name, and not on the others."""
        seed = self.unplanned.stack.tail.seed % 2**63
        shared = np.random.default_rng([seed, 1]).standard_normal(count)
        own = [np.random.default_rng([seed, 1, zlib.crc32(well.encode())]).standard_normal(count) for well in wells]
        factors = np.exp(spread[:, None] * (np.sqrt(SHARED_ERROR) * shared + np.sqrt(1 - SHARED_ERROR) * np.array(own)))
        return factors / factors.mean(axis=1, keepdims=True)

    def _with_restarts(self, part: Part) -> Part:
        """The wells that the plan restarts are forecast as if they had run on. The others' inputs stay as they are."""
        back = np.flatnonzero(self._restarts[part.paths.rows])
        return part.replaced(back, list(self._running.parts(part.paths.rows[back]))) if len(back) else part

    @cached_property
    def _restarts(self) -> np.ndarray:
        return np.zeros(len(self.unplanned.wells), bool) if self.plan.restarts is None else self.plan.restarts

    @cached_property
    def _running(self) -> Forecast:
        history, which = self.history, np.zeros(len(self.history.names), bool)
        which[history.positions(self.unplanned.wells)] = self._restarts
        return replace(self.unplanned, history=restarted(history, self.unplanned.stack.status.of(history), which))

    @cached_property
    def _status(self) -> np.ndarray:
        return np.where(self._restarts, FLOWING, [status.name for status in self.unplanned.statuses])


def _factor(after: np.ndarray, before: np.ndarray) -> np.ndarray:
    return np.minimum(after / np.maximum(before, 1e-9), MOST_FACTOR)


def _cases(cases: Cases, before: np.ndarray, after: np.ndarray, spread: np.ndarray) -> Cases:
    """They move as the mean does, and widen by the error of the response."""
    factor = _factor(after, before)
    p90, p50, p10 = (case * factor + np.maximum(after - factor * before, 0) for case in cases)
    error = 1.28 * spread[:, None, None] * np.abs(p50 - cases.p50)
    return Cases(np.maximum(p50 - np.hypot(p50 - p90, error), 0), p50, p50 + np.hypot(p10 - p50, error))
