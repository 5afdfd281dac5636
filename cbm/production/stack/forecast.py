"""A model with all that wraps it, and the forecast that comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cbm.errors import UserError
from cbm.production.field import Field
from cbm.production.forecaster import Forecaster, Plan
from cbm.production.stack.decline import DeclineTail
from cbm.production.stack.operating import WithStatus
from cbm.production.stack.ranges import Ranges
from cbm.production.stack.rates import Method, Rates
from cbm.production.stack.status import StatusRules


@dataclass(frozen=True)
class Stack:
    """Gives point forecasts. Its ranges are calibrated on those."""

    model: Forecaster
    status: StatusRules
    tail: DeclineTail
    horizon: int
    """The trained one."""
    endless: bool
    """Whether the model itself goes on past that."""
    targets: tuple[str, ...]

    def reach(self, horizon: int) -> int:
        """How far the model itself forecasts. It is never asked for less than it was trained for."""
        return max(horizon, self.horizon) if self.endless else self.horizon

    def rates(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> Rates:
        """As far as `horizon` or `reach`, whichever is further. A `plan` covers `reach` leads."""
        if plan is not None and not self.model.takes_plan:
            raise UserError("This model cannot use a plan. Leave out plan, or use a run of model=simulation.")
        reach = self.reach(horizon)
        near = WithStatus(self.model, self.status, self.targets, self.horizon).forecast(history, wells, reach, plan)
        return near if horizon <= reach else self.tail.extend(history, wells, self.targets, near, horizon)


@dataclass(frozen=True)
class Forecast:
    """Of some wells from one origin. Arrays are [well, lead, target]."""

    stack: Stack
    ranges: Ranges
    history: Field
    wells: Sequence[str]
    horizon: int
    plan: Plan | None = None

    @cached_property
    def whole(self) -> Rates:
        return self.stack.rates(self.history, self.wells, self.horizon, self.plan)

    @cached_property
    def rates(self) -> Rates:
        return self.whole.first(self.horizon)

    @cached_property
    def steadiness(self) -> np.ndarray:
        return self.ranges.steadiness(self.history, self.wells, self.stack.targets)

    @cached_property
    def may_stay_down(self) -> np.ndarray:
        idle = np.array([status.idle for status in self.rates.statuses])
        return (np.arange(self.horizon) < self.stack.status.may_stay_down * idle[:, None])[..., None]

    @cached_property
    def width(self) -> np.ndarray:
        """Both sides together, which is the scale of the ranges of sums."""
        return np.where(self.rates.open, self.ranges.widths(self.rates.values, self.steadiness).sum(axis=0), 0)

    @cached_property
    def ceiling(self) -> np.ndarray:
        """A range widens without end, but a declining well does not outdo its best rate."""
        near = self.whole.values[:, : self.stack.horizon]
        last_p10 = self.ranges.bounds(near, self.steadiness)[1][:, -1]
        best = np.fmax.reduce(self.history.stack(self.stack.targets)[:, self.history.positions(self.wells)])
        return np.where(self.rates.methods == Method.DECLINE_CURVE, np.fmax(best, last_p10)[:, None], np.inf)

    @cached_property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """P90 and P10."""
        p90, p10 = self.ranges.bounds(self.rates.values, self.steadiness)
        if self.horizon > self.stack.horizon:
            p10 = np.minimum(p10, self.ceiling)
        return np.where(self.may_stay_down, 0, p90), np.where(self.rates.open, p10, 0)
