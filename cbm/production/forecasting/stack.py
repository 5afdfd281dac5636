"""A model with what wraps it, and its near leads: those that the model itself forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecaster import Forecaster, checked_forecast
from cbm.production.forecasting.decline import along_declines
from cbm.production.forecasting.rates import Method, Rates
from cbm.production.forecasting.status import DOWN, ENDED, SHUT_IN, Status, StatusRules, restarted
from cbm.production.forecasting.tail import Tail
from cbm.production.graph import WellGraph
from cbm.production.scenarios.drilling.neighbours import Neighbours
from cbm.production.scenarios.plans.response import Plans, Response

if TYPE_CHECKING:
    from cbm.life import LifeModel


@dataclass(frozen=True)
class Stack:
    model: Forecaster | None
    """None where the life model forecasts alone."""
    life: "LifeModel"
    status: StatusRules
    tail: Tail
    horizon: int
    """How far the model forecasts: the trained horizon, unless it hands over before that."""
    endless: bool
    """Whether the model itself goes on past that."""
    min_history: int
    """Steps that a well needs before the model forecasts it."""
    targets: tuple[str, ...]
    trained_horizon: int | None = None
    """Where it is longer than `horizon`."""
    plans: Plans = Plans()
    response: Response = Response()
    neighbours: Neighbours = Neighbours()

    @property
    def graph(self) -> WellGraph:
        """The model's own if it goes by distance, or else the nearest wells."""
        graph = getattr(self.model, "graph", None)
        return graph if isinstance(graph, WellGraph) else WellGraph(attributes=())

    def left_to_life(self, history: Field, positions: np.ndarray, statuses: Sequence[Status]) -> np.ndarray:
        """[well, target]: what the life model forecasts from the first lead on."""
        left = np.full((len(positions), len(self.targets)), self.model is None)
        left[self._long_shut_in(history, positions, statuses)] = True
        if self.tail.follows == "life" and not self.endless:
            left[len(history) - history.start[positions] < self.min_history] = True
            left[:, 0] |= ~np.any(history.channel("gas")[:, positions] > 0, axis=0)
        left[[status.name == ENDED for status in statuses]] = False
        return left

    def near(self, history: Field, wells: Sequence[str], statuses: list[Status], leads: int) -> Rates:
        """As far as the model goes, or its decline curves, towards `leads`. `statuses` are of all of `history`."""
        reach = max(leads, self.horizon) if self.endless else self.horizon
        rates = np.zeros((len(wells), reach, len(self.targets)), np.float32)
        methods = np.full(rates.shape, Method.MODEL, np.int8)
        positions = history.positions(wells)
        own = [statuses[position] for position in positions]
        closed = self._long_shut_in(history, positions, own)
        running = [row for row, status in enumerate(own) if status.name != ENDED and not closed[row]]
        if self.model is None or not running:
            return Rates(rates, methods)
        rates[running] = checked_forecast(self.model, history, [wells[row] for row in running], reach, self.targets)

        if down := [row for row, status in enumerate(own) if status.name == DOWN and status.stream in self.targets]:
            as_if_running = restarted(history, statuses, [status.name == DOWN for status in statuses])
            # A model that has learned how wells come back keeps its own forecast.
            if dead := [row for row in down if self._left_dead(as_if_running, wells[row], own[row], rates[row])]:
                again = checked_forecast(self.model, as_if_running, [wells[row] for row in dead], reach, self.targets)
                for row, returned in zip(dead, again, strict=True):
                    back = min(round(self.status.stays_down * own[row].idle), reach)
                    rates[row, back:], methods[row, back:] = returned[back:], Method.MODEL_AFTER_RESTART
        near = Rates(rates, methods)
        if self.tail.follows == "decline" and leads > reach:
            return along_declines(history, wells, self.targets, near, leads, self.tail.terminal_decline)
        return near

    def _long_shut_in(self, history: Field, positions: np.ndarray, statuses: Sequence[Status]) -> np.ndarray:
        """[well]. A model that has learned from a field's records knows best how wells return from short stops."""
        shut_in = np.array([status.name == SHUT_IN for status in statuses])
        if self.model is None or self.model.horizon is None:
            return shut_in
        lately = history.channel("gas")[-self.status.learned_until[history.step] :, positions]
        return shut_in & ~np.any(lately > 0, axis=0)

    def _left_dead(self, as_if_running: Field, well: str, status: Status, rates: np.ndarray) -> bool:
        """Whether the model has the well under half its rate anywhere in the later half of its horizon."""
        later = rates[self.horizon // 2 : self.horizon, self.targets.index(status.stream)]
        usual = as_if_running.channel(status.stream)[-1, as_if_running.wells.index.get_loc(well)]
        return bool(later.min() < usual / 2)
