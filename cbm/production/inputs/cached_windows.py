"""Relative windows that are computed in advance for a few origins, and cached.

They cost far more to compute than to store, and the fits of an experiment often need the same ones.
"""

import numpy as np

from cbm.learning.memo import MEMO, Arrays, digest
from cbm.production.data.chunks import well_chunks
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.relative import RelativeWindows
from cbm.production.inputs.series import ChannelStatistics, ImputedSeries
from cbm.production.inputs.windows import OutputScaling, Windows


def relative_windows(
    series: ImputedSeries, statistics: ChannelStatistics, length: int, recipe: Recipe, origins: np.ndarray
) -> RelativeWindows:
    """Return relative windows for every well at `origins` (sorted step indices). See `Windows` for the rest.

    Cached windows store every window in full, so they are used only if at most half of the steps are origins.
    """
    windows_type = CachedWindows if 2 * len(origins) <= len(series) else RelativeWindows
    return windows_type(series, statistics, length, recipe, origins)


class CachedWindows(RelativeWindows):
    """Gives the same results as `RelativeWindows`, by looking them up in tables that fits in this process share."""

    def __init__(
        self, series: ImputedSeries, statistics: ChannelStatistics, length: int, recipe: Recipe, origins: np.ndarray
    ) -> None:
        Windows.__init__(self, series, statistics, length, recipe)
        self.origins = origins
        records = series.filled, series.measured, series.start, series.step
        key = digest("relative windows", *records, statistics, length, recipe, origins)
        self.tables = MEMO.get(key, self._compute_tables)

    def sequence(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return self.tables["sequence"][self._rows(origins), wells]

    def context(self, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
        return self.tables["context"][self._rows(origins), wells]

    node = context

    def output_scaling(self, origins: np.ndarray, wells: np.ndarray) -> OutputScaling:
        rows = self._rows(origins)
        return OutputScaling(*(self.tables[name][rows, wells] for name in OutputScaling._fields))

    def _compute_tables(self) -> Arrays:
        """Compute every input for every origin and well, in chunks of wells. Each table is [origin, well, ...]."""
        tables: Arrays = {}
        shape = len(self.origins), len(self.series.start)
        for wells in well_chunks(self.series.filled, "inputs"):
            chunk = self.series.select_wells(wells)
            windows = RelativeWindows(chunk, self.statistics, self.length, self.recipe, self.origins)
            rows, columns = np.indices((len(self.origins), len(chunk.start))).reshape(2, -1)
            where = self.origins[rows], columns
            inputs = {"sequence": windows.sequence(*where), "context": windows.context(*where)}
            for name, values in (inputs | windows.output_scaling(*where)._asdict()).items():
                if name not in tables:
                    tables[name] = np.empty((*shape, *values.shape[1:]), values.dtype)
                tables[name][:, wells] = values.reshape(len(self.origins), -1, *values.shape[1:])
        return tables
