"""A graph's edges at each step, among the wells then on line, and the part of them that a batch needs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.graph import Graph


@dataclass(frozen=True)
class Subgraph:
    """What two graph layers need for a batch. Nodes are (step, well) pairs: the batch's own first, then by hop."""

    steps: np.ndarray
    wells: np.ndarray
    edges: tuple[np.ndarray, np.ndarray]
    """For the first and the second layer: [2, edge] of source and target nodes."""
    weights: tuple[np.ndarray, np.ndarray]
    near: int
    """How many nodes the first layer must compute."""
    own: np.ndarray
    """[batch]: each sample's node."""


class Neighbourhoods:
    """The normalised adjacency of equation 8 at each step, among the wells that were then on line."""

    def __init__(self, graph: Graph, field: Field, steps: np.ndarray) -> None:
        self.count, self.starts = len(field.names), np.sort(field.start)
        # The graph changes only when a well comes on line.
        online = self.starts.searchsorted(steps, side="right")
        self.sizes = np.unique(online) if field.calendar else np.array([self.count])
        oldest_first = np.argsort(field.start, kind="stable")
        loops, blocks = sparse.eye_array(self.count, format="csr"), []
        for size in self.sizes:
            looped = adjacency_among(graph, field, np.sort(oldest_first[:size])).tocsr() + loops
            root = looped.sum(axis=1) ** -0.5
            blocks.append(looped.multiply(root[:, None]).multiply(root).tocsr())
        self.rows = sparse.vstack(blocks, format="csr")

    def around(self, steps: np.ndarray, wells: np.ndarray) -> Subgraph:
        nodes, own = np.unique(steps.astype(np.int64) * self.count + wells, return_inverse=True)
        nodes, last_edges, last_weights = self._widen(nodes)
        near = len(nodes)
        nodes, first_edges, first_weights = self._widen(nodes)
        return Subgraph(
            *np.divmod(nodes, self.count), (first_edges, last_edges), (first_weights, last_weights), near, own
        )

    def read_by(self, steps: np.ndarray, wells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each is [edge], self-loops included: the reader's place among those given, the well read, and the weight."""
        block = np.minimum(self.sizes.searchsorted(self.starts.searchsorted(steps, side="right")), len(self.sizes) - 1)
        # SciPy's own indexing would take a tenth of a training step.
        rows = block * self.count + wells
        first, counts = self.rows.indptr[rows], self.rows.indptr[rows + 1] - self.rows.indptr[rows]
        readers = np.repeat(np.arange(len(wells)), counts)
        entries = np.arange(len(readers)) + (first + counts - counts.cumsum())[readers]
        return readers, self.rows.indices[entries], self.rows.data[entries].astype(np.float32)

    def _widen(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The nodes followed by their further neighbours, and the edges that end in the nodes."""
        steps, wells = np.divmod(nodes, self.count)
        target, source, weights = self.read_by(steps, wells)
        numbers, widened = pd.factorize(np.concatenate([nodes, steps[target] * self.count + source]))
        return widened, np.stack([numbers[len(nodes) :], target]), weights


def adjacency_among(graph: Graph, field: Field, present: np.ndarray) -> sparse.coo_array:
    """Of the wells at these positions, as a matrix over all wells. Wells that share no calendar have no edges."""
    shape = (len(field.names), len(field.names))
    if not field.calendar or not len(present):
        return sparse.coo_array(shape)
    edges = sparse.coo_array(graph.adjacency(field.wells.iloc[present]), dtype=float)
    if edges.shape != (len(present), len(present)) or not (np.isfinite(edges.data) & (edges.data >= 0)).all():
        raise UserError(
            f"{type(graph).__name__}.adjacency must give a row and a column for each of the {len(present)} wells that "
            "it is handed, with weights that are finite and not negative."
        )
    apart = (edges.row != edges.col) & (edges.data > 0)
    return sparse.coo_array((edges.data[apart], (present[edges.row[apart]], present[edges.col[apart]])), shape)


def edge_table(graph: Graph, history: Field) -> pd.DataFrame:
    """The edges at the end of `history`, along which `target` reads `source`. A symmetric graph lists each once."""
    adjacency = adjacency_among(graph, history, np.flatnonzero(history.start < len(history))).tocsr()
    directed = (adjacency != adjacency.T).nnz > 0
    edges = (adjacency.T if directed else sparse.triu(adjacency)).tocoo()
    places = history.wells.reindex(columns=["x", "y"]).to_numpy(float)
    length = np.linalg.norm(places[edges.row] - places[edges.col], axis=1)
    names = {"source": history.wells.index[edges.row], "target": history.wells.index[edges.col]}
    return pd.DataFrame(names | {"weight": edges.data, "length": length})


def remarks_on(graph: Graph, field: Field) -> list[str]:
    if not field.calendar and len(field.names) > 1:
        return ["The graph has no edges: steps are each well's own age, so neighbours share no dates."]
    return graph.remarks(field)
