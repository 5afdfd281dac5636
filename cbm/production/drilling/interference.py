"""The gas that a new well takes from its neighbours. scripts/interference.py measures it, and checks this rule."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse, spatial

from cbm.production.drilling.neighbours import places_of
from cbm.reservoir.isotherm import gas_in_place

HEMMED_IN = 2.0  # the sum of the closenesses of a square pattern's wells to a gap in it
MOST_TAKEN = 0.85


@dataclass(frozen=True)
class Interference:
    """The share that is taken grows with the square of the well's recovery, since it drains its own coal first."""

    shares: sparse.csr_array
    """[new well, drilled well]: who loses it. A row sums to 1 for a well that is hemmed in, and less at the edge."""
    own_gas: np.ndarray
    """[new well]: m³ in place under its own area. Where that is not known it is infinite, and nothing is taken."""
    taken_at: float

    @classmethod
    def of(cls, new: pd.DataFrame, drilled: pd.DataFrame, area: float, taken_at: float | None) -> Self:
        """`area` is m² a drilled well."""
        ours, theirs = places_of(new), places_of(drilled)
        rows, columns = (np.flatnonzero(np.isfinite(places).all(axis=1)) for places in (ours, theirs))
        if taken_at is None or not (np.isfinite(area) and len(rows) and len(columns)):
            return cls(sparse.csr_array((len(new), len(drilled))), np.full(len(new), np.inf), 1.0)
        trees = spatial.KDTree(ours[rows]), spatial.KDTree(theirs[columns])
        pairs = trees[0].sparse_distance_matrix(trees[1], 2.5 * np.sqrt(area), output_type="ndarray")
        cells = rows[pairs["i"]], columns[pairs["j"]]
        closeness = sparse.csr_array((np.exp(-(pairs["v"] ** 2) / area), cells), (len(new), len(drilled)))
        crowding = np.maximum(closeness.sum(axis=1), HEMMED_IN)
        rock = ["thickness", "gas_content"]
        stated = new.reindex(columns=rock).astype(float).fillna(drilled.reindex(columns=rock).median())
        own_gas = gas_in_place(area * HEMMED_IN / crowding, *stated.to_numpy().T)
        return cls(sparse.diags_array(1 / crowding) @ closeness, np.where(own_gas > 0, own_gas, np.inf), taken_at)

    def taken(self, wells: np.ndarray, made: np.ndarray) -> np.ndarray:
        """[well, time]: of the m³ that these new wells have `made` by each time, were they hemmed in."""
        return made * np.minimum((made / self.own_gas[wells, None] / self.taken_at) ** 2, MOST_TAKEN)

    def from_all(self, made: np.ndarray) -> np.ndarray:
        """[new well]: the m³ that the drilled wells lose, once each has `made` this much."""
        return self.taken(np.arange(len(made)), made[:, None])[:, 0] * self.shares.sum(axis=1)
