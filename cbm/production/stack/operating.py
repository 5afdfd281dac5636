"""A model's forecast, held to each well's status and to a plan's shut-ins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cbm.production.field import Field
from cbm.production.forecaster import Forecaster, Plan, checked_forecast
from cbm.production.stack.rates import Method, Rates
from cbm.production.stack.status import DOWN, ENDED, SHUT_IN, Status, StatusRules, restarted


@dataclass(frozen=True)
class WithStatus:
    model: Forecaster
    rules: StatusRules
    targets: tuple[str, ...]
    trained_horizon: int

    def forecast(self, history: Field, wells: Sequence[str], leads: int, plan: Plan | None = None) -> Rates:
        every_status = self.rules.of(history)
        statuses = [every_status[position] for position in history.positions(wells)]
        methods = _methods(statuses, leads, plan)
        rates = np.zeros((len(wells), leads, len(self.targets)), np.float32)

        def by_model(known: Field, rows: np.ndarray) -> np.ndarray:
            own = plan and Plan(plan.bhp[rows], plan.shut_in[rows] | (methods[rows] == Method.CLOSED))
            return checked_forecast(self.model, known, [wells[row] for row in rows], leads, self.targets, own)

        if len(running := np.flatnonzero((methods == Method.MODEL).any(axis=1))):
            rates[running] = by_model(history, running)
        down = [row for row, status in enumerate(statuses) if status.name == DOWN and status.stream in self.targets]
        if down and not plan:
            as_if_running = restarted(history, every_status)
            # A model that has learned how wells come back keeps its own forecast.
            dead = [row for row in down if self._left_dead(as_if_running, wells[row], statuses[row], rates[row])]
            for row, again in zip(dead, by_model(as_if_running, np.array(dead)) if dead else (), strict=True):
                back = min(round(self.rules.stays_down * statuses[row].idle), leads - 1)
                rates[row, back:], methods[row, back:] = again[back:], Method.MODEL_AFTER_RESTART
        rates[(methods == Method.CLOSED) | (methods == Method.PLANNED_SHUT_IN)] = 0
        return Rates(rates, methods[..., None].repeat(len(self.targets), axis=2), statuses)

    def _left_dead(self, as_if_running: Field, well: str, status: Status, rates: np.ndarray) -> bool:
        """Whether the model has the well under half its rate anywhere in the later half of its horizon."""
        later = rates[self.trained_horizon // 2 : self.trained_horizon, self.targets.index(status.stream)]
        usual = as_if_running.channel(status.stream)[-1, as_if_running.wells.index.get_loc(well)]
        return bool(later.min() < usual / 2)


def _methods(statuses: list[Status], leads: int, plan: Plan | None) -> np.ndarray:
    """[well, lead]"""
    names = np.array([status.name for status in statuses])
    methods = np.full((len(statuses), leads), Method.MODEL, np.int8)
    methods[np.isin(names, (SHUT_IN, ENDED))] = Method.CLOSED
    if plan:
        reopened = np.logical_or.accumulate(np.isfinite(plan.bhp) & ~plan.shut_in, axis=1)
        methods[reopened & (names == SHUT_IN)[:, None]] = Method.MODEL
        methods[plan.shut_in & (methods == Method.MODEL)] = Method.PLANNED_SHUT_IN
    return methods
