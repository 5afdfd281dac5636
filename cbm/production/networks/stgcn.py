"""STGCN (Yu, Yin and Zhu, IJCAI 2018), as a plain PyTorch Geometric module. It imports nothing from cbm."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GraphConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm


class GatedTemporalConv(nn.Module):
    """A convolution over time with a gated linear unit. It shortens [batch, time, node, feature] by `kernel` - 1."""

    def __init__(self, in_channels: int, out_channels: int, kernel: int) -> None:
        super().__init__()
        self.kernel = kernel
        self.linear = nn.Linear(kernel * in_channels, 2 * out_channels)

    def forward(self, x: Tensor) -> Tensor:
        steps = x.shape[1] - self.kernel + 1
        stacked = torch.cat([x[:, lag : lag + steps] for lag in range(self.kernel)], dim=-1)
        return nn.functional.glu(self.linear(stacked))


class Stgcn(nn.Module):
    """One spatio-temporal block, and then a temporal convolution over all the steps that remain.

    The block is a temporal convolution, a first-order graph convolution, and another temporal convolution. A well's own
    features have their own weights in the graph convolution, so the well's level is not averaged with its neighbours'.

    Args:
        in_channels: The number of features of `x`.
        out_channels: The number of outputs for each node.
        window: The number of steps of `x`.
        channels: The width of the block.
        kernel: The number of steps that each of the block's temporal convolutions reads, if the window has room.
    """

    def __init__(self, in_channels: int, out_channels: int, window: int, channels: int = 16, kernel: int = 3) -> None:
        super().__init__()
        kernel = min(kernel, (window + 1) // 2)
        self.before = GatedTemporalConv(in_channels, channels, kernel)
        self.spatial = GraphConv(channels, channels)
        self.after = GatedTemporalConv(channels, channels, kernel)
        self.output = GatedTemporalConv(channels, out_channels, window - 2 * (kernel - 1))

    def forward(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor) -> Tensor:
        """Map `x`, [batch, time, node, feature], to [batch, node, out_channels]."""
        edge_index, edge_weight = gcn_norm(edge_index, edge_weight, x.shape[2], add_self_loops=False)
        x = self.spatial(self.before(x), edge_index, edge_weight).relu()
        return self.output(self.after(x))[:, 0]
