"""A BiGRU on a well's own past, and attention over its neighbours, whose changes it can pass on at their lag."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax

from cbm.production.data.field import Field
from cbm.production.data.leads import interpolation, knots
from cbm.production.data.step import ByStep
from cbm.production.inputs.precursors import PATHS, Precursors
from cbm.production.inputs.windows import Windows
from cbm.production.networks.forecaster import Batcher, NetworkForecaster
from cbm.production.networks.parts import Batch, Network, Recurrent, Sizes
from cbm.production.networks.spatial import GraphForecaster
from cbm.settings import Count

SHARPNESS = 10.0  # before any training, 0.1 more evidence of a lead makes a neighbour e times as well heard


class NeighbourAttention(MessagePassing):
    """From one node an edge to the wells that read them. There are no self-loops, so nothing averages a well away."""

    from_knots: Tensor
    to_every_lead: Tensor

    def __init__(self, features: int, hidden: int, knots: np.ndarray, leads: np.ndarray) -> None:
        super().__init__(aggr="sum", node_dim=0)
        self.hidden = hidden
        self.neighbour, self.reader = nn.Linear(features, hidden), nn.Linear(hidden, hidden, bias=False)
        self.score, self.gains = nn.Linear(hidden, 1, bias=False), nn.Linear(hidden, len(knots) * PATHS)
        nn.init.zeros_(self.gains.weight)  # so that training starts from persistence
        nn.init.zeros_(self.gains.bias)
        from_knots, to_every_lead = interpolation(knots, knots[-1])[leads - 1], interpolation(leads, leads[-1])
        self.register_buffer("from_knots", torch.tensor(from_knots, dtype=torch.float32), persistent=False)
        self.register_buffer("to_every_lead", torch.tensor(to_every_lead, dtype=torch.float32), persistent=False)

    def forward(self, own: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """What each well hears, [batch, hidden], and the change of its gas that follows, [batch, lead]."""
        assert batch.paths is not None
        readers = batch.edges[0][1]
        pairs = (self.neighbour(batch.nodes) + self.reader(own)[readers]).relu()  # [edge, hidden]
        prior = SHARPNESS * batch.nodes[:, 0] + batch.weights[0].log()
        attention = softmax(self.score(pairs)[:, 0] + prior, readers, num_nodes=len(own))
        gains = torch.einsum("lk,ekp->elp", self.from_knots, self.gains(pairs).unflatten(1, (-1, PATHS)))
        said = torch.cat([pairs, (gains * batch.paths).sum(dim=-1)], dim=-1)
        heard = self.propagate(batch.edges[0], said=(said, None), attention=attention, size=(len(said), len(own)))
        return heard[:, : self.hidden], heard[:, self.hidden :] @ self.to_every_lead.T

    def message(self, said_j: Tensor, attention: Tensor) -> Tensor:
        return attention[:, None] * said_j


class Attending(nn.Module):
    def __init__(self, sizes: Sizes, hidden: int, knots: np.ndarray, leads: np.ndarray) -> None:
        super().__init__()
        self.bigru = Recurrent(nn.GRU, sizes.features, sizes.context, hidden, bidirectional=True)
        self.attention = NeighbourAttention(sizes.node, hidden, knots, leads)
        self.join = nn.Linear(hidden, hidden, bias=False)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        own = self.bigru(batch.sequence, batch.context)
        heard, change = self.attention(own, batch)
        return own + self.join(heard), change


class WithNeighboursChange(Network):
    def forward(self, batch: Batch, terms: Tensor) -> Tensor:
        state, passed_on = self.body(batch)
        change = self.head(state, terms)
        return change + nn.functional.pad(passed_on[..., None], (0, change.shape[-1] - 1))  # gas comes first


@dataclass
class AttentionBiGru(GraphForecaster):
    """conf/model/attention_bigru.yaml explains each setting."""

    longest_lag: ByStep[Count] = ByStep(day=60, month=6)
    span: ByStep[Count] = ByStep(day=365, month=60)

    network_type = WithNeighboursChange

    def body(self, sizes: Sizes) -> nn.Module:
        return Attending(sizes, self.hidden, *self._leads())

    def _leads(self) -> tuple[np.ndarray, np.ndarray]:
        """The knots, and the leads at which paths are read: each one up to the longest lag, and then the knots."""
        assert self.horizon is not None
        at_knots = knots(self.horizon, self.recipe.knots)
        reach = min(max(self.longest_lag.day, self.longest_lag.month), self.horizon)
        return at_knots, np.union1d(np.arange(1, reach + 1), at_knots)

    def batcher(self, field: Field, windows: Windows, steps: np.ndarray) -> Batcher:
        own = NetworkForecaster.batcher(self, field, windows, steps)
        neighbourhoods, attributes = self.layout(field, steps)
        precursors = Precursors(field, int(steps.min()), self.span[field.step], self.longest_lag[field.step])
        dropped, (_, leads) = len(field) - len(windows.series), self._leads()

        def batch(origins: np.ndarray, wells: np.ndarray, device: torch.device) -> Batch:
            readers, neighbours, weights = neighbourhoods.read_by(origins + dropped, wells)
            apart = neighbours != wells[readers]
            readers, neighbours, weights = readers[apart], neighbours[apart], weights[apart]
            features, paths = precursors.along(origins[readers] + dropped, wells[readers], neighbours, leads)
            scale = windows.anchors(origins, wells).scale[readers, :1, None]
            return replace(
                own(origins, wells, device),
                nodes=torch.from_numpy(np.hstack([features, attributes[neighbours]])).to(device),
                edges=(torch.from_numpy(np.stack([np.arange(len(readers)), readers])).to(device),),
                weights=(torch.from_numpy(weights).clamp(min=1e-30).to(device),),
                paths=torch.from_numpy(paths / scale).to(device),
            )

        return batch
