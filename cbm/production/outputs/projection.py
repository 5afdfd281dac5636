"""Every well's forecast from its own origin."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cbm.production.data.field import Field
from cbm.production.data.step import Step, days_in_step, step_numbers
from cbm.production.fitted import Forecasting
from cbm.production.forecaster import Plan
from cbm.production.forecasting.edited import Edit
from cbm.production.forecasting.forecast import Forecast, Part
from cbm.production.forecasting.months import Months
from cbm.production.forecasting.planned import Answer, Planned
from cbm.production.forecasting.status import Status, last_records
from cbm.production.forecasting.undrilled import UNDRILLED, Undrilled, less


@dataclass(frozen=True)
class Projection:
    field: Field
    forecaster: Forecasting
    origins: np.ndarray
    """[well]: steps counted from 0. A well with a negative one is left out."""
    horizon: int
    plan: Plan | None = None
    """For every well of the field."""
    starts: pd.Series | None = None
    """By name, of the field's wells that are still to be drilled: the first lead on line, counted from 0."""
    edits: Mapping[int, Edit] = dataclasses.field(default_factory=dict)
    """By the well's position in the field."""

    @property
    def targets(self) -> tuple[str, ...]:
        return self.forecaster.stack.targets

    @cached_property
    def is_new(self) -> np.ndarray:
        """[well]"""
        return self.field.wells.index.isin([] if self.starts is None else self.starts.index)

    @cached_property
    def drilled(self) -> Field:
        """All that a forecast may read: a well that is only planned must not move the others' inputs."""
        return self.field.select(self.field.wells.index[~self.is_new]) if self.is_new.any() else self.field

    @cached_property
    def undrilled(self) -> Undrilled | None:
        if self.starts is None:
            return None
        stack, area = self.forecaster.stack_at(self.drilled), self.forecaster.drainage_area
        return Undrilled(stack, self.field, self.drilled, self.starts, self.horizon, area)

    @cached_property
    def forecasts(self) -> list[tuple[np.ndarray, Forecast]]:
        """For each origin, the positions of its drilled wells and their forecast with no plan."""
        groups = pd.Series(self.origins).groupby(np.where(self.is_new, -1, self.origins)).indices
        return [
            (wells, self.forecaster(self.drilled.until(origin), list(self.field.wells.index[wells]), self.horizon))
            for origin, wells in groups.items()
            if origin >= 0
        ]

    @cached_property
    def statuses(self) -> list[Status]:
        found = dict.fromkeys(np.flatnonzero(self.is_new), Status(UNDRILLED))
        for wells, forecast in self.forecasts:
            found |= dict(zip(wells, forecast.statuses, strict=True))
        return [found[well] for well in sorted(found)]

    @cached_property
    def status_names(self) -> np.ndarray:
        """[well]"""
        return np.array([status.name for status in self.statuses], object)

    def parts(self) -> Iterator[Part]:
        """Their rows are positions in the field."""
        return (answer.part for answer in self.answers())

    def answers(self) -> Iterator[Answer]:
        """The new wells come first, since what they take is missing from the others."""
        lost = np.zeros((len(self.field.names), len(Months.covering(self.field.step, self.horizon))), np.float32)
        if self.undrilled:
            for part in self.undrilled.parts():
                lost += self.undrilled.takings(part.paths)
                yield Answer.unplanned(self._edited(part))
        for wells, forecast in self.forecasts:
            # Its last row holds, so fifty years of reserves need no copy of that length.
            plan = self.plan and self.plan.select_wells(wells, self.plan.bhp.shape[1])
            answers = Planned(forecast, plan).answers() if plan else map(Answer.unplanned, forecast.parts())
            for part, basis in answers:
                rows = wells[part.paths.rows]
                anew = [at for at, well in enumerate(rows) if self.edits.get(well, Edit()).needs_new_forecast]
                if anew:
                    again = [self.edits[rows[at]].forecast_anew(forecast, part.paths.rows[at], plan) for at in anew]
                    part = part.replaced(np.array(anew), again)
                part = less(part._replace(paths=replace(part.paths, rows=rows)), lost[rows])
                yield Answer(self._edited(part), basis)

    def _edited(self, part: Part) -> Part:
        rows = part.paths.rows
        if not (edited := np.flatnonzero(np.isin(rows, list(self.edits)))).size:
            return part
        each = [self.edits[rows[at]].applied(part.of(np.array([at])), self.days[:, 0]) for at in edited]
        return part.replaced(edited, each)

    @cached_property
    def times(self) -> np.ndarray:
        """[well, lead]"""
        if not np.ptp(self.origins):
            return np.broadcast_to(self._times_after(self.origins[0]), (len(self.origins), self.horizon))
        return self._times_after(self.origins)

    @cached_property
    def days(self) -> np.ndarray:
        """[lead, 1]: the length of each step."""
        return days_of(self._times_after(self.origins.max()), self.field.step)[:, None]

    def _times_after(self, origins: np.ndarray) -> np.ndarray:
        """[..., lead]"""
        times = self.field.times.append(self.field.future_times(self.horizon)).to_numpy()
        return times[np.add.outer(origins, np.arange(1, self.horizon + 1))]


def origins_of(field: Field) -> np.ndarray:
    """[well]: the field's last step or, where steps are each well's own age, the well's own last."""
    return np.full(len(field.names), len(field) - 1) if field.calendar else np.maximum(last_records(field), 0)


def days_of(times: np.ndarray, step: Step) -> np.ndarray:
    """The length of each step."""
    return np.broadcast_to(days_in_step(step_numbers(times, step), step, times.dtype.kind == "M"), times.shape)
