"""Wells that are still to be drilled, and the gas that they take from the others. docs/decisions.md has the method."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator

from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH, DAYS_A_YEAR
from cbm.production.forecasting.forecast import Forecast, Method
from cbm.production.forecasting.gas_in_place import GasInPlaceLimit
from cbm.production.forecasting.neighbours.ages import rates_by_age, recorded_from_start, type_curve
from cbm.production.forecasting.neighbours.sizes import WellSizes
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.pipeline import Pipeline, apply
from cbm.production.forecasting.quantiles import ratio
from cbm.production.forecasting.step import PipelineStep
from cbm.production.forecasting.timeline import Timeline
from cbm.production.lives import spacing_area
from cbm.production.scenarios import type_curves
from cbm.production.scenarios.interference import Interference

MAX_LOST = 0.9  # of a drilled well's gas in any period
ONE_BY_ONE = 500  # new wells that each go into the graph alone; more go in a few at a time


@dataclass(frozen=True)
class NewWells:
    """The wells to be drilled, with what the field's drilled wells say about them.

    Attributes:
        field: The field with the new wells, which have no records.
        drilled: The field without them.
        starts: By name, the first lead on which each new well is on line, counted from 0.
        area: m² a drilled well, or NaN.
        sizes: What the drilled wells have shown. None if too few have made gas.
        interference: What each new well takes from the drilled ones.
    """

    field: Field
    drilled: Field
    starts: pd.Series
    area: float
    sizes: WellSizes | None
    interference: Interference

    @classmethod
    def of(cls, field: Field, starts: pd.Series, pipeline: Pipeline) -> Self:
        drilled, settings = field.select(field.wells.index.difference(starts.index)), pipeline.settings.neighbours
        whole = pipeline.settings.model_inputs(pipeline.whole_field(drilled)).history
        area = pipeline.drainage_area or spacing_area(whole.wells)
        sizes = WellSizes.of(whole, pipeline.graph, settings)
        rate = float(sizes.curve[: sizes.months].mean()) if sizes else np.nan
        interference = Interference.of(field.wells.loc[starts.index], drilled.wells, area, rate, settings.half_taken)
        return cls(field, drilled, starts, area, sizes, interference)

    @property
    def wells(self) -> pd.DataFrame:
        """Their rows of the wells table."""
        return self.field.wells.loc[self.starts.index]

    def forecast(self, pipeline: Pipeline, timeline: Timeline) -> Iterator[tuple[Origin, Forecast]]:
        """Yield each chunk of the new wells with its forecast.

        The long-term method's paths of a well with no records are bent to the field's own type curve, scaled to the
        size expected at the well's place, and delayed to its start.
        """
        pipeline = replace(pipeline.without_model(), drainage_area=self.area)
        origin = pipeline.origin(self.field, list(self.starts.index), timeline.horizon)
        method, count, sizes = pipeline.long_term.fitted_at(origin.history), pipeline.settings.tail.paths, self.sizes
        limit = GasInPlaceLimit.of(origin.monthly, first_period=0)
        water = type_curve(rates_by_age(self.drilled, "water")[:, recorded_from_start(self.drilled)])
        water = water[~np.isnan(water)]
        # The field's whole curve is drawn, so that no horizon changes the paths.
        months = max(timeline.months, len(sizes.curve) if sizes else 0, len(water))
        expected = sizes.size_quantiles(self.wells, count, 1 + len(self.starts) // ONE_BY_ONE) if sizes else None

        for chunk in pipeline.chunks(origin, timeline):
            rows, monthly = self.starts.index.get_indexer(chunk.wells), method.paths(chunk, months, count).copy()
            if sizes is not None and expected is not None:
                monthly[:, :, 0] = type_curves.match_shape_and_sizes(
                    monthly[:, :, 0], sizes.curve, sizes.months, expected[rows]
                )
                if "water" in origin.targets and len(water):
                    monthly[:, :, 1] = type_curves.match_shape(monthly[:, :, 1], water)
            paths = np.stack([delayed(*each, timeline) for each in zip(monthly, self.starts.iloc[rows], strict=True)])
            methods = np.full(paths.shape[:3], Method.LIFE_MODEL, np.int8)
            forecast = Forecast(chunk.wells, timeline, origin.targets, paths, methods).recorded("new well")
            yield chunk, apply([*pipeline.settings.steps, limit], forecast, chunk)

    def gas_taken(self, forecast: Forecast) -> np.ndarray:
        """Return the mean m³/d that the new wells in `forecast` take from each drilled well, [drilled well, period]."""
        rows, timeline = self.starts.index.get_indexer(forecast.wells), forecast.timeline
        made = (forecast.mean()[..., 0] * timeline.days).cumsum(axis=1)
        years = (timeline.edges[1:] - self.starts.to_numpy()[rows, None]) * timeline.step.days / DAYS_A_YEAR
        rates = np.diff(made * self.interference.share_if_surrounded(rows, years), axis=1, prepend=0) / timeline.days
        return self.interference.loss_shares[rows].T @ rates


def delayed(monthly: np.ndarray, start: int, timeline: Timeline) -> np.ndarray:
    """Lay one well's paths by month of age, [month, target, path], onto a timeline, from the lead `start` on.

    Returns:
        Rates, [period, target, path]. They follow a smooth curve that keeps each month's volume.
    """
    monthly = monthly[: timeline.months]
    to_date = np.concatenate([np.zeros_like(monthly[:1]), monthly]).cumsum(axis=0, dtype=float)
    months_a_step = timeline.step.days / DAYS_A_MONTH
    ages = np.clip((timeline.edges - start) * months_a_step, 0, len(monthly))
    volumes = np.diff(PchipInterpolator(np.arange(len(to_date)), to_date)(ages), axis=0)
    return np.maximum(volumes / (np.diff(timeline.edges) * months_a_step)[:, None, None], 0).astype(np.float32)


@dataclass(frozen=True)
class LostToNewWells(PipelineStep):
    """Takes from the drilled wells what the new ones drain. `lost` is [well of `wells`, period], in m³/d."""

    name = "lost to new wells"

    lost: np.ndarray
    wells: pd.Index

    def __call__(self, forecast: Forecast, origin: Origin) -> Forecast:
        if not (lost := self.lost[self.wells.get_indexer(forecast.wells)]).any():
            return forecast
        kept = np.ones(forecast.methods.shape, np.float32)
        kept[..., 0] -= np.minimum(ratio(lost, forecast.mean()[..., 0]), MAX_LOST)
        return forecast.scaled(kept)
