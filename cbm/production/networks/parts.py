"""Layers that the networks share."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from cbm.production.data.leads import interpolation


@dataclass(frozen=True)
class Batch:
    sequence: Tensor
    """[batch, step, feature]"""
    context: Tensor
    """[batch, feature]"""
    nodes: Tensor
    """[node, feature], or [step, node, feature] for a graph at every step. Empty for a model with no graph."""
    edges: tuple[Tensor, ...] = ()
    weights: tuple[Tensor, ...] = ()
    near: int = 0
    own: Tensor | None = None
    """See `neighbourhoods.Subgraph` for these four."""
    paths: Tensor | None = None
    """[node, lead, path]: the changes that a neighbour foretells, in units of its reader's scale."""


@dataclass(frozen=True)
class Sizes:
    """The inputs' sizes, which follow from the data."""

    steps: int
    features: int
    context: int
    node: int


class Recurrent(nn.Module):
    """A recurrent layer's last state, joined with the context. Both directions run inside the past window only."""

    def __init__(self, cell: type[nn.RNNBase], features: int, context: int, hidden: int, bidirectional: bool) -> None:
        super().__init__()
        self.cell = cell(features, hidden, batch_first=True, bidirectional=bidirectional)  # type: ignore[call-arg, arg-type]
        self.join = nn.Sequential(nn.Linear(hidden * (1 + bidirectional) + context, hidden), nn.ReLU())

    def forward(self, sequence: Tensor, context: Tensor) -> Tensor:
        _, state = self.cell(sequence)
        last = state[0] if isinstance(state, tuple) else state  # [direction, batch, hidden]
        return self.join(torch.cat([*last, context], dim=-1))


class Temporal(nn.Module):
    """A network that is a recurrent layer alone."""

    def __init__(self, cell: type[nn.RNNBase], sizes: Sizes, hidden: int, bidirectional: bool = False) -> None:
        super().__init__()
        self.recurrent = Recurrent(cell, sizes.features, sizes.context, hidden, bidirectional)

    def forward(self, batch: Batch) -> Tensor:
        return self.recurrent(batch.sequence, batch.context)


class Head(nn.Module):
    """[batch, hidden] to the change at every lead at once, [batch, lead, target], in units of the well's scale."""

    spread: Tensor

    def __init__(
        self, hidden: int, leads: np.ndarray, targets: int, terms: int, dropout: float, from_zero: bool
    ) -> None:
        super().__init__()
        spread = torch.tensor(interpolation(leads, leads[-1]), dtype=torch.float32)  # [lead, knot]
        self.register_buffer("spread", spread, persistent=False)
        self.dropout = nn.Dropout(dropout)
        self.linear = nn.Linear(hidden, spread.shape[1] * targets * terms)
        if from_zero:  # so that training starts from persistence
            nn.init.zeros_(self.linear.weight)
            nn.init.zeros_(self.linear.bias)

    def forward(self, state: Tensor, terms: Tensor) -> Tensor:
        outputs = self.linear(self.dropout(state)).view(len(state), -1, *terms.shape[1:])
        return torch.einsum("lk,bkt->blt", self.spread, (outputs * terms[:, None]).sum(dim=-1))


class Network(nn.Module):
    def __init__(self, body: nn.Module, head: Head) -> None:
        super().__init__()
        self.body, self.head = body, head

    def forward(self, batch: Batch, terms: Tensor) -> Tensor:
        return self.head(self.body(batch), terms)
