"""The model of the GCN-BiGRU paper: a GCN and a BiGRU in parallel, combined by gates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd
import torch
from torch import Tensor, nn

from cbm.production.data.field import Field
from cbm.production.networks.parts import Batch, Recurrent, Sizes
from cbm.production.networks.spatial import GraphForecaster, TwoLayerGcn


class GatedFusion(nn.Module):
    """Adds two branches, each [batch, hidden], after multiplying each by its own sigmoid gate (equations 20 to 22)."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.temporal, self.spatial = (
            nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, hidden), nn.Sigmoid()) for _ in range(2)
        )

    def forward(self, temporal: Tensor, spatial: Tensor) -> Tensor:
        return self.temporal(temporal) * temporal + self.spatial(spatial) * spatial


class Concatenation(nn.Module):
    """Combines two branches with one linear layer: a control with about as many weights as `GatedFusion`."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.linear = nn.Linear(2 * hidden, hidden)

    def forward(self, temporal: Tensor, spatial: Tensor) -> Tensor:
        return self.linear(torch.cat([temporal, spatial], dim=-1))


FUSIONS = {"gates": GatedFusion, "concatenation": Concatenation}


class ParallelBody(nn.Module):
    """The network's body: a BiGRU on the well's own history and a GCN on its neighbours, fused to [batch, hidden]."""

    def __init__(self, sizes: Sizes, hidden: int, fusion: str) -> None:
        super().__init__()
        self.bigru = Recurrent(nn.GRU, sizes.features, sizes.context, hidden, bidirectional=True)
        self.gcn = TwoLayerGcn(sizes.node, hidden)
        self.fusion = FUSIONS[fusion](hidden)

    def branches(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the outputs of the temporal (BiGRU) and the spatial (GCN) branch, each [batch, hidden]."""
        return self.bigru(batch.sequence, batch.context), self.gcn(batch)

    def forward(self, batch: Batch) -> Tensor:
        return self.fusion(*self.branches(batch))


@dataclass
class GcnBiGru(GraphForecaster):
    """`model=gcn_bigru`. conf/model/gcn_bigru.yaml explains the settings."""

    fusion: Literal["gates", "concatenation"] = "gates"

    only_gcn_reads_graph = True

    def body(self, sizes: Sizes) -> nn.Module:
        return ParallelBody(sizes, self.hidden, self.fusion)

    def describe(self, history: Field, wells: Sequence[str]) -> dict[str, pd.DataFrame]:
        """Add `gates.csv`, the mean value of each gate for each well. It describes the network, not the reservoir."""
        tables = super().describe(history, wells)
        body = self.network.body
        if isinstance(body, ParallelBody) and isinstance(body.fusion, GatedFusion):
            with torch.no_grad():
                temporal, spatial = body.branches(self.read(history, wells)[0])
                gates = {"temporal": body.fusion.temporal(temporal), "spatial": body.fusion.spatial(spatial)}
            age = (len(history) - history.start[history.positions(wells)]) * history.step.days
            openings = {name: gate.mean(dim=-1).numpy() for name, gate in gates.items()}
            tables["gates.csv"] = pd.DataFrame({"well": wells, "age_days": age, **openings})
        return tables
