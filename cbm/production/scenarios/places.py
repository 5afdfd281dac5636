"""Choosing places to drill: where the candidates lie, and which of them add most together."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import optimize, sparse, spatial

from cbm.learning.progress import shown
from cbm.production.forecasting.neighbours.kriging import well_coordinates
from cbm.production.lives import spacing_area
from cbm.production.scenarios.drainage import CELLS_A_SPACING, REACH, grid_near

MAX_GRID = 10_000  # candidates. A larger field gets a coarser grid.
GROUP = 5  # places that the solver chooses afresh at a time. Its time grows very fast with their number.
SHORTLIST = 60  # candidates from which it chooses them
SOLVER_OPTIONS = {"mip_rel_gap": 1e-3, "node_limit": 500, "time_limit": 60.0}


def usual_spacing(drilled: pd.DataFrame) -> float:
    """Return the metres between the wells of a wells table: those of their pattern, or in a row those to the next."""
    places = drilled.reindex(columns=["x", "y"]).dropna()
    if np.isfinite(area := spacing_area(places)):
        return float(np.sqrt(area))
    xy = places.drop_duplicates().to_numpy()
    return float(np.median(spatial.KDTree(xy).query(xy, 2)[0][:, 1])) if len(xy) > 1 else 0.0


def distances_to(others: pd.DataFrame, wells: pd.DataFrame, rank: int = 1) -> np.ndarray:
    """Return the metres from each of `wells` to the `rank`-th nearest of `others`, [well]. NaN with no place."""
    xy, theirs = well_coordinates(wells), well_coordinates(others)
    placed, distances = np.isfinite(xy).all(axis=1), np.full(len(xy), np.nan)
    distances[placed] = spatial.KDTree(theirs[np.isfinite(theirs).all(axis=1)]).query(xy[placed], [rank])[0][:, 0]
    return distances


def beyond_reach(drilled: pd.DataFrame, wells: pd.DataFrame) -> np.ndarray:
    """Return whether each of `wells` lies so far from all the `drilled` that they say nothing of its coal, [well]."""
    return distances_to(drilled, wells) > REACH * usual_spacing(drilled)


def grid_among(drilled: np.ndarray, spacing: float, least_spacing: float) -> np.ndarray:
    """Return the points of a grid that lie among the drilled wells and clear of them.

    Args:
        drilled: [well, (x, y)], in metres. The wells must not all lie on one line.
        spacing: The usual metres between wells.
        least_spacing: The metres that a point must keep from every well.

    Returns:
        [point, (x, y)], in whole metres, inside the wells' convex hull.
    """
    tree, hull, size = spatial.KDTree(drilled), spatial.Delaunay(drilled), spacing / CELLS_A_SPACING / np.sqrt(2)
    while True:
        points = grid_near(drilled, size, max(REACH * spacing, least_spacing + 2 * size)).round()
        points = points[(hull.find_simplex(points) >= 0) & (tree.query(points)[0] >= least_spacing)]
        if len(points) <= MAX_GRID:
            return points
        size *= 1.05 * np.sqrt(len(points) / MAX_GRID)


@dataclass(frozen=True)
class Candidates:
    """Places of which some are to be drilled.

    Attributes:
        xy: [place, (x, y)], in metres.
        gains: [place], what each would add alone.
        shared: [place, place], symmetric: how much less two places add together than apart.
        least_spacing: The metres that two drilled places must keep from each other.
    """

    xy: np.ndarray
    gains: np.ndarray
    shared: sparse.csr_array
    least_spacing: float

    def best(self, count: int) -> np.ndarray:
        """Return the positions of the `count` places that add most, or of fewer if no room for so many is found.

        Taking the best place left, over and over, gives a first choice. A mixed-integer programme then chooses a few
        neighbouring places afresh at a time, with the others held. It sweeps from west to east, then south to north.
        """
        chosen = np.empty(0, int)
        while len(chosen) < count and np.isfinite(gains := self._gains_beside(chosen)).any():
            chosen = np.append(chosen, gains.argmax())
        if len(chosen) < count:  # the best places may be in each other's way, so ask only for any that fit
            fitting = replace(self, gains=0 * self.gains, shared=0 * self.shared)._solve(count)
            if len(fitting) < count:
                return chosen
            chosen = fitting
        for axis, first in shown(list(product((0, 1), range(0, count, GROUP))), "Choosing places"):
            if first == 0:
                chosen = chosen[np.argsort(self.xy[chosen, axis], kind="stable")]
            group = slice(first, first + GROUP)
            chosen[group] = self._afresh(chosen[group], np.delete(chosen, group))
        return chosen

    def _afresh(self, group: np.ndarray, held: np.ndarray) -> np.ndarray:
        """Return the best places to drill beside those that are `held`, in place of `group`."""
        gains = self._gains_beside(held)
        rows = np.union1d(group, np.argsort(-gains, kind="stable")[: min(SHORTLIST, np.isfinite(gains).sum())])
        part = Candidates(self.xy[rows], gains[rows], self.shared[rows][:, rows], self.least_spacing)
        options = rows.searchsorted(group), part._solve(len(group))
        return rows[max(options, key=lambda chosen: (len(chosen), part._value(chosen)))]

    def _value(self, chosen: np.ndarray) -> float:
        return float(self.gains[chosen].sum() - self.shared[chosen][:, chosen].sum() / 2)

    def _gains_beside(self, chosen: np.ndarray) -> np.ndarray:
        """What each place would add to those `chosen`, with minus infinity where it may not be drilled."""
        gains = self.gains - self.shared[chosen].sum(axis=0)
        gains[spatial.KDTree(self.xy[chosen]).query(self.xy)[0] < self.least_spacing] = gains[chosen] = -np.inf
        return gains

    def _solve(self, count: int) -> np.ndarray:
        """The unknowns are whether each place is drilled, and then what it shares with the other drilled places.

        A place's second unknown is held above its row of `shared` only if it is drilled (Glover's linearisation).
        """
        size, scale = len(self.gains), max(np.abs(self.gains).max(), 1e-9)
        shared, is_choice = self.shared / scale, np.repeat([1, 0], size)
        most = np.minimum(shared.sum(axis=1), (count - 1) * shared.max(axis=1).toarray())
        sharing = sparse.hstack([shared + sparse.diags_array(most), -sparse.eye_array(size)])
        pairs = spatial.KDTree(self.xy).query_pairs(self.least_spacing, output_type="ndarray")
        pairs = pairs[np.linalg.norm(self.xy[pairs[:, 0]] - self.xy[pairs[:, 1]], axis=1) < self.least_spacing]
        cells = np.arange(len(pairs)).repeat(2), pairs.ravel()
        too_close = sparse.csr_array((np.ones(pairs.size), cells), (len(pairs), 2 * size))
        result = optimize.milp(
            np.r_[-self.gains / scale, np.full(size, 0.5)],
            constraints=[(is_choice, count, count), (too_close, -np.inf, 1), (sharing, -np.inf, most)],
            integrality=is_choice,
            bounds=(0, np.where(is_choice, 1, np.inf)),
            options=dict(SOLVER_OPTIONS),
        )
        return np.empty(0, int) if result.x is None else np.flatnonzero(result.x[:size] > 0.5)
