"""The back-propagation neural network (BPNN) baseline of the GCN-BiGRU paper."""

import torch
from torch import Tensor, nn

from cbm.production.networks.forecaster import NetworkForecaster
from cbm.production.networks.parts import Batch, Sizes


class Dense(nn.Module):
    """Two dense layers on the flattened window and the context: from a `Batch` to [batch, hidden]."""

    def __init__(self, sizes: Sizes, hidden: int) -> None:
        super().__init__()
        inputs = sizes.steps * sizes.features + sizes.context
        self.layers = nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU())

    def forward(self, batch: Batch) -> Tensor:
        return self.layers(torch.cat([batch.sequence.flatten(1), batch.context], dim=-1))


class Bpnn(NetworkForecaster):
    """`model=bpnn`: a feed-forward network on each well's own history."""

    def body(self, sizes: Sizes) -> nn.Module:
        return Dense(sizes, self.hidden)
