"""Forecasts some wells again from a changed history: as if they had not stopped, or without their early records."""

from dataclasses import dataclass, field, replace

import numpy as np

from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.pipeline import Pipeline
from cbm.production.forecasting.status import as_if_running
from cbm.production.forecasting.step import PipelineStep


@dataclass(frozen=True)
class HistoryChange:
    """A change to the records of a group of wells.

    Attributes:
        wells: Their names.
        restart: Whether they are taken to have run on, at their rates before they stopped.
        kept_steps: If given, only their records of so many last steps are used.
    """

    wells: tuple[str, ...]
    restart: bool = False
    kept_steps: int | None = None


@dataclass(frozen=True)
class Reforecast(PipelineStep):
    """Replaces the forecast of each group of wells. No other well sees the change, so no other forecast moves."""

    name = "restart or ignored records"

    pipeline: Pipeline
    changes: list[HistoryChange]
    _last: dict[tuple[HistoryChange, int], Origin] = field(default_factory=dict, init=False, repr=False)

    def __call__(self, forecast: Forecast, origin: Origin) -> Forecast:
        for change in self.changes:
            if (rows := np.flatnonzero(np.isin(forecast.wells, change.wells))).size:
                changed = self._origin(change, origin, forecast.timeline.horizon)
                changed = changed.select_wells(np.flatnonzero(np.isin(changed.wells, forecast.wells)))
                ((_, again),) = self.pipeline.base_forecast(changed, forecast.timeline)
                forecast = forecast.with_wells(rows, again.paths, again.methods)
        return forecast

    def _origin(self, change: HistoryChange, origin: Origin, horizon: int) -> Origin:
        """The last one is kept, since a plan's group may span many chunks."""
        if (key := (change, len(origin.history))) not in self._last:
            history = origin.history
            chosen = history.wells.index.isin(change.wells)
            if change.kept_steps:
                values = history.values.copy()
                values[: -change.kept_steps, chosen] = np.nan
                history = replace(history, values=values)
            if change.restart:
                history = as_if_running(history, self.pipeline.settings.status.of(history), chosen)
            self._last.clear()
            changed = self.pipeline.origin(history, list(history.wells.index[chosen]), horizon)
            self._last[key] = replace(changed, rhythm=origin.rhythm)
        return self._last[key]
