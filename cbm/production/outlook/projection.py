"""Every well's forecast from its own origin."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cbm.production.field import Field
from cbm.production.fitted import Forecasting
from cbm.production.forecaster import Plan
from cbm.production.reading.steps import days_in_step, step_numbers
from cbm.production.stack.forecast import Forecast, Part
from cbm.production.stack.planned import Planned
from cbm.production.stack.status import Status, last_records
from cbm.production.step import Step


@dataclass(frozen=True)
class Projection:
    field: Field
    forecaster: Forecasting
    origins: np.ndarray
    """[well]: steps counted from 0. A well with a negative one is left out."""
    horizon: int
    plan: Plan | None = None
    """For every well of the field."""

    @property
    def targets(self) -> tuple[str, ...]:
        return self.forecaster.stack.targets

    @cached_property
    def forecasts(self) -> list[tuple[np.ndarray, Forecast]]:
        """For each origin, the positions of its wells and their forecast with no plan."""
        groups = pd.Series(self.origins).groupby(self.origins).indices
        return [
            (wells, self.forecaster(self.field.until(origin), list(self.field.wells.index[wells]), self.horizon))
            for origin, wells in groups.items()
            if origin >= 0
        ]

    @cached_property
    def statuses(self) -> list[Status]:
        found = {
            well: status for wells, each in self.forecasts for well, status in zip(wells, each.statuses, strict=True)
        }
        return [found[well] for well in sorted(found)]

    def parts(self) -> Iterator[Part]:
        """Their rows are positions in the field."""
        for wells, forecast in self.forecasts:
            source = forecast if self.plan is None else Planned.of(forecast, self.plan.of(wells, self.horizon))
            for part in source.parts():
                yield part._replace(paths=replace(part.paths, rows=wells[part.paths.rows]))

    @cached_property
    def times(self) -> np.ndarray:
        """[well, lead]"""
        times = self.field.times.append(self.field.future_times(self.horizon)).to_numpy()
        if not np.ptp(self.origins):
            return np.broadcast_to(times[self.origins[0] + 1 :][: self.horizon], (len(self.origins), self.horizon))
        return times[self.origins[:, None] + np.arange(1, self.horizon + 1)]

    @cached_property
    def days(self) -> np.ndarray:
        """[lead, 1]: the length of each step."""
        return days_of(self.times[self.origins.argmax()], self.field.step)[:, None]


def origins_of(field: Field) -> np.ndarray:
    """[well]: the field's last step or, where steps are each well's own age, the well's own last."""
    return np.full(len(field.names), len(field) - 1) if field.calendar else np.maximum(last_records(field), 0)


def days_of(times: np.ndarray, step: Step) -> np.ndarray:
    """The length of each step."""
    return np.broadcast_to(days_in_step(step_numbers(times, step), step, times.dtype.kind == "M"), times.shape)
