"""`Windows`, which turn a field's records into a model's inputs, and the paper's z-scored version.

`relative.py` has the default version.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from cbm.production.data.step import Step
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.series import ChannelStatistics, ImputedSeries


class OutputScaling(NamedTuple):
    """How a network's outputs become rates: rate = base + scale * sum(output * term), summed over the terms."""

    base: np.ndarray
    """[batch, target]: the forecast when every output is zero, in m³/d."""
    scale: np.ndarray
    """[batch, target]: the unit of the predicted change, in m³/d."""
    terms: np.ndarray
    """[batch, target, term]: the basis terms, such as the gap between the last rate and a recent median."""


def gather(values: np.ndarray, steps: np.ndarray, wells: np.ndarray) -> np.ndarray:
    """Return `values[steps, wells]`, for a contiguous array of [step, well, ...], several times as fast."""
    return values.reshape(-1, *values.shape[2:]).take(steps * values.shape[1] + wells, axis=0)


class Windows(ABC):
    """The scaled inputs of a learned model, for any well at any origin.

    The methods take a batch as two arrays of [batch]: `origins`, which are step indices into the series, and `wells`,
    which are well positions.

    Args:
        series: The imputed records.
        statistics: The training statistics of the channels.
        length: The number of steps in a window.
        recipe: The constants of the features.
    """

    def __init__(self, series: ImputedSeries, statistics: ChannelStatistics, length: int, recipe: Recipe) -> None:
        self.series = series
        self.statistics = statistics
        self.length = length
        self.recipe = recipe

    @staticmethod
    @abstractmethod
    def default_length(step: Step) -> int:
        """Return the default number of steps in a window, for daily or monthly data."""

    @staticmethod
    @abstractmethod
    def targets(statistics: ChannelStatistics) -> tuple[str, ...]:
        """Return the channels that a model with these windows forecasts."""

    @staticmethod
    @abstractmethod
    def lookback(step: Step, length: int, recipe: Recipe) -> int:
        """Return the number of steps of history that one forecast reads."""

    @abstractmethod
    def sequence(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        """Return the window that ends at each origin: [batch, step, feature], oldest step first."""

    @abstractmethod
    def context(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        """Return the summary features that accompany the window: [batch, feature]."""

    @abstractmethod
    def node(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        """Return each well's recent history as the features of a graph node: [batch, feature]."""

    @abstractmethod
    def output_scaling(self, origins: np.ndarray, wells: np.ndarray) -> OutputScaling:
        """Return what is needed to turn a model's outputs for this batch into rates."""

    def steps(self, origins: np.ndarray, stride: int = 1) -> np.ndarray:
        """Return each window's step indices, `stride` apart, as [batch, step]. They are negative before the series."""
        return origins[:, None] - np.arange(stride * (self.length - 1), -1, -stride)


class ZScoreWindows(Windows):
    """Every channel as z-scores over the whole field (equations 23 and 24 of the GCN-BiGRU paper).

    Forecasts gas only.
    """

    def __init__(self, series: ImputedSeries, statistics: ChannelStatistics, length: int, recipe: Recipe) -> None:
        super().__init__(series, statistics, length, recipe)
        means = np.array(statistics.means, np.float32)
        spreads = np.array(statistics.spreads, np.float32)
        self.scores = np.ascontiguousarray(np.nan_to_num((series.filled - means) / spreads))
        self.first_steps = np.maximum(series.start, 0)

    @staticmethod
    def default_length(step: Step) -> int:
        return step.pick(day=7, month=12)

    @staticmethod
    def targets(statistics: ChannelStatistics) -> tuple[str, ...]:
        return ("gas",)

    @staticmethod
    def lookback(step: Step, length: int, recipe: Recipe) -> int:
        return length + 90  # the imputer looks further back than the window

    def sequence(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        first = np.minimum(self.first_steps[wells], origins)
        steps = np.maximum(self.steps(origins), first[:, None])
        return gather(self.scores, steps, wells[:, None])

    def context(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return np.zeros((len(wells), 0), np.float32)

    def node(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return self.sequence(origins, wells).reshape(len(wells), -1)

    def output_scaling(self, origins: np.ndarray, wells: np.ndarray) -> OutputScaling:
        ones = np.ones((len(wells), 1), np.float32)
        return OutputScaling(ones * self.statistics.means[0], ones * self.statistics.spreads[0], ones[..., None])
