"""A BiGRU on a well's own history, with attention over its neighbours, whose changes it can copy with a lag."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax

from cbm.production.data.field import Field
from cbm.production.data.leads import interpolation, knots
from cbm.production.data.step import ByStep
from cbm.production.inputs.lagged_neighbours import PATHS, LaggedNeighbours
from cbm.production.inputs.windows import Windows
from cbm.production.networks.batching import Batcher
from cbm.production.networks.forecaster import NetworkForecaster
from cbm.production.networks.parts import Batch, Network, Recurrent, Sizes
from cbm.production.networks.spatial import GraphForecaster
from cbm.settings import Count

EVIDENCE_WEIGHT = 10.0
"""Before training, 0.1 more evidence that a neighbour leads multiplies its attention weight by e."""


class NeighbourAttention(MessagePassing):
    """Attention over each well's neighbours. The batch has one node for each edge, and no self-loops.

    Args:
        features: The number of features of an edge.
        hidden: The size of a well's state.
        knots: The leads at which the layer predicts a gain for each of a neighbour's paths.
        leads: The leads at which `Batch.paths` are given.
    """

    from_knots: Tensor
    to_every_lead: Tensor

    def __init__(self, features: int, hidden: int, knots: np.ndarray, leads: np.ndarray) -> None:
        super().__init__(aggr="sum", node_dim=0)
        self.hidden = hidden
        self.neighbour = nn.Linear(features, hidden)
        self.reader = nn.Linear(hidden, hidden, bias=False)
        self.score = nn.Linear(hidden, 1, bias=False)
        self.gains = nn.Linear(hidden, len(knots) * PATHS)
        nn.init.zeros_(self.gains.weight)  # so that training starts from persistence
        nn.init.zeros_(self.gains.bias)
        from_knots = interpolation(knots, knots[-1])[leads - 1]
        to_every_lead = interpolation(leads, leads[-1])
        self.register_buffer("from_knots", torch.tensor(from_knots, dtype=torch.float32), persistent=False)
        self.register_buffer("to_every_lead", torch.tensor(to_every_lead, dtype=torch.float32), persistent=False)

    def forward(self, own: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Attend from each well's state `own` ([batch, hidden]) to its neighbours.

        Returns:
            A summary of the neighbours, [batch, hidden], and the change in gas that they imply, [batch, lead].
        """
        assert batch.paths is not None
        samples = batch.edges[0][1]
        pairs = (self.neighbour(batch.nodes) + self.reader(own)[samples]).relu()  # [edge, hidden]
        prior = EVIDENCE_WEIGHT * batch.nodes[:, 0] + batch.weights[0].log()
        attention = softmax(self.score(pairs)[:, 0] + prior, samples, num_nodes=len(own))
        knot_gains = self.gains(pairs).unflatten(1, (-1, PATHS))
        gains = torch.einsum("lk,ekp->elp", self.from_knots, knot_gains)
        changes = (gains * batch.paths).sum(dim=-1)
        messages = torch.cat([pairs, changes], dim=-1)
        size = len(messages), len(own)
        pooled = self.propagate(batch.edges[0], messages=(messages, None), attention=attention, size=size)
        summary = pooled[:, : self.hidden]
        change = pooled[:, self.hidden :] @ self.to_every_lead.T
        return summary, change

    def message(self, messages_j: Tensor, attention: Tensor) -> Tensor:
        """Weight each edge's message by its attention. `propagate` calls this."""
        return attention[:, None] * messages_j


class AttentionBody(nn.Module):
    """The network's body. It returns a state, [batch, hidden], and the neighbours' change in gas, [batch, lead]."""

    def __init__(self, sizes: Sizes, hidden: int, knots: np.ndarray, leads: np.ndarray) -> None:
        super().__init__()
        self.bigru = Recurrent(nn.GRU, sizes.features, sizes.context, hidden, bidirectional=True)
        self.attention = NeighbourAttention(sizes.node, hidden, knots, leads)
        self.join = nn.Linear(hidden, hidden, bias=False)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        own = self.bigru(batch.sequence, batch.context)
        summary, change = self.attention(own, batch)
        return own + self.join(summary), change


class AttentionNetwork(Network):
    """A network that adds the change implied by the neighbours to the head's forecast of gas."""

    def forward(self, batch: Batch, terms: Tensor) -> Tensor:
        state, neighbour_change = self.body(batch)
        change = self.head(state, terms)
        return change + nn.functional.pad(neighbour_change[..., None], (0, change.shape[-1] - 1))  # gas comes first


@dataclass
class AttentionBiGru(GraphForecaster):
    """`model=attention_bigru`. conf/model/attention_bigru.yaml explains the settings."""

    longest_lag: ByStep[Count] = ByStep(day=60, month=6)
    span: ByStep[Count] = ByStep(day=365, month=60)

    network_type = AttentionNetwork

    def body(self, sizes: Sizes) -> nn.Module:
        return AttentionBody(sizes, self.hidden, *self._leads())

    def _leads(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the knots, and the leads of the paths: every lead up to the longest lag, then the knots."""
        assert self.horizon is not None
        at_knots = knots(self.horizon, self.recipe.knots)
        reach = min(max(self.longest_lag.day, self.longest_lag.month), self.horizon)
        return at_knots, np.union1d(np.arange(1, reach + 1), at_knots)

    def batcher(self, field: Field, windows: Windows, steps: np.ndarray) -> Batcher:
        """Return a function that builds batches with one node for each edge from a neighbour to a well."""
        own_inputs = NetworkForecaster.batcher(self, field, windows, steps)
        neighbourhoods, attributes = self.layout(field, steps)
        lagged = LaggedNeighbours(field, int(steps.min()), self.span[field.step], self.longest_lag[field.step])
        offset = len(field) - len(windows.series)
        _, leads = self._leads()

        def batch(origins: np.ndarray, wells: np.ndarray, device: torch.device) -> Batch:
            samples, neighbours, weights = neighbourhoods.edges_into(origins + offset, wells)
            not_self = neighbours != wells[samples]
            samples = samples[not_self]
            neighbours = neighbours[not_self]
            weights = weights[not_self]
            features, paths = lagged.project_changes(origins[samples] + offset, wells[samples], neighbours, leads)
            scale = windows.output_scaling(origins, wells).scale[samples, :1, None]
            return replace(
                own_inputs(origins, wells, device),
                nodes=torch.from_numpy(np.hstack([features, attributes[neighbours]])).to(device),
                edges=(torch.from_numpy(np.stack([np.arange(len(samples)), samples])).to(device),),
                weights=(torch.from_numpy(weights).clamp(min=1e-30).to(device),),
                paths=torch.from_numpy(paths / scale).to(device),
            )

        return batch
