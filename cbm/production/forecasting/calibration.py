"""Calibration: spreads the near term's paths as widely as the model's errors known at the origin."""

from dataclasses import dataclass, field

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.long_term import sample_forecast
from cbm.production.forecasting.near_term import NearTerm
from cbm.production.forecasting.origin import ModelForecast, Origin
from cbm.production.forecasting.quantiles import Quantiles, RankedPaths, ratio, recenter_quantiles
from cbm.production.forecasting.ranges import COVERAGE, Ranges
from cbm.production.forecasting.settings import PipelineSettings
from cbm.production.forecasting.step import PipelineStep

MAX_WELLS = 200  # that are forecast again from each earlier origin; more would only cost time


@dataclass(frozen=True)
class Calibrate(PipelineStep):
    """Gives the model's forecast its calibrated P90 and P10, and keeps its P50.

    The paths between and beyond those quantiles are the pre-trained life model's, stretched to fit. They supply the
    chance of an outage, and how errors go together from month to month and from well to well.

    Attributes:
        ranges: The widths. Past their last lead, or without them, the life model's own range is moved to the P50.
        settings: Those of the pipeline.
    """

    name = "calibration"

    ranges: Ranges | None
    settings: PipelineSettings

    def __call__(self, forecast: Forecast, origin: Origin) -> Forecast:
        if not (rows := np.flatnonzero(origin.model.by_model.any(axis=1))).size:
            return forecast
        origin, tail = origin.select_wells(rows), self.settings.tail
        prior = RankedPaths.of(sample_forecast(tail.life_method(), origin, forecast.timeline, tail.paths).paths)
        wanted = recenter_quantiles(prior.quantiles, origin.model.rates[:, : len(forecast.timeline)])
        if self.ranges:
            calibrated = self.quantiles(origin.model)
            leads = min(len(forecast.timeline), calibrated.p50.shape[1])
            wanted.p90[:, :leads], wanted.p10[:, :leads] = calibrated.p90[:, :leads], calibrated.p10[:, :leads]
        paths = prior.rescaled(wanted)
        if not origin.model.by_model.all():
            paths = np.where(origin.model.by_model[:, None, :, None], paths, forecast.paths[rows])
        return forecast.with_wells(rows, paths)

    def quantiles(self, model: ModelForecast) -> Quantiles:
        """Return the quantiles of a model's forecast over the calibrated leads, each [well, lead, target]."""
        assert self.ranges is not None
        median = model.rates[:, : self.ranges.last_lead]
        p90, p10 = self.ranges.bounds(median, model.volatility, self.settings.ranges)
        # A well that has been down for 5 days may stay down for 45, so its low case is zero until then.
        idle = np.array([status.idle for status in model.statuses])
        p90[np.arange(median.shape[1]) < self.settings.status.may_stay_down * idle[:, None]] = 0
        return Quantiles(p90, median, p10)


@dataclass(frozen=True)
class Calibration:
    """The widths from validation, and their correction at each origin by the errors of recent forecasts.

    Attributes:
        ranges: The widths from validation, if there are any.
        first_unseen: [well], the first origin from which a forecast of each well is out of sample. Only such forecasts
            correct the widths. None leaves the widths as they are.
    """

    ranges: Ranges | None = None
    first_unseen: np.ndarray | None = None
    _earlier: dict[int, tuple[np.ndarray, ModelForecast]] = field(default_factory=dict, init=False, repr=False)

    def step_at(self, history: Field, near_term: NearTerm) -> Calibrate:
        """Return the calibration step for forecasts from the end of `history`."""
        settings = near_term.settings
        if self.ranges is None or self.first_unseen is None:
            return Calibrate(self.ranges, settings)
        # The earlier origins are fixed steps, so that the origins of a backtest share their forecasts.
        every = settings.ranges.recalibrate_every[history.step]
        latest = (len(history) - 2) // every * every
        origins = [latest - back * every for back in range(settings.ranges.recalibrate_from)]
        misses = [self._misses(history, each, near_term) for each in origins if (self.first_unseen <= each).any()]
        factors = [
            _width_factor([each[..., column] for each in misses], settings.ranges.validation_counts_as)
            for column in range(len(near_term.targets))
        ]
        return Calibrate(self.ranges.widened(np.array(factors)), settings)

    def _misses(self, history: Field, origin: int, near_term: NearTerm) -> np.ndarray:
        """[well, lead, target]: the errors from an earlier origin known by now, each over its range's width."""
        if origin not in self._earlier:
            self._earlier[origin] = self._forecast(history.until(origin), near_term)
        positions, model = self._earlier[origin]
        quantiles = Calibrate(self.ranges, near_term.settings).quantiles(model)
        later = slice(origin + 1, origin + 1 + quantiles.p50.shape[1])
        actual = np.stack([history.channel(name)[later, positions].T for name in near_term.targets], axis=-1)
        actual = model.steady(actual)
        p90, p50, p10 = (case[:, : actual.shape[1]] for case in quantiles)
        return ratio(np.abs(actual - p50), np.where(actual < p50, p50 - p90, p10 - p50))

    def _forecast(self, records: Field, near_term: NearTerm) -> tuple[np.ndarray, ModelForecast]:
        """The positions of a sample of the wells that were flowing and out of sample, and their forecast."""
        assert self.first_unseen is not None
        past, rhythm = near_term.settings.model_inputs(records)
        old_enough = len(past) - past.start >= near_term.min_history
        usable = np.flatnonzero((self.first_unseen < len(past)) & (past.channel("gas")[-1] > 0) & old_enough)
        positions = usable[np.unique(np.linspace(0, len(usable) - 1, min(len(usable), MAX_WELLS)).astype(int))]
        return positions, near_term.run_model(past, rhythm, list(past.wells.index[positions]), near_term.leads)


def _width_factor(misses: list[np.ndarray], validation_counts_as: float) -> float:
    """The factor on the widths that would have held 80% of the errors, drawn towards 1 where the forecasts are few."""
    forecasts = sum(int(np.isfinite(each).any(axis=1).sum()) for each in misses)
    if not forecasts:
        return 1.0
    known = np.concatenate([each[np.isfinite(each)] for each in misses])
    # Errors of exactly zero, or beyond a width of zero, must not make the factor zero or infinite.
    factor = np.clip(np.quantile(known, COVERAGE), 0.25, 4.0)
    return float(factor ** (forecasts / (forecasts + validation_counts_as)))
