"""The graph branch of the GCN-BiGRU model by itself."""

from torch import nn

from cbm.production.networks.parts import Sizes
from cbm.production.networks.spatial import GraphForecaster, TwoLayerGcn


class Gcn(GraphForecaster):
    """`model=gcn`: two graph convolutions over the recent history of a well and its neighbours."""

    only_gcn_reads_graph = True

    def body(self, sizes: Sizes) -> nn.Module:
        return TwoLayerGcn(sizes.node, self.hidden)
