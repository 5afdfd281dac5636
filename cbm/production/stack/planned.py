"""A forecast under a plan: shut-ins and return dates for any model, and pressures for one that takes them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from cbm.production.field import Field
from cbm.production.forecaster import Plan, checked_forecast
from cbm.production.stack.forecast import Forecast, Part
from cbm.production.stack.paths import Cases
from cbm.production.stack.rates import Method
from cbm.production.stack.status import restarted

MOST_FACTOR = 3.0  # on a path; what a plan brings beyond that is added to every path alike


@dataclass(frozen=True)
class Planned:
    history: Field
    unplanned: Forecast
    """With the wells that the plan restarts shown as if they had run on."""
    plan: Plan

    @classmethod
    def of(cls, forecast: Forecast, plan: Plan) -> "Planned":
        history = forecast.history
        if plan.restarts is None or not plan.restarts.any():
            return cls(history, forecast, plan)
        which = np.zeros(len(history.names), bool)
        which[history.positions(forecast.wells)] = plan.restarts
        running = restarted(history, forecast.stack.status.of(history), which)
        return cls(history, replace(forecast, history=running), plan)

    def parts(self) -> Iterator[Part]:
        for paths, cases, methods in self.unplanned.parts():
            plan = self.plan.of(paths.rows, self.unplanned.horizon)
            shut = np.broadcast_to(plan.shut_in[..., None], cases.p50.shape)
            rates = np.where(shut, 0, self._respond(paths.rows, cases.p50, plan))
            factor = np.where(cases.p50 > 0, np.minimum(rates / np.maximum(cases.p50, 1e-9), MOST_FACTOR), ~shut)
            added = np.maximum(rates - factor * cases.p50, 0)
            yield Part(
                replace(paths, shape=paths.shape * factor, added=added),
                Cases(*(case * factor + added for case in cases)),
                np.where(shut & (methods != Method.CLOSED), Method.PLANNED_SHUT_IN, methods),
            )

    def _respond(self, rows: np.ndarray, unplanned: np.ndarray, plan: Plan) -> np.ndarray:
        """[well, lead, target]: the median under the plan."""
        stack, rates = self.unplanned.stack, unplanned.copy()
        changed = (np.isfinite(plan.bhp) | plan.shut_in).any(axis=1) & ~self.unplanned.left_to_life[rows, 0]
        if stack.model and stack.model.takes_plan and changed.any():
            wells, leads = [self.unplanned.wells[row] for row in rows[changed]], unplanned.shape[1]
            own = plan.of(np.flatnonzero(changed), leads)
            rates[changed] = checked_forecast(stack.model, self.history, wells, leads, stack.targets, own)
        return rates
