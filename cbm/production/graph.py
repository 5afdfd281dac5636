"""The contract of a graph of wells, and the paper's: equations 9 to 15 of the GCN-BiGRU paper."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, spatial

from cbm.production.data.attributes import AttributeScaler
from cbm.production.data.field import Field
from cbm.settings import NotNegative, Positive, Settings, Whole
from cbm.words import counted


class Graph(Settings, ABC):
    """Training, forecasts and edges.csv all take their edges from `adjacency`."""

    config_group = "graph"

    def fit(self, train: Field) -> None:
        """Learn from the training wells and their records."""

    @abstractmethod
    def adjacency(self, wells: pd.DataFrame) -> Any:
        """[well, well], dense or sparse: row i has the weights, none negative, with which well i reads the others.

        `wells` are the rows of the wells table that are on line at some step. Training may not have seen them.
        Self-loops and normalising are added afterwards.
        """

    def save(self, folder: Path) -> None:
        """Write what `fit` learned into an existing folder, with no pickle."""

    def load(self, folder: Path) -> None:
        """Take up what `save` wrote."""

    def remarks(self, field: Field) -> list[str]:
        """What the user should know of its edges on this field."""
        return []


@dataclass
class WellGraph(Graph):
    """conf/graph/knn_geology.yaml explains each setting."""

    k: Whole = 5
    depth_weight: NotNegative = 1.0
    attributes: Sequence[str] = ("thickness", "gas_content", "reservoir_pressure")
    sigma: Positive = 1.0
    rescale: bool = True
    shuffle_seed: Whole | None = None
    scaler: AttributeScaler = field(default_factory=AttributeScaler, init=False)
    typical_distance: float = field(default=1.0, init=False)

    def fit(self, train: Field) -> None:
        """Take the attributes' statistics from the training wells."""
        self.scaler = AttributeScaler.fit(train.wells, self.attributes)
        distances = self._unlikeness(self.scaler.apply(train.wells), *self._nearest(self._places(train.wells)))
        self.typical_distance = float(distances.mean()) if self.rescale and distances.any() else 1.0

    def adjacency(self, wells: pd.DataFrame) -> sparse.csr_array:
        source, target = self._nearest(self._places(wells))
        unlikeness = self._unlikeness(self.scaler.apply(wells), source, target) / self.typical_distance
        nodes = np.arange(len(wells))
        if self.shuffle_seed is not None:
            lots = [hashlib.sha256(f"{self.shuffle_seed} {name}".encode()).hexdigest() for name in wells.index]
            nodes = np.argsort(lots)
        weights = np.exp(-unlikeness / self.sigma**2)
        directed = sparse.csr_array((weights, (nodes[source], nodes[target])), (len(wells), len(wells)))
        return directed.maximum(directed.T).tocsr()

    def save(self, folder: Path) -> None:
        state = {"scaler": asdict(self.scaler), "typical_distance": self.typical_distance}
        (folder / "graph.json").write_text(json.dumps(state))

    def load(self, folder: Path) -> None:
        state = json.loads((folder / "graph.json").read_text())
        self.scaler, self.typical_distance = AttributeScaler(**state["scaler"]), state["typical_distance"]

    def remarks(self, field: Field) -> list[str]:
        if not self.k or len(field.names) == 1:
            return []
        placed = int((~np.isnan(self._places(field.wells)[:, 0])).sum())
        if placed < 2:
            return ["The graph has no edges: it needs a wells table with coordinates."]
        notes = []
        if unplaced := len(field.wells) - placed:
            notes.append(f"The graph gives no neighbours to {counted(unplaced, 'well')} with no coordinates.")
        if self.attributes and not self.scaler.names:
            notes.append(f"The graph's edges have equal weights: the wells table has no {', '.join(self.attributes)}.")
        return notes

    def _places(self, wells: pd.DataFrame) -> np.ndarray:
        """[well, 3]: x, y and weighted depth. A depth that is not known adds nothing to a distance."""
        places = wells.reindex(columns=["x", "y", "depth"]).to_numpy(float) * [1, 1, self.depth_weight]
        places[np.isnan(places[:, :2]).any(axis=1)] = np.nan
        return places

    def _nearest(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each well's K nearest by equation 9, as pairs of positions."""
        placed = np.flatnonzero(~np.isnan(places[:, 0]))
        k, points = min(self.k, len(placed) - 1), places[placed]
        if k < 1:
            return np.empty(0, int), np.empty(0, int)
        tree, own = spatial.KDTree(points[:, :2]), np.arange(len(points))
        nearest, pending, candidates = np.empty((len(points), k), int), own, 2 * k
        # Equation 9 is never less than the distance on the map, so widen the search until no further well can win.
        while len(pending):
            candidates = min(2 * candidates, len(points))
            flat, found = tree.query(points[pending, :2], candidates)
            distance = flat + np.nan_to_num(np.abs(points[found, 2] - points[pending, 2, None]))
            distance[found == pending[:, None]] = np.inf
            order = np.lexsort((found, distance))[:, :k]
            nearest[pending] = np.take_along_axis(found, order, axis=1)
            kth = np.take_along_axis(distance, order[:, -1:], axis=1)[:, 0]
            pending = pending[(kth > flat[:, -1]) & (candidates < len(points))]
        return placed[own.repeat(k)], placed[nearest.ravel()]

    @staticmethod
    def _unlikeness(attributes: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        return ((attributes[source] - attributes[target]).astype(float) ** 2).sum(axis=1)
