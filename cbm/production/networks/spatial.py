"""What the networks with a graph share."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from cbm.production.data.attributes import AttributeScaler
from cbm.production.data.field import Field
from cbm.production.graph import Graph, WellGraph
from cbm.production.inputs.neighbourhoods import Neighbourhoods, edge_table, remarks_on
from cbm.production.inputs.windows import Windows
from cbm.production.networks.forecaster import Batcher, NetworkForecaster
from cbm.production.networks.parts import Batch

PAPER_ATTRIBUTES = ("depth", "thickness", "gas_content", "reservoir_pressure")


class TwoLayerGcn(nn.Module):
    """Equation 8, for the batch's own wells: [..., batch, hidden].

    The weights come normalised over the whole graph, since a batch holds only two hops of it.
    """

    def __init__(self, features: int, hidden: int) -> None:
        super().__init__()
        self.first = GCNConv(features, hidden, normalize=False)
        self.second = GCNConv(hidden, hidden, normalize=False)

    def forward(self, batch: Batch) -> Tensor:
        near = self.first(batch.nodes, batch.edges[0], batch.weights[0])[..., : batch.near, :].relu()
        return self.second(near, batch.edges[1], batch.weights[1])[..., batch.own, :].relu()


@dataclass
class GraphForecaster(NetworkForecaster):
    """A node's features are its well's recent past and its attributes."""

    graph: Graph = field(default_factory=WellGraph)
    attributes: Sequence[str] | None = None

    kept: tuple | None = field(default=None, init=False, repr=False)

    graph_at_every_step: ClassVar[bool] = False

    def fit_wells(self, train: Field) -> None:
        self.graph.fit(train)
        if not self.fine_tuning:
            # Beside relative windows, attributes only let the network tell its training wells apart, and overfit.
            usual = PAPER_ATTRIBUTES if self.trainer.scaling == "zscore" else ()
            self.scaler = AttributeScaler.fit(train.wells, usual if self.attributes is None else self.attributes)

    def uses_neighbours(self, field: Field) -> bool:
        return field.calendar

    def batcher(self, field: Field, windows: Windows, steps: np.ndarray) -> Batcher:
        own, (neighbourhoods, attributes) = super().batcher(field, windows, steps), self.layout(field, steps)
        dropped = len(field) - len(windows.series)

        def batch(origins: np.ndarray, wells: np.ndarray, device: torch.device) -> Batch:
            around = neighbourhoods.around(origins + dropped, wells)
            where, static = (around.steps - dropped, around.wells), attributes[around.wells]
            past = windows.sequence(*where).transpose(1, 0, 2) if self.graph_at_every_step else windows.node(*where)
            nodes = np.concatenate([past, np.broadcast_to(static, (*past.shape[:-1], static.shape[1]))], axis=-1)
            return replace(
                own(origins, wells, device),
                nodes=torch.from_numpy(nodes).to(device),
                edges=tuple(torch.from_numpy(edges).to(device) for edges in around.edges),
                weights=tuple(torch.from_numpy(weights).to(device) for weights in around.weights),
                near=around.near,
                own=torch.from_numpy(around.own).to(device),
            )

        return batch

    def layout(self, field: Field, steps: np.ndarray) -> tuple[Neighbourhoods, np.ndarray]:
        """The graph and the attributes. The last are kept: a backtest asks for the same at most of its origins."""
        key = field.calendar, np.where(field.start < len(field), field.start, -1).tobytes()
        alone = len(steps) == 1 and steps[0] == len(field) - 1
        if alone and self.kept and self.kept[0] is field.wells and self.kept[1] == key:
            return self.kept[2]
        # Another field's attributes may lie far outside what training saw.
        layout = Neighbourhoods(self.graph, field, steps), self.scaler.apply(field.wells).clip(-3, 3)
        self.kept = (field.wells, key, layout) if alone else None
        return layout

    def describe(self, history: Field, wells: Sequence[str]) -> dict[str, pd.DataFrame]:
        return {"edges.csv": edge_table(self.graph, history)}

    def remarks(self, field: Field) -> list[str]:
        lacking = [name for name in self.scaler.names if name not in field.wells or field.wells[name].isna().all()]
        notes = [f"The network reads {', '.join(lacking)}, which the wells table lacks: it takes the training mean."]
        return remarks_on(self.graph, field) + (notes if lacking else [])

    def state(self) -> dict[str, Any]:
        return super().state() | {"attributes": asdict(self.scaler)}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.scaler = AttributeScaler(**state["attributes"])

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "graph").mkdir()
        self.graph.save(folder / "graph")

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.graph.load(folder / "graph")
