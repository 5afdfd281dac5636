"""An engineer's own changes to one well's forecast."""

from dataclasses import dataclass, replace

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecaster import Plan
from cbm.production.forecasting.forecast import Forecast, Part
from cbm.production.forecasting.paths import Cases, cases_of
from cbm.production.forecasting.planned import Planned
from cbm.production.forecasting.rates import Method
from cbm.production.forecasting.status import STOPPED
from cbm.reservoir.decline import Arps


@dataclass(frozen=True)
class Edit:
    """Leads are counted from 0."""

    start: int = 0
    """The first lead of the multiplier and of the curve."""
    multiplier: float = 1.0
    curve: Arps | None = None
    """Of gas, in m³/d. Its day 0 is the beginning of `start`."""
    returns: int | None = None
    """The first lead on which the well runs."""
    first_record: int = 0
    """The step of the field before which the well's records are ignored."""

    @property
    def needs_new_forecast(self) -> bool:
        return self.returns is not None or self.first_record > 0

    def forecast_anew(self, unedited: Forecast, row: int, plan: Plan | None) -> Part:
        """Of that well alone, from a field in which nothing else has changed. `plan` is of all of `unedited`."""
        well, leads = unedited.wells[row], unedited.horizon
        alone = unedited.of_wells([well])
        if self.first_record:
            alone = replace(alone, history=_without_early_records(alone.history, well, self.first_record))
        own = Plan(np.full((1, leads), np.nan), np.zeros((1, leads), bool))
        if plan is not None:
            own = plan.select_wells(np.array([row]), leads)
        if self.returns is not None:
            stopped = unedited.statuses[row].name in STOPPED
            own = Plan(own.bhp, own.shut_in | (np.arange(leads) < self.returns), np.array([stopped]))
        (part,) = Planned(alone, own).parts()
        return part

    def applied(self, part: Part, days: np.ndarray) -> Part:
        """To a part of one well. `days` is [lead]."""
        if self.curve is not None and self.start < len(days):
            part = self._on_curve(part, self.curve, days)
        factor = np.where(np.arange(len(days)) < self.start, 1, self.multiplier).astype(np.float32)[:, None]
        paths = replace(part.paths, shape=part.paths.shape * factor)
        return Part(paths, Cases(*(case * factor for case in part.cases)), part.methods)

    def _on_curve(self, part: Part, curve: Arps, days: np.ndarray) -> Part:
        """The paths lie evenly about the curve, so that it is both their mean and their median, whatever is summed."""
        paths, later = part.paths, np.s_[0, self.start :, 0]
        running = part.methods[later] != Method.PLANNED_SHUT_IN
        rates = running * np.diff(curve.volume(days[self.start :].cumsum()), prepend=0) / days[self.start :]

        gas = paths.monthly[0, :, 0]  # [month, path]
        low, _, high = cases_of(gas)
        ranges = np.divide(high - low, gas.mean(axis=1), out=np.full(len(gas), np.inf), where=gas.any(axis=1))
        half_width = np.minimum(np.maximum.accumulate(ranges) / 1.6, 1)  # 80% of an even spread is 1.6 half widths
        rank = gas[0].argsort(kind="stable").argsort()
        factors = 1 + half_width[:, None] * ((2 * rank + 1) / len(rank) - 1)

        month = paths.months.edges.searchsorted(self.start, side="right") - 1
        first = paths.months.edges[month]
        monthly, shape = paths.monthly.copy(), paths.shape.copy()
        monthly[0, month:, 0], shape[0, first:, 0] = factors[month:], paths.mean[0, first:, 0]
        shape[later] = rates
        cases, methods = np.array(part.cases), part.methods.copy()
        by_lead = paths.months.repeat(np.array(cases_of(factors)))
        cases[:, *later] = rates * by_lead[:, self.start : len(days)]
        methods[later] = np.where(running, Method.OWN_DECLINE, methods[later])
        return Part(replace(paths, monthly=monthly, shape=shape), Cases(*cases), methods)


def _without_early_records(history: Field, well: str, first: int) -> Field:
    values = history.values.copy()
    values[:first, history.wells.index.get_loc(well)] = np.nan
    return replace(history, values=values)
