"""Choosing places to drill: where the candidates lie, and which of them add most together."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse, spatial

from cbm.production.scenarios.drainage import CELLS_A_SPACING, REACH, grid_near

MAX_GRID = 10_000  # candidates. A larger field gets a coarser grid.
SHORTLIST = 30  # candidates that the solver is given for each place to be chosen
GAP = 0.005  # the solver stops once it has proved that no choice adds this share more
MAX_SECONDS = 60.0  # of the solver. It then returns the best choice so far.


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
        gains: [place], what each would add alone.
        shared: [place, place], symmetric: how much less two places add together than apart.
        too_close: [place, place], symmetric: 1 where only one of the two may be drilled.
    """

    gains: np.ndarray
    shared: sparse.csr_array
    too_close: sparse.csr_array

    def best(self, count: int) -> np.ndarray:
        """Return the positions of the `count` places that add most, or fewer if no room for so many is found.

        Taking the best place left, over and over, gives a first choice. A mixed-integer programme then searches those
        places and the best of the others.
        """
        first = self.one_at_a_time(count)
        shortlist = np.arange(len(self.gains))
        if len(first) == count:
            shortlist = np.union1d(first, np.argsort(-self.gains, kind="stable")[: SHORTLIST * count])
        solved = shortlist[self._among(shortlist)._solve(count)]
        return max(first, solved, key=lambda chosen: (len(chosen), self.value(chosen)))

    def value(self, chosen: np.ndarray) -> float:
        """Return what the places at these positions add together."""
        return float(self.gains[chosen].sum() - self._among(chosen).shared.sum() / 2)

    def one_at_a_time(self, count: int) -> np.ndarray:
        """Return the positions of up to `count` places, each the best that the earlier ones have left."""
        gains, chosen = self.gains.astype(float), []
        while len(chosen) < count and np.isfinite(gains).any():
            chosen.append(best := int(gains.argmax()))
            gains -= self.shared[[best]].toarray()[0]
            gains[[best, *self.too_close[[best]].indices]] = -np.inf
        return np.array(chosen, int)

    def _among(self, rows: np.ndarray) -> "Candidates":
        return Candidates(self.gains[rows], self.shared[rows][:, rows], self.too_close[rows][:, rows])

    def _solve(self, count: int) -> np.ndarray:
        """The unknowns are whether each place is drilled, and then what it shares with the other drilled places.

        A place's second unknown is held above its row of `shared` only if it is drilled (Glover's linearisation).
        """
        size, scale = len(self.gains), max(np.abs(self.gains).max(), 1e-9)
        shared = (self.shared - self.shared * self.too_close) / scale
        most = np.minimum(shared.sum(axis=1), (count - 1) * shared.max(axis=1).toarray())
        pairs = np.column_stack(sparse.triu(self.too_close).nonzero())
        rows = np.arange(len(pairs)).repeat(2)
        either = sparse.csr_array((np.ones(len(rows)), (rows, pairs.ravel())), (len(pairs), 2 * size))
        is_choice = np.repeat([1, 0], size)
        constraints = [
            optimize.LinearConstraint(is_choice, count, count),
            optimize.LinearConstraint(either, ub=1),
            optimize.LinearConstraint(
                sparse.hstack([shared + sparse.diags_array(most), -sparse.eye_array(size)]), ub=most
            ),
        ]
        result = optimize.milp(
            np.r_[-self.gains / scale, np.full(size, 0.5)],
            constraints=constraints,
            integrality=is_choice,
            bounds=optimize.Bounds(0, np.where(is_choice, 1, np.inf)),
            options={"mip_rel_gap": GAP, "time_limit": MAX_SECONDS},
        )
        return np.empty(0, int) if result.x is None else np.flatnonzero(result.x[:size] > 0.5)


def closer_than(xy: np.ndarray, distance: float) -> sparse.csr_array:
    """Return [place, place], with 1 for two different places of `xy` that are under `distance` apart."""
    pairs = spatial.KDTree(xy).query_pairs(distance * (1 - 1e-9), output_type="ndarray")
    upper = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), (len(xy), len(xy)))
    return upper + upper.T
