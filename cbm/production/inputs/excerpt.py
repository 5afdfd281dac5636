"""Relative windows at a few origins. They cost far more to make than to keep, and an experiment's arms share them."""

import numpy as np

from cbm.learning.memo import MEMO, Arrays, digest
from cbm.production.data.chunks import portions
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.relative import RelativeWindows
from cbm.production.inputs.series import Series, Statistics
from cbm.production.inputs.windows import Anchors, Windows


def relative_windows(
    series: Series, statistics: Statistics, length: int, recipe: Recipe, origins: np.ndarray
) -> RelativeWindows:
    """For every well at `origins`, which are in order. An excerpt holds each window whole, so it suits few of them."""
    kind = Excerpt if 2 * len(origins) <= len(series) else RelativeWindows
    return kind(series, statistics, length, recipe, origins)


class Excerpt(RelativeWindows):
    def __init__(
        self, series: Series, statistics: Statistics, length: int, recipe: Recipe, origins: np.ndarray
    ) -> None:
        Windows.__init__(self, series, statistics, length, recipe)
        self.origins = origins
        records = series.filled, series.measured, series.start, series.step
        self.tables = MEMO.get(digest("excerpt", *records, statistics, length, recipe, origins), self._tables)

    def sequence(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return self.tables["sequence"][self._rows(origins), wells]

    def context(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return self.tables["context"][self._rows(origins), wells]

    node = context

    def anchors(self, origins: np.ndarray, wells: np.ndarray) -> Anchors:
        rows = self._rows(origins)
        return Anchors(*(self.tables[name][rows, wells] for name in Anchors._fields))

    def _tables(self) -> Arrays:
        """Each starts with [origin, well]."""
        tables: Arrays = {}
        shape = len(self.origins), len(self.series.start)
        for wells in portions(self.series.filled, "inputs"):
            some = self.series.of_wells(wells)
            windows = RelativeWindows(some, self.statistics, self.length, self.recipe, self.origins)
            rows, columns = np.indices((len(self.origins), len(some.start))).reshape(2, -1)
            where = self.origins[rows], columns
            made = {"sequence": windows.sequence(*where), "context": windows.context(*where)}
            for name, values in (made | windows.anchors(*where)._asdict()).items():
                if name not in tables:
                    tables[name] = np.empty((*shape, *values.shape[1:]), values.dtype)
                tables[name][:, wells] = values.reshape(len(self.origins), -1, *values.shape[1:])
        return tables
