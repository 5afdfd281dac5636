"""Inputs relative to each well's own recent rate, so that one model serves both large and small wells."""

from dataclasses import dataclass

import numpy as np

from cbm.production import rolling
from cbm.production.data.field import TARGETS
from cbm.production.data.step import Step
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.series import ChannelStatistics, ImputedSeries
from cbm.production.inputs.windows import OutputScaling, Windows, gather


@dataclass(frozen=True)
class ChannelFeatures:
    """One channel's scale, summary features and output basis terms. Each array is [origin, well]."""

    scale: np.ndarray
    features: dict[str, np.ndarray]
    terms: dict[str, np.ndarray]


class RelativeWindows(Windows):
    """Inputs as changes from the last value, divided by the well's scale (about its recent rate while producing).

    The sequence shows the past at three resolutions (`recipe.paces`), and the context summarises up to a year of daily
    records or three years of monthly ones. Forecasts are changes from the last rate.

    `origins` are the only step indices that will be asked for, sorted; None allows every step. See `Windows` for the
    other arguments.
    """

    def __init__(
        self,
        series: ImputedSeries,
        statistics: ChannelStatistics,
        length: int,
        recipe: Recipe,
        origins: np.ndarray | None = None,
    ) -> None:
        super().__init__(series, statistics, length, recipe)
        self.origins = np.arange(len(series)) if origins is None else origins
        self.paces = recipe.paces[series.step]
        self.spans = recipe.spans[series.step]
        self.age = np.maximum(self.origins[:, None] - series.start, 0).astype(np.float32)
        years = (self.age + 1) / np.float32(series.step.per_year)
        summary = [np.log(years) / 2]
        scales, terms, by_resolution = [], [], []
        _, week, month, _, _ = self.spans
        for channel, (name, typical) in enumerate(zip(statistics.channels, statistics.typical, strict=True)):
            values = np.ascontiguousarray(series.carried[:, :, channel])
            level_spans = self.spans[:3] if name in TARGETS else (week, month)
            spans = {*self.paces, *level_spans} - {1}
            medians = {1: values} | {span: rolling.median(values, span) for span in spans}
            if name in TARGETS:
                computed = self._rate_features(values, medians, typical)
                order = recipe.rate_features
                terms.append(np.stack([computed.terms[term] for term in recipe.terms[series.step]], axis=-1))
            else:
                computed = self._other_features(values, medians, typical)
                order = recipe.other_features
            unmeasured = np.float32(1) - series.measured[self.origins, :, channel]
            features = computed.features | {"unmeasured": unmeasured}
            summary += [features[feature] for feature in order]
            scales.append(computed.scale)
            by_resolution.append([medians[pace] for pace in self.paces])
        # Stacking and then swapping axes is six times as fast as stacking along the last axis.
        self.summary = np.ascontiguousarray(np.stack(summary, axis=1, dtype=np.float32).swapaxes(1, 2))
        self.scale = np.stack(scales, axis=-1, dtype=np.float32)
        self.terms = np.stack(terms, axis=2, dtype=np.float32)
        self.by_resolution = [np.stack(channels, axis=-1) for channels in zip(*by_resolution, strict=True)]
        before_start = (np.arange(len(series))[:, None] < series.start)[..., None]
        self.by_resolution[0] = np.where(before_start, self.by_resolution[0], series.filled)
        self.by_resolution = [np.ascontiguousarray(each) for each in self.by_resolution]

    @staticmethod
    def default_length(step: Step) -> int:
        return step.pick(day=14, month=12)

    @staticmethod
    def targets(statistics: ChannelStatistics) -> tuple[str, ...]:
        return statistics.targets

    @staticmethod
    def lookback(step: Step, length: int, recipe: Recipe) -> int:
        _, _, month, _, year = recipe.spans[step]
        return max(recipe.paces[step][-1] * length, year + month) + month

    def sequence(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        last = self.series.carried[origins, wells][:, None]
        scale = self.scale[self._rows(origins), wells][:, None]
        changes = []
        for pace, values in zip(self.paces, self.by_resolution, strict=True):
            steps = np.maximum(self.steps(origins, pace), 0)
            changes.append((gather(values, steps, wells[:, None]) - last) / scale)
        compressed = self._compress(np.nan_to_num(np.concatenate(changes, axis=-1)))
        before_start = self.steps(origins, self.paces[-1]) < self.series.start[wells, None]
        return np.concatenate([compressed, before_start[..., None]], axis=-1)

    def context(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return gather(self.summary, self._rows(origins), wells)

    node = context

    def output_scaling(self, origins: np.ndarray, wells: np.ndarray) -> OutputScaling:
        targets = slice(len(self.statistics.targets))
        rows = self._rows(origins)
        base = self.series.carried[origins, wells, targets]
        scale = self.scale[rows, wells, targets]
        return OutputScaling(base, scale, self.terms[rows, wells])

    def _rows(self, origins: np.ndarray) -> np.ndarray:
        return self.origins.searchsorted(origins)

    def _before(self, values: np.ndarray, steps: int) -> np.ndarray:
        """Return `values` ([time, well]) at `steps` steps before each origin, as [origin, well]."""
        return values[np.maximum(self.origins - steps, 0)]

    def _trend(self, values: np.ndarray, steps: int) -> np.ndarray:
        return values[self.origins] - self._before(values, steps)

    def _compress(self, change: np.ndarray) -> np.ndarray:
        """Compress a relative change: linear for a few percent, and logarithmic for spikes."""
        return np.arcsinh(change * np.float32(self.recipe.softening)) / np.float32(2)

    def _rate_features(self, rate: np.ndarray, medians: dict[int, np.ndarray], typical: float) -> ChannelFeatures:
        """Compute the features of gas or water from its `rate` and rolling `medians` (by span), all [time, well]."""
        recipe = self.recipe
        few, week, month, quarter, year = self.spans
        flowing = np.nan_to_num(rolling.carry(np.where(rate > 0, rate, np.nan)))
        level = rolling.median(flowing, month)
        best = rolling.maximum(medians[week], year)
        # The floors keep the scale sensible for a well far below its best rate, and for one that has not produced yet.
        typical_fraction = np.where(level > 0, recipe.floor_flowing, recipe.floor_unflowed)
        floor = np.maximum(recipe.floor_of_best * best, typical_fraction * typical)
        scale = np.maximum(np.maximum(level, flowing / 2), floor).astype(np.float32)
        down = (rate <= 0).astype(np.float32)
        step_changes = np.abs(rate - rolling.lag(rate, 1))
        events = {
            "flowing": rate > 0,
            "down": rate <= 0,
            "change": step_changes > 0,
            "jump": step_changes > recipe.jump * scale,
        }
        origins = self.origins
        last, scale = rate[origins], scale[origins]

        levels = {
            "few_median": medians[few],
            "week_median": medians[week],
            "level": level,
            "last_flowing": flowing,
            "quarter_best": rolling.maximum(medians[week], quarter),
            "year_best": best,
            "month_mean": rolling.mean(rate, month),
            "quarter_mean": rolling.mean(rate, quarter),
            "year_mean": rolling.mean(rate, year),
        }
        changes = {name: other[origins] - last for name, other in levels.items()} | {
            "previous": self._before(rate, 1) - last,
            "week_trend": self._trend(medians[week], week),
            "month_trend": self._trend(medians[week], month),
            "level_month_trend": self._trend(level, month),
            "quarter_trend": self._trend(level, quarter),
            "half_year_trend": self._trend(level, 2 * quarter),
            "year_trend": self._trend(level, year),
            "week_unsteadiness": rolling.mean(step_changes, week)[origins],
            "month_unsteadiness": rolling.mean(step_changes, month)[origins],
            "half_year_unsteadiness": rolling.mean(step_changes, 2 * quarter)[origins],
        }
        changes = {name: change / scale for name, change in changes.items()}

        features = {name: self._compress(change) for name, change in changes.items()}
        for name, happened in events.items():
            since = np.minimum(rolling.steps_since(happened)[origins], self.age)
            features[f"since_{name}"] = np.log1p(np.minimum(since, year), dtype=np.float32) / 3
        features["month_downtime"] = np.sqrt(np.abs(rolling.mean(down, month)[origins]))
        features["year_downtime"] = np.sqrt(np.abs(rolling.mean(down, year)[origins]))
        features["rate"] = np.minimum(last / scale, 3)
        features["size"] = np.log(scale / np.float32(typical)).clip(-3, 3) / 2

        # The drift shrinks with age, as on a harmonic curve. Otherwise old wells would decline as fast as young ones.
        terms = {"drift": 1 / (1 + self.age / np.float32(self.series.step.per_year))}
        terms |= {name: changes[name] for name in ("few_median", "week_median", "level")}
        trends = {"month_trend", "quarter_trend", "quarter_mean", "quarter_best"}
        trends &= set(recipe.terms[self.series.step])
        terms |= {name: changes[name].clip(-1, 1) for name in trends}
        return ChannelFeatures(scale, features, terms)

    def _other_features(self, values: np.ndarray, medians: dict[int, np.ndarray], typical: float) -> ChannelFeatures:
        """Compute the features of a channel that is not forecast, such as a pressure."""
        _, week, month, quarter, _ = self.spans
        last, week_median, month_median = (each[self.origins] for each in (values, medians[week], medians[month]))
        scale = np.abs(month_median) + np.float32(self.recipe.floor_other * typical)
        changes = {
            "previous": self._trend(values, 1),
            "week_median": last - week_median,
            "month_median": last - month_median,
            "month_trend": self._trend(medians[month], month),
            "quarter_trend": self._trend(medians[month], quarter),
        }
        features = {name: self._compress(change / scale) for name, change in changes.items()}
        features["size"] = np.log(scale / np.float32(typical)).clip(-3, 3)
        return ChannelFeatures(scale, features, {})
