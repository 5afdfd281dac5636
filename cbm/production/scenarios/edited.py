"""An engineer's own changes to single wells: a return date, a decline curve, a multiplier, or ignored records."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cbm.production.forecasting.forecast import Forecast, Method
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.quantiles import quantiles_of
from cbm.production.forecasting.status import STOPPED
from cbm.production.forecasting.step import PipelineStep
from cbm.production.forecasting.timeline import Timeline
from cbm.production.scenarios.planned import ShutIns, shut_in
from cbm.production.scenarios.restarts import HistoryChange
from cbm.reservoir.decline import Arps


@dataclass(frozen=True)
class Edit:
    """The changes to one well. Times are in days after the origin.

    Attributes:
        start: When the multiplier and the curve begin.
        multiplier: On gas, and on water if `scales_water`.
        curve: The gas rate in m³/d. Its day 0 is `start`.
        returns: When the well runs again. Until then it is shut in.
        kept_steps: If given, only the well's records of so many last steps are used.
        scales_water: False once the records of water show the multiplier's effect.
    """

    start: float = 0.0
    multiplier: float = 1.0
    curve: Arps | None = None
    returns: float | None = None
    kept_steps: int | None = None
    scales_water: bool = True

    @property
    def changes_history(self) -> bool:
        return self.returns is not None or self.kept_steps is not None

    def history_change(self, well: str, status: str) -> HistoryChange:
        return HistoryChange((well,), self.returns is not None and status in STOPPED, self.kept_steps)


@dataclass(frozen=True)
class ReturnDates(PipelineStep):
    """Keeps each well shut in until the return date of its edit. `edits` is by the well's name."""

    name = "return date"

    edits: Mapping[str, Edit]

    def __call__(self, forecast: Forecast, origin: Origin) -> Forecast:
        downtime = np.zeros(forecast.methods.shape[:2], np.float32)
        for row, well in enumerate(forecast.wells):
            if returns := self.edits.get(well, Edit()).returns:
                downtime[row] = 1 - forecast.timeline.share_after(returns)
        return shut_in(forecast, downtime)


@dataclass(frozen=True)
class OwnForecasts(PipelineStep):
    """Puts each edited well on its own curve, and then applies its multiplier.

    Attributes:
        edits: By the well's name.
        shut_ins: Those of a plan, which stop a curve too.
    """

    name = "edit"

    edits: Mapping[str, Edit]
    shut_ins: ShutIns | None = None

    def __call__(self, forecast: Forecast, origin: Origin) -> Forecast:
        if not (rows := np.flatnonzero([well in self.edits for well in forecast.wells])).size:
            return forecast
        paths, methods, timeline = forecast.paths[rows], forecast.methods[rows], forecast.timeline
        for index, well in enumerate(forecast.wells[rows]):
            edit = self.edits[well]
            # Of the time that the well runs in each period, the share that lies after the edit's start.
            started, returned = timeline.share_after(edit.start), timeline.share_after(edit.returns or 0)
            share = np.divide(started, returned, out=np.zeros_like(started), where=returned > 0)
            factors = (1 + share * (edit.multiplier - 1))[:, None]
            if edit.scales_water:
                paths[index, :, 1:] *= factors[:, None]
            if edit.curve is None:
                paths[index, :, 0] *= factors
                continue
            uptime = (
                np.ones(len(timeline)) if self.shut_ins is None else 1 - self.shut_ins.downtime([well], timeline)[0]
            )
            gas = paths[index, :, 0]
            on_curve = _on_curve(gas, edit, timeline) * (edit.multiplier * uptime)[:, None]
            paths[index, :, 0] = gas * (1 - share)[:, None] + on_curve
            methods[index, (uptime > 0) & (started > 0), 0] = Method.OWN_DECLINE
        return forecast.with_wells(rows, paths, methods)


def _on_curve(gas: np.ndarray, edit: Edit, timeline: Timeline) -> np.ndarray:
    """Return paths of the edit's curve from its start on, [period, path]. `gas` are the model's paths.

    The paths lie evenly about the curve, as widely as the model's did. So the curve is both their mean and their
    median, however they are summed.
    """
    assert edit.curve is not None
    rates = np.diff(edit.curve.volume(np.maximum(timeline.day_edges - edit.start, 0))) / timeline.days
    rates = np.maximum(rates, 0)  # a spent curve's volumes differ only by rounding
    low, _, high = quantiles_of(gas)
    started = timeline.share_after(edit.start) > 0
    widths = np.divide(high - low, gas.mean(axis=1), out=np.where(started, np.inf, 0), where=gas.any(axis=1))
    half_width = np.minimum(np.maximum.accumulate(widths) / 1.6, 1)  # 80% of an even spread is 1.6 half widths
    rank = gas[gas.any(axis=1).argmax()].argsort(kind="stable").argsort()
    return rates[:, None] * (1 + half_width[:, None] * ((2 * rank + 1) / len(rank) - 1))
