"""Directed edges, from the wells whose past changes foretold a well's own in the training records."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse, stats

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.data.step import ByStep
from cbm.production.graph import Graph, WellGraph
from cbm.production.inputs.swings import Swings, tamed
from cbm.settings import Count, ProperShare, Share, Whole
from cbm.words import counted

LAG_BLOCKS = 15  # lags are tested in this many sums of adjacent ones, since each sum costs a pass over all pairs
SLOW_BLOCKS = 4  # a slow swing shows in no single block, so this many are also tested together
PAIRS_AT_ONCE = 1_000_000
CANDIDATES = 100  # sources that are kept for each target, until the opposite edges are known
LEAST_OVERLAP = 10.0  # steps of usual size that are added to every pair's variance, against chance in a few records


@dataclass
class LearnedGraph(Graph):
    """conf/graph/learned.yaml explains each setting."""

    k: Count = 5
    longest_lag: ByStep[Count] = ByStep(day=60, month=6)
    span: ByStep[Count] = ByStep(day=1461, month=240)
    false_edges: ProperShare = 0.05
    least_share: Share = 0.25
    nearest: Whole = 8
    wells: pd.DataFrame = field(init=False, repr=False, compare=False)
    """The coordinates of the wells that had records to learn from."""
    edges: sparse.csr_array = field(init=False, repr=False, compare=False)

    def fit(self, train: Field) -> None:
        step = train.step
        swings = Swings.of(train.channel("gas")[-self.span[step] :], step.pick(day=30, month=6))
        changes = tamed(swings.changes(1), axis=0)
        studied = ((changes != 0).sum(axis=0) > self.longest_lag[step]) & train.calendar
        self.wells = _places(train.wells[studied])
        self.edges = sparse.csr_array((studied.sum(), studied.sum()))
        if studied.sum() > 1:
            self.edges = self._edges(
                _surprises(changes[:, studied], step.pick(day=10, month=2)), self.longest_lag[step]
            )

    def _edges(self, surprises: np.ndarray, longest_lag: int) -> sparse.csr_array:
        evidence = _evidence(surprises, longest_lag, self.false_edges)
        # Wells that follow one leader each tell a little of the others, and must not crowd that leader out.
        evidence = _best(evidence - evidence.minimum(evidence.T) / 2, self.k)
        evidence.data /= evidence.max(axis=1).toarray().repeat(np.diff(evidence.indptr))
        evidence.data[evidence.data < self.least_share] = 0
        evidence.eliminate_zeros()
        return evidence

    def adjacency(self, wells: pd.DataFrame) -> sparse.csr_array:
        found = self._positions(wells)
        known = np.flatnonzero(found >= 0)
        chosen = sparse.csr_array((np.ones(len(known)), (known, found[known])), (len(wells), len(self.wells)))
        learned = chosen @ self.edges @ chosen.T
        if len(known) == len(wells):
            return learned
        # Records say nothing yet of any pair with a new well in it, so there the map stands in.
        near = WellGraph(k=self.nearest, attributes=()).adjacency(wells).tocoo()
        new = (found[near.row] < 0) | (found[near.col] < 0)
        return learned + sparse.csr_array((self.least_share * new, near.coords), near.shape)

    def _positions(self, wells: pd.DataFrame) -> np.ndarray:
        """[well]: among the studied wells, or -1. A well of the same name at another place is another well."""
        found = self.wells.index.get_indexer(wells.index)
        named = np.flatnonzero(found >= 0)
        apart = np.abs(_places(wells).to_numpy()[named] - self.wells.to_numpy()[found[named]])
        found[named[(apart > 50).any(axis=1)]] = -1  # m, more than a new survey would move it
        return found

    def save(self, folder: Path) -> None:
        self.wells[[]].to_parquet(folder / "wells.parquet")
        self.wells.to_parquet(folder / "coordinates.parquet")  # a tracking server gets only the names
        sparse.save_npz(folder / "edges.npz", self.edges)

    def load(self, folder: Path) -> None:
        table = "coordinates.parquet" if (folder / "coordinates.parquet").exists() else "wells.parquet"
        self.wells, self.edges = _places(pd.read_parquet(folder / table)), sparse.load_npz(folder / "edges.npz")

    def remarks(self, field: Field) -> list[str]:
        led = int((self.edges.count_nonzero(axis=1) > 0).sum())
        notes = [f"In the training records, another well leads {led} of the {len(self.wells)} that could be tested."]
        new = self._positions(field.wells) < 0
        placed = _places(field.wells).notna().all(axis=1).to_numpy() & (self.nearest > 0)
        if joined := int((new & placed).sum()):
            notes.append(f"{counted(joined, 'well')} had too few training records to test, and got edges by distance.")
        if alone := int((new & ~placed).sum()):
            notes.append(f"{counted(alone, 'well')} had too few training records to test, and got no edges.")
        return notes


def _places(wells: pd.DataFrame) -> pd.DataFrame:
    return wells.reindex(columns=["x", "y"]).astype(float)


def _evidence(surprises: np.ndarray, longest_lag: int, false_edges: float) -> sparse.csr_array:
    """[target, source]: the squared z-score of the source's most telling lags, where it is more than chance.

    It is a test in Granger's sense: nothing in another well's past foretells a surprise, unless that well leads.
    """
    count, width = surprises.shape[1], math.ceil(longest_lag / LAG_BLOCKS)
    padded = np.pad(surprises, ((longest_lag + width, 0), (0, 0)))
    sums = rolling.mean(padded, width) * np.float32(np.sqrt(width))
    blocks = [sums[-len(surprises) - lag : -lag] for lag in range(1, longest_lag + 1, width)]
    power = sum(np.square(block) for block in blocks) / np.float32(len(blocks))
    tests = 2 * len(blocks) * (count - 1)  # of each target
    threshold = stats.norm.isf(false_edges / tests / 2)

    rows = []
    for targets in np.array_split(np.arange(count), math.ceil(count**2 / PAIRS_AT_ONCE)):
        own = np.ascontiguousarray(surprises[:, targets].T)
        products = [own @ block for block in blocks]
        best = np.zeros_like(products[0])
        for first, product in enumerate(products):
            slow = products[first : first + SLOW_BLOCKS]
            best = np.maximum(best, np.maximum(np.abs(product), np.abs(sum(slow)) / math.sqrt(len(slow))))
        scores = best / np.sqrt(np.square(own) @ power + LEAST_OVERLAP)
        scores[np.arange(len(targets)), targets] = 0
        rows.append(_best(sparse.csr_array(np.where(scores > threshold, scores**2, 0), dtype=float), CANDIDATES))
    return sparse.vstack(rows, format="csr")


def _best(weights: sparse.csr_array, count: int) -> sparse.csr_array:
    """With only the largest of each row."""
    edges = weights.tocoo()
    order = np.lexsort((-edges.data, edges.row))
    rank = np.arange(len(order)) - weights.indptr[edges.row[order]]
    kept = order[rank < count]
    return sparse.csr_array((edges.data[kept], (edges.row[kept], edges.col[kept])), weights.shape)


def _surprises(changes: np.ndarray, order: int) -> np.ndarray:
    """[time, well]: what each well's own past leaves of its changes, with a spread of 1 where it moved."""
    moved = changes != 0
    # Clipping an outage leaves a pattern of its own, which the second autoregression takes out.
    left = _unexplained(tamed(_unexplained(changes, order) * moved, axis=0), order) * moved
    return left / np.sqrt(np.square(left).sum(axis=0) / moved.sum(axis=0, dtype=np.float32) + 1e-12)


def _unexplained(series: np.ndarray, order: int) -> np.ndarray:
    """The residuals of an autoregression for each well."""
    left = np.empty_like(series)
    for well, own in enumerate(series.T.astype(float)):
        past = np.lib.stride_tricks.sliding_window_view(np.pad(own, (order, 0))[:-1], order)
        gram = past.T @ past
        ridge = (1e-4 * gram.trace() + 1e-12) * np.eye(order)
        left[:, well] = own - past @ np.linalg.solve(gram + ridge, own @ past)
    return left
