"""Relative windows at a few origins. They cost far more to make than to keep, and an experiment's arms share them."""

import numpy as np

from cbm.learning.memo import MEMO, Arrays, digest
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.relative import RelativeWindows
from cbm.production.inputs.series import Series, Statistics
from cbm.production.inputs.windows import Anchors, Windows


class Excerpt(RelativeWindows):
    """It answers for every well, at the given `origins` only. They must be in order."""

    def __init__(
        self, series: Series, statistics: Statistics, length: int, recipe: Recipe, origins: np.ndarray
    ) -> None:
        Windows.__init__(self, series, statistics, length, recipe)
        self.origins = origins
        records = series.filled, series.measured, series.start, series.step
        self.tables = MEMO.get(digest("excerpt", *records, statistics, length, recipe, origins), self._tables)

    def sequence(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return self._rows("sequence", origins, wells)

    def context(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return self._rows("context", origins, wells)

    node = context

    def anchors(self, origins: np.ndarray, wells: np.ndarray) -> Anchors:
        return Anchors(*(self._rows(name, origins, wells) for name in Anchors._fields))

    def _rows(self, name: str, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return self.tables[name][self.origins.searchsorted(origins) * len(self.series.start) + wells]

    def _tables(self) -> Arrays:
        """Each has a row for every origin and well."""
        whole = RelativeWindows(self.series, self.statistics, self.length, self.recipe)
        wells = np.arange(len(self.series.start))
        where = self.origins.repeat(len(wells)), np.tile(wells, len(self.origins))
        return {"sequence": whole.sequence(*where), "context": whole.context(*where), **whole.anchors(*where)._asdict()}
