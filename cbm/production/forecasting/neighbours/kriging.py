"""Kriging over a graph's neighbours, with a ridge regression on attributes, tuned by leaving each well out."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from cbm.production.graph import Graph
from cbm.settings import Count, NotNegative, Positive, Settings

REACHES = (1.0, 3.0, 9.0)  # times the usual distance to a neighbour, at which likeness has fallen to 1/e
SHARED = (0.0, 0.3, 0.55, 0.75, 0.9)  # of the variance, that two wells at one place have in common
RIDGES = (10.0, 30.0, 100.0, 1e4)
MOST_LEFT_OUT = 400


@dataclass(frozen=True)
class NeighbourSettings(Settings):
    """conf/task/production.yaml explains each setting."""

    config_group = "neighbours"

    months: Count = 36
    most: Count = 16
    floor: Positive = 0.5
    widening: NotNegative = 1.35
    lean: bool = True
    half_taken: Positive | None = 1.0


class Sites(NamedTuple):
    places: np.ndarray
    """[site, (x, y)], or NaN."""
    attributes: np.ndarray
    """[site, attribute] as z-scores, or NaN."""
    neighbours: np.ndarray
    """[site, neighbour]: positions among the known wells, filled up with -1."""

    def of(self, rows: np.ndarray) -> "Sites":
        return Sites(*(values[rows] for values in self))

    def with_only(self, attributes: np.ndarray) -> "Sites":
        return self._replace(attributes=self.attributes[:, attributes])


def places_of(wells: pd.DataFrame) -> np.ndarray:
    return wells.reindex(columns=["x", "y"]).to_numpy(float)


def linked(graph: Graph, wells: pd.DataFrame, rows: np.ndarray, known: np.ndarray, most: int) -> np.ndarray:
    """[row, neighbour]: of the wells at the positions `known`, the nearest that lie within two edges."""
    edges = sparse.csr_array(graph.adjacency(wells) > 0).astype(np.float32)
    row, other = (edges[rows] + edges[rows] @ edges)[:, known].nonzero()
    places = places_of(wells)
    distance = np.hypot(*(places[rows[row]] - places[known[other]]).T)
    kept = np.flatnonzero(np.isfinite(distance) & (rows[row] != known[other]))
    kept = kept[np.lexsort((distance[kept], row[kept]))]
    row, other = row[kept], other[kept]
    rank = np.arange(len(row)) - row.searchsorted(row)
    found = np.full((len(rows), most), -1)
    found[row[rank < most], rank[rank < most]] = other[rank < most]
    return found


@dataclass(frozen=True)
class Kriging:
    known: Sites
    values: np.ndarray
    noise: np.ndarray
    """[known well]: the variance that its short history adds, as a share of the whole."""
    reach: float = 1.0
    shared: float = 0.0
    slopes: np.ndarray | None = None
    """The mean, and then one for each attribute."""
    scale: float = 1.0
    errors: np.ndarray | None = None
    """Of the wells that were left out, each over its own spread."""

    @classmethod
    def fit(cls, known: Sites, values: np.ndarray, noise: np.ndarray) -> Self:
        rows = np.unique(np.linspace(0, len(values) - 1, min(len(values), MOST_LEFT_OUT)).astype(int))
        sites = known.of(rows)
        to_site, between = _distances(sites, known)
        nearest = to_site[:, :5][np.isfinite(to_site[:, :5])]
        spacing = max(float(np.median(nearest)), 1.0) if len(nearest) else 1.0
        options = [(1.0, 0.0), *(product(REACHES, SHARED[1:]) if len(nearest) else ())]
        trials = []
        for reach, shared in options:
            bare = cls(known, values, noise, reach * spacing, shared)
            kriged, terms, variance = bare._kriged(sites, to_site, between)
            trials += [bare._regressed(values[rows] - kriged, terms, variance + noise[rows], each) for each in RIDGES]
        return min(trials, key=lambda trial: trial[0])[1]

    def at(self, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """[site] twice: the expected value and its spread."""
        assert self.slopes is not None
        kriged, terms, variance = self._kriged(sites, *_distances(sites, self.known))
        return kriged + terms @ self.slopes, self.scale * np.sqrt(variance)

    def _kriged(self, sites: Sites, to_site: np.ndarray, between: np.ndarray) -> tuple[np.ndarray, ...]:
        """The neighbours' weighted value, how the site's attributes differ from theirs, and the variance left."""
        near = sites.neighbours
        likeness = self.shared * np.exp(-to_site / self.reach)
        among = self.shared * np.exp(-between / self.reach)
        diagonal = np.arange(near.shape[1])
        among[:, diagonal, diagonal] = 1 + self.noise[near]
        weights = np.linalg.solve(among, likeness[..., None])[..., 0]
        theirs = np.einsum("sn,sna->sa", weights, np.nan_to_num(self.known.attributes)[near])
        terms = np.column_stack([1 - weights.sum(axis=1), np.nan_to_num(sites.attributes - theirs)])
        return (weights * self.values[near]).sum(axis=1), terms, 1 - (weights * likeness).sum(axis=1)

    def _regressed(self, left: np.ndarray, terms: np.ndarray, variance: np.ndarray, ridge: float) -> tuple[float, Self]:
        """With its slopes, and the minus log-likelihood of the wells when each is left out."""
        spread, mean = np.sqrt(variance), np.average(self.values, weights=1 / (1 + self.noise))
        x, y = terms / spread[:, None], (left - mean * terms[:, 0]) / spread
        inverse = np.linalg.inv(x.T @ x + np.diag([1.0, *np.full(x.shape[1] - 1, ridge)]))
        slopes = inverse @ x.T @ y
        errors = (y - x @ slopes) / (1 - np.einsum("sa,ab,sb->s", x, inverse, x))
        scale = max(float(np.sqrt((errors**2).mean())), 1e-6)
        slopes[0] += mean
        return np.log(scale) + np.log(spread).mean(), replace(self, slopes=slopes, scale=scale, errors=errors / scale)


def _distances(sites: Sites, known: Sites) -> tuple[np.ndarray, np.ndarray]:
    """From each site to its neighbours, and between those; infinite where a place in the list is empty."""
    theirs = np.where(sites.neighbours >= 0, (known.places @ [1, 1j])[sites.neighbours], np.nan)
    to_site, between = np.abs(theirs - (sites.places @ [1, 1j])[:, None]), np.abs(theirs[:, None] - theirs[..., None])
    return np.where(np.isnan(to_site), np.inf, to_site), np.where(np.isnan(between), np.inf, between)
