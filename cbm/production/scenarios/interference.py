"""The gas that a new well takes from its neighbours. scripts/interference.py checks this rule against simulation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse, spatial

from cbm.production.data.step import DAYS_A_YEAR
from cbm.production.forecasting.neighbours.kriging import well_coordinates
from cbm.reservoir.isotherm import gas_in_place

SURROUNDED = 1.5  # the summed closeness of the drilled wells to a new well in a gap of their pattern
MAX_SPACINGS = 2.5  # a drilled well that is further than this from a new one loses nothing to it


@dataclass(frozen=True)
class Interference:
    """How much of each new well's gas comes from the drilled wells.

    A new well drains its own coal first, and then its neighbours'. That happens sooner where wells drain coal fast.

    Attributes:
        loss_shares: [new well, drilled well], how the loss is shared. A row sums to 1 for a new well that is
            surrounded, and to less at the edge of the field.
        half_time: [new well], the years after which half of its gas to date has come from others, if it is surrounded.
            It is infinite where interference cannot be estimated.
    """

    loss_shares: sparse.csr_array
    half_time: np.ndarray

    @classmethod
    def of(cls, new: pd.DataFrame, drilled: pd.DataFrame, area: float, rate: float, half_taken: float | None) -> Self:
        """Estimate the interference. There is none without coordinates, thickness and gas content.

        Args:
            new: The new wells' rows of the wells table.
            drilled: The drilled wells' rows.
            area: The drainage area of a drilled well, in m².
            rate: The type well's mean gas rate in its first years, in m³/d.
            half_taken: The half time, as a multiple of the time that `rate` takes to produce a well's gas in place.
                None turns interference off.
        """
        new_xy, drilled_xy = well_coordinates(new), well_coordinates(drilled)
        rows = np.flatnonzero(np.isfinite(new_xy).all(axis=1))
        columns = np.flatnonzero(np.isfinite(drilled_xy).all(axis=1))
        thickness, gas_content = drilled.reindex(columns=["thickness", "gas_content"]).median()
        in_place = gas_in_place(area, thickness, gas_content)
        shape = (len(new), len(drilled))
        if half_taken is None or not (in_place > 0 and rate > 0 and len(rows) and len(columns)):
            return cls(sparse.csr_array(shape), np.full(len(new), np.inf))

        new_tree, drilled_tree = spatial.KDTree(new_xy[rows]), spatial.KDTree(drilled_xy[columns])
        pairs = new_tree.sparse_distance_matrix(drilled_tree, MAX_SPACINGS * np.sqrt(area), output_type="ndarray")
        cells, distances = (rows[pairs["i"]], columns[pairs["j"]]), pairs["v"]
        closeness = sparse.csr_array((np.exp(-(distances**2) / area), cells), shape)
        crowding = np.maximum(closeness.sum(axis=1), SURROUNDED)
        half_time = half_taken * in_place * SURROUNDED / crowding / (rate * DAYS_A_YEAR)
        return cls(sparse.diags_array(1 / crowding) @ closeness, half_time)

    def share_if_surrounded(self, wells: np.ndarray, years: np.ndarray) -> np.ndarray:
        """Return the share of new wells' gas to date that would come from others, if the wells were surrounded.

        Args:
            wells: [well], positions among the new wells.
            years: [well, time], their ages.

        Returns:
            Shares, [well, time].
        """
        squared = (np.maximum(years, 0) / self.half_time[wells, None]) ** 2
        return squared / (1 + squared)

    def share_taken(self, years: np.ndarray) -> np.ndarray:
        """Return the share of each new well's gas up to the age `years` that drilled wells lose, both [new well]."""
        if_surrounded = self.share_if_surrounded(np.arange(len(years)), years[:, None])[:, 0]
        return if_surrounded * self.loss_shares.sum(axis=1)
