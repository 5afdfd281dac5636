from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cbm.learning.splits import TimeSplit
from cbm.learning.trainer import Trainer
from cbm.production.evaluation.origins import Schedule
from cbm.production.graph import WellGraph
from cbm.production.imputation import BoostedImputer
from cbm.production.models.gcn_bigru import GatedFusion, GcnBiGru
from tests.fields import make_field
from tests.parts import train_and_validation

# On the map B is nearest to A, but it lies 50 m deeper: by equation 9, AB = 80, AC = 40 and BC = 100.
WELLS = pd.DataFrame(
    {"x": [0.0, 30, 0], "y": [0.0, 0, 40], "depth": [500.0, 550, 500], "thickness": [10.0, 20, 30]}, list("ABC")
)


def weights(wells=WELLS, **settings):
    graph = WellGraph(**{"attributes": []} | settings)
    graph.fit(replace(make_field(len(wells), 8), wells=wells.set_axis(wells.index.astype(str).str.zfill(3))))
    return graph.adjacency(wells).toarray()


def test_weights_worked_by_hand():
    # Thickness has z-scores -1.2247, 0 and 1.2247, so squared distances are 1.5 for AB and 6 for AC.
    ab, ac = np.exp(-1.5 / 4), np.exp(-6 / 4)
    found = weights(k=1, attributes=["thickness"], sigma=2, rescale=False)
    np.testing.assert_allclose(found, [[0, ab, ac], [ab, 0, 0], [ac, 0, 0]], rtol=1e-6)
    # The edges chosen are A-C, B-A and C-A, whose mean squared distance is 4.5.
    assert weights(k=1, attributes=["thickness"])[0, 2] == pytest.approx(np.exp(-6 / 4.5))


def test_depth_changes_who_is_nearest():
    wells = WELLS.assign(x=[0.0, 30, 0], y=[0.0, 0, -40], depth=[500.0, 550, 500])
    wells.loc["D"] = [0, -41, 500, 5]
    wells.loc["E"] = [31, 0, 550, 5]
    assert weights(wells, k=1, depth_weight=0)[0].tolist() == [0, 1, 0, 0, 0]
    assert weights(wells, k=1, depth_weight=1)[0].tolist() == [0, 0, 1, 0, 0]


@given(st.integers(2, 60), st.integers(1, 8), st.integers(0, 1000))
def test_the_tree_search_equals_a_search_of_all_pairs(count, k, seed):
    x, y, depth = np.random.default_rng(seed).uniform(0, [[100], [100], [2000]], (3, count))
    distance = np.hypot(x[:, None] - x, y[:, None] - y) + np.abs(depth[:, None] - depth) + np.diag([np.inf] * count)
    nearest = distance.argsort(axis=1).argsort(axis=1) < min(k, count - 1)
    np.testing.assert_array_equal(weights(pd.DataFrame({"x": x, "y": y, "depth": depth}), k=k), nearest | nearest.T)


def test_shuffling_keeps_the_weights_and_moves_the_edges():
    wells = make_field(wells=20).wells
    real, shuffled = (weights(wells, attributes=["thickness"], shuffle_seed=seed) for seed in (None, 0))
    np.testing.assert_allclose(np.sort(real.ravel()), np.sort(shuffled.ravel()))
    assert ((real > 0) & (shuffled > 0)).sum() < 0.6 * (real > 0).sum()


def test_gates_follow_equations_20_to_22():
    fusion, temporal, spatial = GatedFusion(4), torch.randn(2, 4), torch.randn(2, 4)

    def gate(linear, output):
        normal = (output - output.mean(1, keepdim=True)) / (output.var(1, correction=0, keepdim=True) + 1e-5).sqrt()
        return torch.sigmoid(normal @ linear.weight.T + linear.bias)

    expected = gate(fusion.temporal[1], temporal) * temporal + gate(fusion.spatial[1], spatial) * spatial
    torch.testing.assert_close(fusion(temporal, spatial), expected)


@pytest.mark.parametrize(
    ("k", "calendar", "moved"), [(1, True, ["W01", "W02"]), (0, True, ["W01"]), (1, False, ["W01"])]
)
def test_a_neighbour_moves_a_forecast_only_along_an_edge(k, calendar, moved):
    field = make_field(wells=4, steps=200)
    field = replace(field, wells=field.wells.assign(x=[0, 10, 9000, 9010], y=0, depth=600), calendar=calendar)
    trainer = Trainer(epochs=1, epoch_size=128)
    model = GcnBiGru(trainer, BoostedImputer(trees=2), graph=WellGraph(k=k))
    model.fit(*train_and_validation(field, TimeSplit(), Schedule(10, 20, None, 2)))
    torch.nn.init.normal_(model.network.head.linear.weight, std=0.01)  # early stopping may have kept it at zero
    values = field.values.copy()
    values[-10:, 0] *= 0.5
    before, after = (model.forecast(one, field.names, 10) for one in (field, replace(field, values=values)))
    assert [
        name for name, same in zip(field.names, (before == after).all(axis=(1, 2)), strict=True) if not same
    ] == moved
