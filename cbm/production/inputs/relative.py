"""Windows relative to each well's own level, so that one model serves large and small wells alike."""

from dataclasses import dataclass

import numpy as np

from cbm.production import rolling
from cbm.production.data.field import TARGETS
from cbm.production.data.step import Step
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.series import Series, Statistics
from cbm.production.inputs.windows import Anchors, Windows


@dataclass(frozen=True)
class Description:
    """Of one channel. Each array is [origin, well]."""

    scale: np.ndarray
    features: dict[str, np.ndarray]
    terms: dict[str, np.ndarray]


class RelativeWindows(Windows):
    """Forecasts start from the last rate, and are measured in the well's recent flowing rate.

    Where `origins` are given, in order, it answers for those steps alone.
    """

    def __init__(
        self, series: Series, statistics: Statistics, length: int, recipe: Recipe, origins: np.ndarray | None = None
    ) -> None:
        super().__init__(series, statistics, length, recipe)
        self.origins = np.arange(len(series)) if origins is None else origins
        self.paces, self.spans = recipe.paces[series.step], recipe.spans[series.step]
        self.age = np.maximum(self.origins[:, None] - series.start, 0).astype(np.float32)
        years = (self.age + 1) / np.float32(series.step.per_year)
        summary, scales, terms, paced = [np.log(years) / 2], [], [], []
        for channel, (name, typical) in enumerate(zip(statistics.channels, statistics.typical, strict=True)):
            values = np.ascontiguousarray(series.carried[:, :, channel])
            spans = {*self.paces, *self.spans[0 if name in TARGETS else 1 : 3]} - {1}
            medians = {1: values} | {span: rolling.median(values, span) for span in spans}
            if name in TARGETS:
                described, order = self._describe_rate(values, medians, typical), recipe.rate_features
                terms.append(np.stack([described.terms[term] for term in recipe.terms[series.step]], axis=-1))
            else:
                described, order = self._describe_other(values, medians, typical), recipe.other_features
            features = described.features | {"unmeasured": np.float32(1) - series.measured[self.origins, :, channel]}
            summary += [features[feature] for feature in order]
            scales.append(described.scale)
            paced.append([medians[pace] for pace in self.paces])
        # Six times as fast as stacking along the last axis, which sweeps the whole result once for each feature.
        self.summary = np.ascontiguousarray(np.stack(summary, axis=1, dtype=np.float32).swapaxes(1, 2))
        self.scale = np.stack(scales, axis=-1, dtype=np.float32)
        self.terms = np.stack(terms, axis=2, dtype=np.float32)
        self.paced = [np.stack(channels, axis=-1) for channels in zip(*paced, strict=True)]
        before_start = (np.arange(len(series))[:, None] < series.start)[..., None]
        self.paced[0] = np.where(before_start, self.paced[0], series.filled)

    @staticmethod
    def usual_length(step: Step) -> int:
        return step.pick(day=14, month=12)

    @staticmethod
    def targets(statistics: Statistics) -> tuple[str, ...]:
        return statistics.targets

    @staticmethod
    def lookback(step: Step, length: int, recipe: Recipe) -> int:
        _, _, month, _, year = recipe.spans[step]
        return max(recipe.paces[step][-1] * length, year + month) + month

    def sequence(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        last = self.series.carried[origins, wells][:, None]
        scale = self.scale[self._rows(origins), wells][:, None]
        changes = []
        for pace, values in zip(self.paces, self.paced, strict=True):
            steps = np.maximum(self.steps(origins, pace), 0)
            changes.append((values[steps, wells[:, None]] - last) / scale)
        softened = self._soften(np.nan_to_num(np.concatenate(changes, axis=-1)))
        before_start = self.steps(origins, self.paces[-1]) < self.series.start[wells, None]
        return np.concatenate([softened, before_start[..., None]], axis=-1)

    def context(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return self.summary[self._rows(origins), wells]

    node = context

    def anchors(self, origins: np.ndarray, wells: np.ndarray) -> Anchors:
        targets, rows = slice(len(self.statistics.targets)), self._rows(origins)
        base, scale = self.series.carried[origins, wells, targets], self.scale[rows, wells, targets]
        return Anchors(base, scale, self.terms[rows, wells])

    def _rows(self, origins: np.ndarray) -> np.ndarray:
        return self.origins.searchsorted(origins)

    def _before(self, values: np.ndarray, steps: int) -> np.ndarray:
        """[origin, well], so many steps before each origin."""
        return values[np.maximum(self.origins - steps, 0)]

    def _trend(self, values: np.ndarray, steps: int) -> np.ndarray:
        return values[self.origins] - self._before(values, steps)

    def _soften(self, change: np.ndarray) -> np.ndarray:
        """Linear for changes of a few per cent, and logarithmic for spikes."""
        return np.arcsinh(change * np.float32(self.recipe.softening)) / np.float32(2)

    def _describe_rate(self, rate: np.ndarray, medians: dict[int, np.ndarray], typical: float) -> Description:
        recipe, (few, week, month, quarter, year) = self.recipe, self.spans
        flowing = np.nan_to_num(rolling.carry(np.where(rate > 0, rate, np.nan)))
        level, best = rolling.median(flowing, month), rolling.maximum(medians[week], year)
        # The floors serve a well that has sunk far below its best, and one that has yet to flow.
        of_typical = np.where(level > 0, recipe.floor_flowing, recipe.floor_unflowed)
        floor = np.maximum(recipe.floor_of_best * best, of_typical * typical)
        scale = np.maximum(np.maximum(level, flowing / 2), floor).astype(np.float32)
        down = (rate <= 0).astype(np.float32)
        moves = np.abs(rate - rolling.lag(rate, 1))
        events = {"flowing": rate > 0, "down": rate <= 0, "change": moves > 0, "jump": moves > recipe.jump * scale}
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
            "week_unsteadiness": rolling.mean(moves, week)[origins],
            "month_unsteadiness": rolling.mean(moves, month)[origins],
            "half_year_unsteadiness": rolling.mean(moves, 2 * quarter)[origins],
        }
        changes = {name: change / scale for name, change in changes.items()}

        features = {name: self._soften(change) for name, change in changes.items()}
        for name, happened in events.items():
            since = np.minimum(rolling.steps_since(happened)[origins], self.age)
            features[f"since_{name}"] = np.log1p(np.minimum(since, year), dtype=np.float32) / 3
        features["month_downtime"] = np.sqrt(np.abs(rolling.mean(down, month)[origins]))
        features["year_downtime"] = np.sqrt(np.abs(rolling.mean(down, year)[origins]))
        features["rate"] = np.minimum(last / scale, 3)
        features["size"] = np.log(scale / np.float32(typical)).clip(-3, 3) / 2

        # A decline slows with age, as on a harmonic curve. Without that, old wells are given the decline of young ones.
        terms = {"drift": 1 / (1 + self.age / np.float32(self.series.step.per_year))}
        terms |= {name: changes[name] for name in ("few_median", "week_median", "level")}
        trends = {"month_trend", "quarter_trend", "quarter_mean", "quarter_best"} & {*recipe.terms[self.series.step]}
        terms |= {name: changes[name].clip(-1, 1) for name in trends}
        return Description(scale, features, terms)

    def _describe_other(self, values: np.ndarray, medians: dict[int, np.ndarray], typical: float) -> Description:
        """Of a pressure, or of any other channel that is not forecast."""
        _, week, month, quarter, _ = self.spans
        last, of_week, of_month = (each[self.origins] for each in (values, medians[week], medians[month]))
        scale = np.abs(of_month) + np.float32(self.recipe.floor_other * typical)
        changes = {
            "previous": self._trend(values, 1),
            "week_median": last - of_week,
            "month_median": last - of_month,
            "month_trend": self._trend(medians[month], month),
            "quarter_trend": self._trend(medians[month], quarter),
        }
        features = {name: self._soften(change / scale) for name, change in changes.items()}
        features["size"] = np.log(scale / np.float32(typical)).clip(-3, 3)
        return Description(scale, features, {})
