"""The faster layers give the outputs and gradients of torch's and PyG's own."""

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric.nn import GCNConv

from cbm.production.graph import WellGraph
from cbm.production.inputs.neighbourhoods import Neighbourhoods, adjacency_among
from cbm.production.networks.gru import final_state
from cbm.production.networks.parts import Batch
from cbm.production.networks.spatial import TwoLayerGcn
from tests.fields import make_field


def assert_same_with_gradients(ours, theirs, our_inputs, their_inputs):
    torch.testing.assert_close(ours, theirs)
    direction = torch.randn_like(ours)
    gradients = torch.autograd.grad(ours, our_inputs, direction), torch.autograd.grad(theirs, their_inputs, direction)
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("to_inputs", [False, True])
@pytest.mark.parametrize(("batch", "steps", "features", "hidden"), [(1, 1, 1, 1), (5, 7, 3, 8), (32, 14, 20, 4)])
def test_the_gru_is_torchs(batch, steps, features, hidden, bidirectional, to_inputs):
    torch.manual_seed(0)
    gru = nn.GRU(features, hidden, batch_first=True, bidirectional=bidirectional).double()
    sequence = (3 * torch.randn(steps, batch, features).double()).transpose(0, 1).requires_grad_(to_inputs)
    inputs = [*gru.parameters(), *([sequence] if to_inputs else [])]
    assert_same_with_gradients(final_state(gru, sequence), gru(sequence)[1], inputs, inputs)
    with torch.no_grad():
        torch.testing.assert_close(final_state(gru.float(), sequence.float()), gru(sequence.float())[1])


@pytest.mark.parametrize("steps", [(), (3,)])
def test_two_convolutions_of_a_subgraph_are_pygs_on_the_whole_graph(steps):
    torch.manual_seed(0)
    field, graph, wells = make_field(wells=30), WellGraph(k=2), np.array([4, 17, 4, 29])
    graph.fit(field)
    last, x = np.full(len(wells), len(field) - 1), torch.randn(*steps, 30, 5)
    part = Neighbourhoods(graph, field, last).subgraph(last, wells)
    edges, weights = (tuple(map(torch.from_numpy, each)) for each in (part.edges, part.weights))
    ours = TwoLayerGcn(5, 6)
    nn.init.normal_(ours.first.bias)
    output = ours(Batch(x, x, x[..., part.wells, :], edges, weights, part.near, torch.from_numpy(part.own)))

    first, second = GCNConv(5, 6), GCNConv(6, 6)
    first.load_state_dict(ours.first.state_dict())
    second.load_state_dict(ours.second.state_dict())
    whole = adjacency_among(graph, field, np.arange(30))
    edges = torch.tensor(np.stack([whole.col, whole.row])).long(), torch.tensor(whole.data).float()
    expected = second(first(x, *edges).relu(), *edges).relu()[..., wells, :]
    assert_same_with_gradients(output, expected, [*ours.parameters()], [*first.parameters(), *second.parameters()])
