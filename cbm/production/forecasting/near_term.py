"""The near term: the trained model's forecast, for the leads that it was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecaster import Forecaster, checked_forecast
from cbm.production.forecasting.decline_curves import extend_by_decline
from cbm.production.forecasting.forecast import Forecast, Method
from cbm.production.forecasting.long_term import sample_forecast
from cbm.production.forecasting.origin import ModelForecast, Origin
from cbm.production.forecasting.rhythm import Rhythm
from cbm.production.forecasting.settings import PipelineSettings
from cbm.production.forecasting.status import DOWN, ENDED, SHUT_IN, Status, as_if_running
from cbm.production.forecasting.timeline import Timeline
from cbm.production.forecasting.volatility import volatility


@dataclass(frozen=True)
class NearTerm:
    """A trained model, with the rules for the wells that it cannot forecast.

    Those wells get the pre-trained life model, which needs no fitting. So a forecast that ends within the near term
    costs no more than the model itself.

    Attributes:
        model: The trained model. With none, the long term starts at the first lead.
        leads: How many steps the near term has.
        targets: What is forecast, gas first.
        min_history: The steps of records that a well needs before the model is used for it.
        settings: Those of the pipeline.
        memo: If given, keeps the model's forecasts by the length of the history. Validation asks for each twice,
            for the same wells and horizon.
    """

    model: Forecaster | None
    leads: int
    targets: tuple[str, ...]
    min_history: int
    settings: PipelineSettings
    memo: dict[int, ModelForecast] | None = field(default=None, repr=False)

    def run_model(self, history: Field, rhythm: Rhythm, wells: Sequence[str], horizon: int) -> ModelForecast:
        """Return the model's forecast of `wells` from the end of `history`, out of which `rhythm` was divided.

        It covers the near term. An endless model, or `tail.follows=decline`, takes it on to `horizon`.
        """
        if self.memo is None:
            return self._run_model(history, rhythm, wells, horizon)
        if len(history) not in self.memo:
            self.memo[len(history)] = self._run_model(history, rhythm, wells, horizon)
        return self.memo[len(history)]

    def forecast(self, origin: Origin, timeline: Timeline) -> Forecast:
        """Return the near term of a timeline. Where the model is used, all paths are equal until calibration."""
        timeline, model, tail = timeline.first_steps(self.leads), origin.model, self.settings.tail
        paths = model.rates[:, : len(timeline), :, None].repeat(tail.paths, axis=-1)
        methods = model.methods[:, : len(timeline)].copy()
        if (rows := np.flatnonzero(~model.by_model.all(axis=1))).size:
            prior = sample_forecast(tail.life_method(), origin.select_wells(rows), timeline, tail.paths)
            by_model = model.by_model[rows, None]
            paths[rows] = np.where(by_model[..., None], paths[rows], prior.paths)
            methods[rows] = np.where(by_model, methods[rows], prior.methods)
        return Forecast(origin.wells, timeline, origin.targets, paths, methods)

    def _run_model(self, history: Field, rhythm: Rhythm, wells: Sequence[str], horizon: int) -> ModelForecast:
        every_status, positions = self.settings.status.of(history), history.positions(wells)
        statuses = [every_status[position] for position in positions]
        leads = max(horizon, self.leads) if self.model and self.model.endless else self.leads
        rates = np.zeros((len(wells), leads, len(self.targets)), np.float32)
        methods = np.full(rates.shape, Method.MODEL, np.int8)
        by_model = self._can_forecast(history, positions, statuses)
        measures = volatility(history, positions, self.targets, self.settings.ranges.spans[history.step])
        factors = rhythm.factors(positions, history.future_times(self.leads).to_numpy(), history.step)
        if self.model is None or not (rows := np.flatnonzero(by_model.any(axis=1))).size:
            return ModelForecast(statuses, rates, methods, by_model, measures, factors)

        names = np.array(wells, object)
        rates[rows] = checked_forecast(self.model, history, list(names[rows]), leads, self.targets)
        down = [row for row in rows if statuses[row].name == DOWN and statuses[row].stream in self.targets]
        if down:
            running = as_if_running(history, every_status, [status.name == DOWN for status in every_status])
            # A model that has learned how wells come back keeps its own forecast.
            stuck = [row for row in down if self._stays_down(running, positions[row], statuses[row], rates[row])]
            if stuck:
                again = checked_forecast(self.model, running, list(names[stuck]), leads, self.targets)
                for row, restarted in zip(stuck, again, strict=True):
                    back = round(self.settings.status.stays_down * statuses[row].idle)
                    rates[row, back:], methods[row, back:] = restarted[back:], Method.MODEL_AFTER_RESTART

        tail = self.settings.tail
        if tail.follows == "decline" and horizon > leads:
            curves = extend_by_decline(history, positions, self.targets, rates, methods, horizon, tail.terminal_decline)
            rates, methods = curves
        return ModelForecast(statuses, rates, methods, by_model, measures, factors)

    def _can_forecast(self, history: Field, positions: np.ndarray, statuses: list[Status]) -> np.ndarray:
        """[well, target]: where the model is used."""
        usable = np.full((len(positions), len(self.targets)), self.model is not None)
        if self.model is None:
            return usable
        usable[[status.name in (SHUT_IN, ENDED) for status in statuses]] = False
        if self.settings.tail.follows == "life" and not self.model.endless:
            usable[len(history) - history.start[positions] < self.min_history] = False
            usable[:, 0] &= (history.channel("gas")[:, positions] > 0).any(axis=0)
        return usable

    def _stays_down(self, running: Field, position: int, status: Status, rates: np.ndarray) -> bool:
        """Whether the model has a down well under half its usual rate anywhere in the later half of the near term."""
        later = rates[self.leads // 2 : self.leads, self.targets.index(status.stream)]
        return bool(later.min() < running.channel(status.stream)[-1, position] / 2)
