"""`Projection`: the forecast of a whole field, with its plan, new wells and edits."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.data.field import Field
from cbm.production.forecaster import Plan
from cbm.production.forecasting.abandonment import LIVES, Abandonment
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.pipeline import Pipeline, apply
from cbm.production.forecasting.status import UNDRILLED, last_records
from cbm.production.forecasting.step import PipelineStep
from cbm.production.forecasting.timeline import MAX_YEARS, Timeline
from cbm.production.scenarios.economics import EconomicLimit, Economics, require_costs
from cbm.production.scenarios.edited import Edit, OwnForecasts, ReturnDates
from cbm.production.scenarios.new_wells import LostToNewWells, NewWells
from cbm.production.scenarios.planned import ShutIns, plan_steps
from cbm.production.scenarios.plans.response import PlanSettings, Response
from cbm.production.scenarios.restarts import Reforecast


@dataclass(frozen=True)
class Projection:
    """What is to be forecast. `forecasts` runs the pipeline for it.

    Attributes:
        drilled: The field's records. A well that is only planned is not in it, and so moves no other well's inputs.
        pipeline: The fitted pipeline.
        origins: [drilled well], the step that each well is forecast from. A well with a negative one is left out.
        horizon: In steps.
        plan: For every drilled well, from its own origin.
        response: How the field's wells respond to a planned pressure.
        plan_settings: The keys under `plans`.
        new_wells: The wells still to be drilled.
        edits: By the well's name.
        by_month: Whether daily steps past the near term are merged into months. It is for `whole_life` to set.
        abandonment: The gas rate at which each path ends, in m³/d. With none, no rate is too low.
        economics: Priced by the m³. With them, each path ends at its economic limit.
    """

    drilled: Field
    pipeline: Pipeline
    origins: np.ndarray
    horizon: int
    plan: Plan | None = None
    response: Response = Response()
    plan_settings: PlanSettings = PlanSettings()
    new_wells: NewWells | None = None
    edits: Mapping[str, Edit] = dataclasses.field(default_factory=dict)
    by_month: bool = False
    abandonment: float | None = None
    economics: Economics | None = None

    def __post_init__(self) -> None:
        if self.economics:
            require_costs(self.field)

    def forecasts(self) -> Iterator[tuple[np.ndarray, Forecast]]:
        """Yield the forecast of a few wells at a time, with their positions in `field`.

        The new wells come first, since the gas that they take is missing from the others.
        """
        shut_ins = ShutIns(self.plan, self.drilled.wells.index) if self.plan else None
        edits: list[PipelineStep] = [OwnForecasts(self.edits, shut_ins)] if self.edits else []
        edits += self._last_step()
        scenarios = self._scenarios()
        if self.new_wells:
            lost = np.zeros((len(self.drilled.names), len(self.timeline)))
            for origin, forecast in self.new_wells.forecast(self.pipeline, self.timeline):
                forecast = apply(edits, forecast, origin)
                lost += self.new_wells.gas_taken(forecast)
                yield self.field.positions(list(forecast.wells)), forecast
            scenarios.append(LostToNewWells(lost, self.drilled.wells.index))
        for origin in self.well_origins:
            for forecast in self.pipeline.forecast(origin, self._timeline_after(origin.history), scenarios, edits):
                yield self.field.positions(list(forecast.wells)), forecast

    def whole_life(self) -> Self:
        """Return the same projection over 50 years, by month."""
        return dataclasses.replace(self, horizon=math.ceil(MAX_YEARS * self.drilled.step.per_year), by_month=True)

    def for_reserves(self, paths: int) -> Self:
        """Return `whole_life` with this many paths, and with no water unless the economic limit needs it."""
        pipeline = self.pipeline.with_paths(paths) if self.economics else self.pipeline.gas_only(paths)
        return dataclasses.replace(self.whole_life(), pipeline=pipeline)

    @cached_property
    def ending(self) -> Abandonment | None:
        """The step that ends the paths of a 50-year forecast, if economics or an abandonment rate are stated."""
        if self.economics is None:
            return None if self.abandonment is None else Abandonment(self.abandonment)
        self.economics.require_water(self.field.wells, self.targets)
        return EconomicLimit(self.abandonment or 0.0, self.economics, self.field.wells)

    def npv(self) -> np.ndarray:
        """Return the NPV of each path over its whole life, [well of `field`, path]. A new well's includes drilling."""
        assert self.economics is not None
        npv = self._lives_and_npv[1].copy()
        if new := self.new_wells:
            start_days = Timeline.after(self.drilled, int(new.starts.max()) + 1).day_edges[new.starts]
            npv[self.field.positions(list(new.starts.index))] -= self.economics.drilling(new.wells, start_days)[:, None]
        return npv

    def still_running(self, days: np.ndarray) -> pd.DataFrame:
        """Return the share of each well's paths that `ending` leaves running after so many `days`, [well, day]."""
        lives = self._lives_and_npv[0] * self.drilled.step.days
        return pd.DataFrame(np.column_stack([(lives > day).mean(axis=1) for day in days]), self.field.names)

    @cached_property
    def _lives_and_npv(self) -> tuple[np.ndarray, np.ndarray]:
        """The steps that each path runs, and its NPV before drilling, each [well of `field`, path]."""
        shape = (len(self.field.names), self.pipeline.settings.tail.paths)
        lives, npv = np.zeros(shape, np.int16), np.zeros(shape)
        for rows, forecast in self.whole_life().forecasts():
            lives[rows] = forecast.details[LIVES]
            if isinstance(self.ending, EconomicLimit):
                npv[rows] = self.ending.npv(forecast)
        return lives, npv

    def _last_step(self) -> list[Abandonment]:
        """The paths' endings are always found on the timeline of `whole_life`, so that no horizon changes them."""
        if self.ending is None:
            return []
        lives = None if self.by_month else pd.DataFrame(self._lives_and_npv[0], self.field.names)
        return [dataclasses.replace(self.ending, lives=lives)]

    def _scenarios(self) -> list[PipelineStep]:
        steps: list[PipelineStep] = []
        if self.plan:
            steps += plan_steps(self.plan, self.drilled.wells.index, self.pipeline, self.response, self.plan_settings)
        statuses = dict(zip(self.field.names, self.status_names, strict=True))
        changes = [
            edit.history_change(well, statuses[well]) for well, edit in self.edits.items() if edit.changes_history
        ]
        if changes:  # after a plan's restarts, and before its shut-ins
            steps[1:1] = [Reforecast(self.pipeline, changes), ReturnDates(self.edits)]
        return steps

    @property
    def field(self) -> Field:
        """The drilled and the new wells. The tables of a prediction have a row for each."""
        return self.new_wells.field if self.new_wells else self.drilled

    @property
    def targets(self) -> tuple[str, ...]:
        return self.pipeline.targets

    def affordable_paths(self, well_paths: int, least: int) -> int:
        """Return `tail.paths`, cut so that the wells have `well_paths` in all, but to no fewer than `least`.

        The run's whole field counts, so that a lease gets the same paths alone as with the rest.
        """
        others = self.pipeline.other_wells
        wells = len(self.field.names) + (len(others.names) if others else 0)
        return min(self.pipeline.settings.tail.paths, max(well_paths // wells, least))

    @cached_property
    def is_new(self) -> np.ndarray:
        """[well of `field`]: whether it is still to be drilled."""
        return ~self.field.wells.index.isin(self.drilled.wells.index)

    @cached_property
    def status_names(self) -> np.ndarray:
        """[well of `field`]: its status at its origin, or an empty text for a well that is left out."""
        names = np.where(self.is_new, UNDRILLED, "").astype(object)
        for origin in self.well_origins:
            names[self.field.positions(list(origin.wells))] = origin.status_names
        return names

    @cached_property
    def timeline(self) -> Timeline:
        """The periods. Where the wells have origins of their own, its times are those after the latest origin."""
        return self._timeline_after(self.drilled.until(int(self.origins.max())))

    @cached_property
    def times(self) -> np.ndarray:
        """[well of `field`, lead]: the date or number of each step."""
        origins = origins_of(self.field)
        origins[~self.is_new] = self.origins
        if not np.ptp(origins):
            return np.broadcast_to(self.timeline.times, (len(origins), self.horizon))
        times = self.drilled.times.append(self.drilled.future_times(self.horizon)).to_numpy()
        return times[origins[:, None] + np.arange(1, self.horizon + 1)]

    @cached_property
    def well_origins(self) -> list[Origin]:
        """The drilled wells by the step that they are forecast from. On a calendar, they all share one."""
        groups = pd.Series(self.drilled.names).groupby(self.origins)
        return [
            self.pipeline.origin(self.drilled.until(step), list(wells), self.horizon)
            for step, wells in groups
            if step >= 0
        ]

    def _timeline_after(self, history: Field) -> Timeline:
        timeline = Timeline.after(history, self.horizon)
        return timeline.monthly_after(self.pipeline.near_leads) if self.by_month else timeline


def origins_of(field: Field) -> np.ndarray:
    """Return the step that each well is forecast from, [well].

    That is the field's last step. Where steps are each well's own age, it is the well's own last record.
    """
    return np.full(len(field.names), len(field) - 1) if field.calendar else np.maximum(last_records(field), 0)
