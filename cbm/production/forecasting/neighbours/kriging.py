"""Kriging from a graph's neighbours, with a ridge regression on attributes, tuned by leave-one-out validation."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from cbm.production.graph import Graph
from cbm.settings import Count, NotNegative, Positive, Settings

# The values that `Kriging.fit` tries.
CORRELATION_LENGTHS = (1.0, 3.0, 9.0)  # times the median distance to a near neighbour
SPATIAL_SHARES = (0.3, 0.55, 0.75, 0.9)
RIDGE_PENALTIES = (10.0, 30.0, 100.0, 1e4)

MAX_LEFT_OUT = 400  # wells on which each set of values is validated


@dataclass(frozen=True)
class NeighbourSettings(Settings):
    """The keys under `neighbours`. conf/task/production.yaml explains each."""

    config_group = "neighbours"

    months: Count = 36
    most: Count = 16
    floor: Positive = 0.5
    widening: NotNegative = 1.35
    lean: bool = True
    drainage: bool = True


class Sites(NamedTuple):
    """The locations of wells, drilled or not, with what is known there.

    Attributes:
        coordinates: [site, (x, y)], in metres, or NaN.
        attributes: [site, attribute], as z-scores, or NaN.
        neighbours: [site, neighbour], positions among the known wells, nearest first and padded with -1.
    """

    coordinates: np.ndarray
    attributes: np.ndarray
    neighbours: np.ndarray

    def select(self, rows: np.ndarray) -> "Sites":
        """Return the sites in `rows`."""
        return Sites(*(values[rows] for values in self))

    def select_attributes(self, mask: np.ndarray) -> "Sites":
        """Return the sites with only the attributes where `mask`, [attribute], is true."""
        return self._replace(attributes=self.attributes[:, mask])


def well_coordinates(wells: pd.DataFrame) -> np.ndarray:
    """Return [well, (x, y)] from a wells table, in metres, with NaN where they are not given."""
    return wells.reindex(columns=["x", "y"]).to_numpy(float)


def graph_neighbours(graph: Graph, wells: pd.DataFrame, rows: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
    """Find some wells' nearest neighbours within two edges of a graph.

    Args:
        graph: Gives the edges. Their weights are not read.
        wells: The wells table.
        rows: [row], the positions in `wells` of the wells whose neighbours are wanted.
        known: The positions in `wells` of the wells that may be neighbours.
        count: The most neighbours for each well.

    Returns:
        Indices into `known`, [row, count], nearest first and padded with -1.
    """
    edges = sparse.csr_array(graph.adjacency(wells) > 0).astype(np.float32)
    within_two_edges = edges[rows] + edges[rows] @ edges
    row, neighbour = within_two_edges[:, known].nonzero()
    xy = well_coordinates(wells)
    distance = np.hypot(*(xy[rows[row]] - xy[known[neighbour]]).T)

    pairs = np.flatnonzero(np.isfinite(distance) & (rows[row] != known[neighbour]))
    pairs = pairs[np.lexsort((distance[pairs], row[pairs]))]
    row, neighbour = row[pairs], neighbour[pairs]
    rank = np.arange(len(row)) - row.searchsorted(row)
    kept = rank < count
    nearest = np.full((len(rows), count), -1)
    nearest[row[kept], rank[kept]] = neighbour[kept]
    return nearest


@dataclass(frozen=True)
class Kriging:
    """Estimates a value at any site from the values of known wells. `Kriging.fit` makes one.

    Attributes:
        known: The known wells' sites.
        values: [known well], their values.
        noise: [known well], the variance that a short history adds, as a share of the variance of the values.
        correlation_length: The distance in metres at which the correlation has fallen by a factor of e.
        spatial_share: The share of the variance that two wells at the same location have in common.
        coefficients: The mean, and then a slope for each attribute.
        scale: The standard deviation of an estimate that has no neighbours.
        errors: The leave-one-out errors, each divided by its predicted standard deviation.
    """

    known: Sites
    values: np.ndarray
    noise: np.ndarray
    correlation_length: float = 1.0
    spatial_share: float = 0.0
    coefficients: np.ndarray | None = None
    scale: float = 1.0
    errors: np.ndarray | None = None

    @classmethod
    def fit(cls, known: Sites, values: np.ndarray, noise: np.ndarray) -> Self:
        """Return the model with the best leave-one-out likelihood. The arguments are its first three attributes."""
        rows = np.unique(np.linspace(0, len(values) - 1, min(len(values), MAX_LEFT_OUT)).astype(int))
        sites = known.select(rows)
        to_site, between = _distances(sites, known)
        nearest = to_site[:, :5][np.isfinite(to_site[:, :5])]

        spacing = 1.0
        candidates = [(1.0, 0.0)]  # no spatial correlation
        if len(nearest):
            spacing = max(float(np.median(nearest)), 1.0)
            candidates += product(CORRELATION_LENGTHS, SPATIAL_SHARES)

        trials = []
        for length, spatial_share in candidates:
            model = cls(known, values, noise, length * spacing, spatial_share)
            kriged, regressors, variance = model._krige(sites, to_site, between)
            for penalty in RIDGE_PENALTIES:
                trials.append(model._regress(values[rows] - kriged, regressors, variance + noise[rows], penalty))
        _, best = min(trials, key=lambda trial: trial[0])
        return best

    def predict(self, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """Return the expected value at `sites` and its standard deviation, each [site]."""
        assert self.coefficients is not None
        kriged, regressors, variance = self._krige(sites, *_distances(sites, self.known))
        return kriged + regressors @ self.coefficients, self.scale * np.sqrt(variance)

    def _krige(self, sites: Sites, to_site: np.ndarray, between: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the neighbours' weighted value, the regressors, and the share of the variance left unexplained.

        The regressors are the weight left for the mean, and how the site's attributes differ from its neighbours'.
        """
        neighbours = sites.neighbours
        covariance_to_site = self.spatial_share * np.exp(-to_site / self.correlation_length)
        covariance_between = self.spatial_share * np.exp(-between / self.correlation_length)
        diagonal = np.arange(neighbours.shape[1])
        covariance_between[:, diagonal, diagonal] = 1 + self.noise[neighbours]
        weights = np.linalg.solve(covariance_between, covariance_to_site[..., None])[..., 0]

        kriged = (weights * self.values[neighbours]).sum(axis=1)
        kriged_attributes = np.einsum("sn,sna->sa", weights, np.nan_to_num(self.known.attributes)[neighbours])
        differences = np.nan_to_num(sites.attributes - kriged_attributes)
        regressors = np.column_stack([1 - weights.sum(axis=1), differences])
        return kriged, regressors, 1 - (weights * covariance_to_site).sum(axis=1)

    def _regress(
        self, residuals: np.ndarray, regressors: np.ndarray, variance: np.ndarray, penalty: float
    ) -> tuple[float, Self]:
        """Fit the ridge regression, and return the negative leave-one-out log-likelihood and the completed model."""
        deviation = np.sqrt(variance)
        mean = np.average(self.values, weights=1 / (1 + self.noise))
        x = regressors / deviation[:, None]
        y = (residuals - mean * regressors[:, 0]) / deviation
        penalties = np.diag([1.0, *np.full(x.shape[1] - 1, penalty)])
        inverse = np.linalg.inv(x.T @ x + penalties)
        coefficients = inverse @ x.T @ y

        leverage = np.einsum("sa,ab,sb->s", x, inverse, x)
        errors = (y - x @ coefficients) / (1 - leverage)
        scale = max(float(np.sqrt((errors**2).mean())), 1e-6)
        loss = np.log(scale) + np.log(deviation).mean()
        coefficients[0] += mean
        return loss, replace(self, coefficients=coefficients, scale=scale, errors=errors / scale)


def _distances(sites: Sites, known: Sites) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances from each site to its neighbours, and between those neighbours. Padding is infinite."""
    # As complex numbers, x + iy.
    site_points = sites.coordinates @ [1, 1j]
    known_points = known.coordinates @ [1, 1j]
    neighbour_points = np.where(sites.neighbours >= 0, known_points[sites.neighbours], np.nan)
    to_site = np.abs(neighbour_points - site_points[:, None])
    between = np.abs(neighbour_points[:, None] - neighbour_points[..., None])
    return np.where(np.isnan(to_site), np.inf, to_site), np.where(np.isnan(between), np.inf, between)
