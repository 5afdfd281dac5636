"""The learned graph and the models that read a neighbour's lags, on fields where the answer is planted."""

from dataclasses import replace

import numpy as np
import pytest

from cbm.learning.splits import TimeSplit
from cbm.learning.trainer import Trainer
from cbm.production.data.pads import make_pads
from cbm.production.evaluation.origins import Schedule
from cbm.production.inputs.lagged_neighbours import LaggedNeighbours
from cbm.production.inputs.learned_graph import LearnedGraph
from cbm.production.models.attention_bigru import AttentionBiGru
from cbm.production.models.neighbour_linear import NeighbourLinear
from tests.parts import train_and_validation

FIELD = make_pads(pads=3, pad_size=4, days=500, lag=7, seed=5)


def planted(field):
    """[reader, read]"""
    labels = field.wells.label.to_numpy(str)
    leaders = np.char.replace(labels, "follower", "leader")
    return (leaders[:, None] == labels) & (leaders != labels)[:, None]


def learned(field):
    graph = LearnedGraph()
    graph.fit(field)
    return graph


@pytest.mark.parametrize("settings", [{}, {"lag": 41}, {"layout": "unknown"}, {"outages": 0.02}])
def test_the_graph_points_from_each_leader_to_its_followers(settings):
    field = make_pads(days=600, seed=3, **settings)
    weights = learned(field).adjacency(field.wells).toarray()
    np.testing.assert_array_equal(weights[planted(field)], 1)
    assert not weights[planted(field).T].any()
    assert (weights[~planted(field)] > 0).sum() <= 2


def test_a_slow_swing_keeps_its_leader_among_many_followers():
    field = make_pads(pads=2, pad_size=15, smoothing=15)
    assert learned(field).adjacency(field.wells).toarray()[planted(field)].all()


def test_few_wells_get_an_edge_by_chance_though_all_stop_on_the_same_days():
    field = make_pads(pads=300, pad_size=1, days=500, outages=0.01)
    values = field.values.copy()
    values[[50, 51, 200, 333]] = 0
    weights = learned(replace(field, values=values)).adjacency(field.wells)
    assert (weights.sum(axis=1) > 0).mean() < 0.05


def test_a_new_well_is_joined_to_its_nearest_and_the_others_keep_their_edges():
    new = int(np.flatnonzero(FIELD.wells.label == "pad 1 follower")[0])
    graph, old = learned(FIELD.select(np.delete(FIELD.names, new))), np.arange(12) != new
    weights = graph.adjacency(FIELD.wells).toarray()
    assert weights[new, planted(FIELD)[new]] > 0
    np.testing.assert_array_equal(weights[old][:, old] > 0, planted(FIELD)[old][:, old])
    assert not graph.adjacency(FIELD.wells[["label"]]).toarray()[new].any()
    assert "1 well had too few training records" in graph.remarks(FIELD)[1]


def test_wells_of_the_same_names_elsewhere_do_not_inherit_edges():
    graph = LearnedGraph(nearest=0)
    graph.fit(FIELD)
    assert graph.adjacency(FIELD.wells).count_nonzero() == 9
    assert not graph.adjacency(FIELD.wells.assign(x=FIELD.wells.x + 5000)).count_nonzero()


def test_a_precursor_is_the_followers_future_and_reads_nothing_after_its_origin():
    field = make_pads(pads=1, pad_size=2, days=600, lag=7, noise=0, own_swing=0, gaps=0)
    (follower,), (leader,) = np.nonzero(planted(field))
    edge, leads = (np.array([500]), np.array([follower]), np.array([leader])), np.arange(1, 11)
    features, paths = LaggedNeighbours(field, 0, 365, 60).project_changes(*edge, leads)
    gas = field.channel("gas")[:, follower]
    future = gas[500 + np.minimum(leads, 7)] - gas[500]
    np.testing.assert_allclose(paths[0, :, 0], future, atol=0.1 * np.abs(future).max())
    from_history = LaggedNeighbours(field.until(500), 500, 365, 60).project_changes(*edge, leads)
    np.testing.assert_allclose(from_history[0], features, atol=1e-4)
    np.testing.assert_allclose(from_history[1], paths, atol=1e-2)


@pytest.mark.parametrize(
    "model",
    [
        NeighbourLinear(LearnedGraph()),
        AttentionBiGru(Trainer(epochs=2, epoch_size=2560, batch_size=64), window=4, graph=LearnedGraph()),
    ],
    ids=["neighbour_linear", "attention_bigru"],
)
def test_a_model_finds_the_planted_effect_and_reloads_with_it(model, tmp_path):
    model.fit(*train_and_validation(FIELD, TimeSplit(), Schedule(5, 30, None, 2)))
    gas, errors = FIELD.channel("gas"), np.zeros(2)
    for origin in range(400, 495, 10):
        rates = model.forecast(FIELD.until(origin), FIELD.names, 5)[..., 0].T
        actual = np.where(np.isnan(gas[origin]), np.nan, gas[origin + 1 : origin + 6])
        errors += [np.nansum(np.abs(forecast - actual)) for forecast in (rates, gas[origin])]
    assert errors[0] < 0.6 * errors[1]
    model.save(tmp_path)
    again = replace(model, graph=LearnedGraph())
    again.load(tmp_path)
    np.testing.assert_array_equal(again.forecast(FIELD, FIELD.names, 5), model.forecast(FIELD, FIELD.names, 5))
