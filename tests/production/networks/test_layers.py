"""The faster layers give the outputs and gradients of torch's and PyG's own."""

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric.nn import GCNConv

from cbm.production.graph import WellGraph
from cbm.production.inputs.neighbourhoods import Neighbourhoods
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


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("window", [(), (3,)])
@pytest.mark.parametrize("step", [4, 70])  # before and after all wells are on line
def test_two_convolutions_of_a_subgraph_are_pygs_on_the_whole_graph(step, window, pooled):
    torch.manual_seed(0)
    field, graph, steps = make_field(wells=30, steps=80), WellGraph(k=2, attributes=["thickness"]), np.array([4, 70])
    graph.fit(field)
    online, x = np.flatnonzero(field.start <= step), torch.randn(80, 30, *window, 5)
    asked, neighbourhoods = (np.full(3, step), online[[2, 0, 2]]), Neighbourhoods(graph, field, steps)

    def features(steps, wells):
        return x.numpy()[steps, wells]

    part = neighbourhoods.pooled_once(steps, features)(*asked) if pooled else neighbourhoods.subgraph(*asked, features)
    edges, weights = (tuple(map(torch.from_numpy, each)) for each in (part.edges, part.weights))
    ours, nodes = TwoLayerGcn(5, 6), torch.from_numpy(part.nodes.swapaxes(0, -2))
    nn.init.normal_(ours.first.bias)
    output = ours(Batch(x, x, nodes, edges, weights, part.near, torch.from_numpy(part.own)))

    first, second = GCNConv(5, 6), GCNConv(6, 6)
    first.load_state_dict(ours.first.state_dict())
    second.load_state_dict(ours.second.state_dict())
    whole = graph.adjacency(field.wells.iloc[online]).tocoo()
    edges = torch.tensor(np.array(whole.coords)).long(), torch.tensor(whole.data).float()
    expected = second(first(x[step, online].transpose(0, -2), *edges).relu(), *edges).relu()[..., [2, 0, 2], :]
    assert_same_with_gradients(output, expected, [*ours.parameters()], [*first.parameters(), *second.parameters()])
