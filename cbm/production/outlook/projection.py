"""Every well's rates from its origin: the model's, then a decline curve's, and zero for a well that is closed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cbm.production.field import Field
from cbm.production.fitted import Fitted
from cbm.production.forecaster import Plan
from cbm.production.outlook.extension import Extension, extension
from cbm.production.outlook.status import DOWN, ENDED, SHUT_IN, Status, last_records, restarted, statuses
from cbm.production.steadiness import SIGNS

METHODS = ("model", "model after restart", "decline curve", "held level", "closed", "planned shut-in")
MODEL, RESTART, DECLINE, HELD, CLOSED, PLANNED = range(len(METHODS))
DOUBT = 9
"""P90 is zero for this many times as long as a well has been down: that long, over one in ten are down still."""


@dataclass(frozen=True)
class Projection:
    field: Field
    fitted: Fitted
    origins: np.ndarray
    """[well]: steps counted from 0."""
    statuses: list[Status]
    modelled: np.ndarray
    """[well, lead, target], as far as the model goes, which may be past the horizon."""
    signs: np.ndarray
    model_methods: np.ndarray
    """[well, lead] of `modelled`: positions in METHODS."""
    horizon: int

    @cached_property
    def extensions(self) -> list[list[Extension]]:
        """[well][target]."""
        return [
            [
                extension(self.field.until(origin), well, target, self.modelled[well, :, column])
                for column, target in enumerate(self.fitted.targets)
            ]
            for well, origin in enumerate(self.origins)
        ]

    @cached_property
    def rates(self) -> np.ndarray:
        """[well, lead, target]."""
        days = np.arange(1, self._beyond + 1) * self.field.step.days
        if not len(days):
            return self.modelled[:, : self.horizon]
        curves = [[each.curve.rate(days) for each in well] for well in self.extensions]
        return np.concatenate([self.modelled, np.array(curves, np.float32).transpose(0, 2, 1)], axis=1)

    @cached_property
    def methods(self) -> np.ndarray:
        """[well, lead, target]: positions in METHODS."""
        methods = self.model_methods[:, : self.horizon, None].repeat(len(self.fitted.targets), axis=2)
        if not self._beyond:
            return methods
        fitted = np.array([[each.fitted for each in well] for well in self.extensions])
        later = np.where(methods[:, -1] >= CLOSED, methods[:, -1], np.where(fitted, DECLINE, HELD)).astype(np.int8)
        return np.concatenate([methods, later[:, None].repeat(self._beyond, axis=1)], axis=1)

    @cached_property
    def may_stay_down(self) -> np.ndarray:
        """[well, lead, 1]."""
        idle = np.array([status.idle for status in self.statuses])
        return (np.arange(self.horizon) < DOUBT * idle[:, None])[..., None]

    @cached_property
    def width(self) -> np.ndarray:
        """[well, lead, target]: both sides together, which is the scale of the ranges of sums."""
        return self.fitted.ranges.widths(self.rates, self.signs).sum(axis=0) * (self.methods < CLOSED)

    @cached_property
    def ceiling(self) -> np.ndarray:
        """[well, lead, target]. A range widens without end, but a declining well does not outdo its best rate."""
        last_p10 = self.fitted.ranges.bounds(self.modelled, self.signs)[1][:, -1]
        best = np.fmax(np.fmax.reduce(self.field.stack(self.fitted.targets)), last_p10)
        return np.where(self.methods == DECLINE, best[:, None], np.inf)

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        p90, p10 = self.fitted.ranges.bounds(self.rates, self.signs)
        return p90 * ~self.may_stay_down, np.minimum(p10, self.ceiling) * (self.methods < CLOSED)

    def times(self) -> np.ndarray:
        """[well, lead]."""
        times = self.field.times.append(self.field.future_times(self.horizon)).to_numpy()
        return times[self.origins[:, None] + np.arange(1, self.horizon + 1)]

    @property
    def _beyond(self) -> int:
        return max(self.horizon - self.modelled.shape[1], 0)


def origins_of(field: Field) -> np.ndarray:
    """[well]: the field's last step or, where steps are each well's own age, the well's own last."""
    return np.full(len(field.names), len(field) - 1) if field.calendar else np.maximum(last_records(field), 0)


def reach(fitted: Fitted, horizon: int) -> int:
    """How far the model itself forecasts. A simulator goes all the way, so that plans compare like with like."""
    unbounded = fitted.model.takes_plan and fitted.model.horizon is None
    return max(horizon, fitted.horizon) if unbounded else fitted.horizon


def project(field: Field, fitted: Fitted, origins: np.ndarray, horizon: int, plan: Plan | None = None) -> Projection:
    """`plan` covers every well of the field, over `reach` leads."""
    count, leads, targets = len(origins), reach(fitted, horizon), len(fitted.targets)
    modelled = np.zeros((count, leads, targets), np.float32)
    signs = np.zeros((count, targets, len(SIGNS)), np.float32)
    methods = np.zeros((count, leads), np.int8)
    found: dict[int, Status] = {}
    for wells, history in _histories(field, origins):
        own = plan and Plan(plan.bhp[wells], plan.shut_in[wells])
        now = statuses(history)
        modelled[wells], signs[wells], methods[wells] = _from_the_end(history, fitted, now, leads, own)
        found |= dict(zip(wells, now, strict=True))
    return Projection(field, fitted, origins, [found[well] for well in range(count)], modelled, signs, methods, horizon)


def _histories(field: Field, origins: np.ndarray) -> Iterator[tuple[np.ndarray, Field]]:
    for origin, wells in pd.Series(origins).groupby(origins).indices.items():
        history = field.until(origin)
        yield wells, history if len(wells) == len(origins) else history.select(field.wells.index[wells])


def _from_the_end(
    history: Field, fitted: Fitted, now: list[Status], leads: int, plan: Plan | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    names, named = history.wells.index, np.array([status.name for status in now])
    methods = np.full((len(now), leads), MODEL, np.int8)
    methods[np.isin(named, (SHUT_IN, ENDED))] = CLOSED
    if plan:
        reopened = np.logical_or.accumulate(np.isfinite(plan.bhp) & ~plan.shut_in, axis=1)
        methods[reopened & (named == SHUT_IN)[:, None]] = MODEL
        methods[plan.shut_in & (methods == MODEL)] = PLANNED
    rates = np.zeros((len(now), leads, len(fitted.targets)), np.float32)
    signs = np.zeros((len(now), len(fitted.targets), len(SIGNS)), np.float32)

    def forecast(known: Field, wells: np.ndarray) -> None:
        if len(wells):
            own = plan and Plan(plan.bhp[wells], plan.shut_in[wells] | (methods[wells] == CLOSED))
            rates[wells], signs[wells] = fitted.forecast(known, list(names[wells]), leads, own)

    forecast(history, np.flatnonzero((methods == MODEL).any(axis=1)))
    if not plan and (down := {well: status for well, status in enumerate(now) if status.name == DOWN}):
        # A model that has learned how wells come back keeps its own forecast.
        running = restarted(history, down)
        dead = np.array([well for well in down if _left_dead(running, fitted, well, down[well], rates[well])], int)
        forecast(running, dead)
        methods[dead] = RESTART
    return rates * (methods < CLOSED)[..., None], signs, methods


def _left_dead(running: Field, fitted: Fitted, well: int, status: Status, rates: np.ndarray) -> bool:
    if status.stream not in fitted.targets:
        return False
    later = rates[len(rates) // 2 :, fitted.targets.index(status.stream)]
    return bool(later.min() < running.channel(status.stream)[-1, well] / 2)
