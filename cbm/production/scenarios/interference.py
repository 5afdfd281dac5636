"""The gas that a new well takes from its neighbours. scripts/interference.py measures it, and checks this rule."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse, spatial

from cbm.production.data.step import DAYS_A_YEAR
from cbm.production.forecasting.neighbours.kriging import places_of
from cbm.reservoir.isotherm import gas_in_place

HEMMED_IN = 1.5  # the sum of the closenesses of a pattern's wells to a gap in it


@dataclass(frozen=True)
class Interference:
    """A well drains its own coal first. The faster a field's wells drain theirs, the sooner it reaches theirs."""

    shares: sparse.csr_array
    """[new well, drilled well]: who loses it. A row sums to 1 for a well that is hemmed in, and less at the edge."""
    half_time: np.ndarray
    """[new well]: the years after which half of its gas so far has been taken; infinite where that is not known."""

    @classmethod
    def of(cls, new: pd.DataFrame, drilled: pd.DataFrame, area: float, rate: float, half_taken: float | None) -> Self:
        """`area` is m² a drilled well, and `rate` the type well's mean m³/d in its first years."""
        ours, theirs = places_of(new), places_of(drilled)
        rows, columns = (np.flatnonzero(np.isfinite(places).all(axis=1)) for places in (ours, theirs))
        thickness, gas_content = drilled.reindex(columns=["thickness", "gas_content"]).median()
        in_place = gas_in_place(area, thickness, gas_content)
        if half_taken is None or not (in_place > 0 and rate > 0 and len(rows) and len(columns)):
            return cls(sparse.csr_array((len(new), len(drilled))), np.full(len(new), np.inf))
        trees = spatial.KDTree(ours[rows]), spatial.KDTree(theirs[columns])
        pairs = trees[0].sparse_distance_matrix(trees[1], 2.5 * np.sqrt(area), output_type="ndarray")
        cells = rows[pairs["i"]], columns[pairs["j"]]
        closeness = sparse.csr_array((np.exp(-(pairs["v"] ** 2) / area), cells), (len(new), len(drilled)))
        crowding = np.maximum(closeness.sum(axis=1), HEMMED_IN)
        half_time = half_taken * in_place * HEMMED_IN / crowding / (rate * DAYS_A_YEAR)
        return cls(sparse.diags_array(1 / crowding) @ closeness, half_time)

    def taken(self, wells: np.ndarray, years: np.ndarray) -> np.ndarray:
        """[well, time]: the share of these new wells' gas up to each age that is taken, were they hemmed in."""
        passed = (np.maximum(years, 0) / self.half_time[wells, None]) ** 2
        return passed / (1 + passed)

    def share(self, years: np.ndarray) -> np.ndarray:
        """[new well]: the share of its gas up to that age that the drilled wells lose."""
        return self.taken(np.arange(len(years)), years[:, None])[:, 0] * self.shares.sum(axis=1)
