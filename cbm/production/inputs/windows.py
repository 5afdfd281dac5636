"""The windows that a model reads. The paper's are z-scored; `relative.py` has ours."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from cbm.production.data.step import Step
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.series import Series, Statistics


class Anchors(NamedTuple):
    """A forecast is base + scale x the sum of the terms, each times an output of the model."""

    base: np.ndarray
    """[batch, target]"""
    scale: np.ndarray
    """[batch, target]"""
    terms: np.ndarray
    """[batch, target, term]"""


class Windows(ABC):
    """Each method takes a batch of origins and wells, as two arrays of positions."""

    def __init__(self, series: Series, statistics: Statistics, length: int, recipe: Recipe) -> None:
        self.series, self.statistics, self.length, self.recipe = series, statistics, length, recipe

    @staticmethod
    @abstractmethod
    def usual_length(step: Step) -> int:
        """Steps in a window by default."""

    @staticmethod
    @abstractmethod
    def targets(statistics: Statistics) -> tuple[str, ...]: ...

    @staticmethod
    @abstractmethod
    def lookback(step: Step, length: int, recipe: Recipe) -> int:
        """The steps of history that one forecast reads."""

    @abstractmethod
    def sequence(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        """[batch, step, feature], the oldest step first."""

    @abstractmethod
    def context(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        """[batch, feature]: what a sequence model is told beside the window."""

    @abstractmethod
    def node(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        """[batch, feature]: a well's recent past, as a node of the graph."""

    @abstractmethod
    def anchors(self, origins: np.ndarray, wells: np.ndarray) -> Anchors: ...

    def steps(self, origins: np.ndarray, stride: int = 1) -> np.ndarray:
        """[batch, step]; negative before the series begins."""
        return origins[:, None] - stride * np.arange(self.length)[::-1]


class ZScoreWindows(Windows):
    """Equations 23 and 24: the last steps of every channel, on the field's mean and spread. It forecasts gas."""

    def __init__(self, series: Series, statistics: Statistics, length: int, recipe: Recipe) -> None:
        super().__init__(series, statistics, length, recipe)
        scores = (series.filled - np.array(statistics.means, np.float32)) / np.array(statistics.spreads, np.float32)
        self.scores = np.nan_to_num(scores)

    @staticmethod
    def usual_length(step: Step) -> int:
        return step.pick(day=7, month=12)

    @staticmethod
    def targets(statistics: Statistics) -> tuple[str, ...]:
        return ("gas",)

    @staticmethod
    def lookback(step: Step, length: int, recipe: Recipe) -> int:
        return length + 90  # the imputer looks further back than the window

    def sequence(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        first = np.clip(self.series.start[wells], 0, origins)
        return self.scores[np.maximum(self.steps(origins), first[:, None]), wells[:, None]]

    def context(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return np.zeros((len(wells), 0), np.float32)

    def node(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return self.sequence(origins, wells).reshape(len(wells), -1)

    def anchors(self, origins: np.ndarray, wells: np.ndarray) -> Anchors:
        ones = np.ones((len(wells), 1), np.float32)
        return Anchors(ones * self.statistics.means[0], ones * self.statistics.spreads[0], ones[..., None])
