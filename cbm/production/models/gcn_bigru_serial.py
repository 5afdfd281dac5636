"""The serial variant in the GCN-BiGRU paper: a GCN at every step of the window, then a BiGRU over its outputs."""

from dataclasses import dataclass

from torch import Tensor, nn

from cbm.production.networks.parts import Batch, Recurrent, Sizes
from cbm.production.networks.spatial import GraphForecaster, TwoLayerGcn
from cbm.settings import Count


class SerialBody(nn.Module):
    """The network's body, from a `Batch` with node features at every step to [batch, hidden]."""

    def __init__(self, sizes: Sizes, graph_hidden: int, hidden: int) -> None:
        super().__init__()
        self.gcn = TwoLayerGcn(sizes.node, graph_hidden)
        self.bigru = Recurrent(nn.GRU, graph_hidden, sizes.context, hidden, bidirectional=True)

    def forward(self, batch: Batch) -> Tensor:
        return self.bigru(self.gcn(batch).transpose(0, 1), batch.context)


@dataclass
class GcnBiGruSerial(GraphForecaster):
    """`model=gcn_bigru_serial`. `graph_hidden` is the size of the GCN's output at each step."""

    graph_hidden: Count = 16

    graph_at_every_step = True
    only_gcn_reads_graph = True

    def body(self, sizes: Sizes) -> nn.Module:
        return SerialBody(sizes, self.graph_hidden, self.hidden)
