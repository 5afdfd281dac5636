import numpy as np
import pandas as pd
import pytest

from cbm.production.models.transfer.selection import grey_degree, select, vif


def test_vif_has_its_worked_values():
    # a and b correlate by 0.8, so each has 1 / (1 - 0.64); c is at right angles to both.
    table = pd.DataFrame({"a": [1, 2, 3, 4], "b": [1, 3, 2, 4], "c": [1, -1, -1, 1]})
    np.testing.assert_allclose(vif(table.corr()), [25 / 9, 25 / 9, 1])
    # Three features that all correlate by r have (1 + r) / ((1 - r)(1 + 2r)).
    np.testing.assert_allclose(vif(pd.DataFrame(np.eye(3) / 2 + 0.5)), 1.5)


def test_a_duplicate_has_infinite_vif_and_leaves_the_others_alone():
    table = pd.DataFrame({"a": [1, 2, 3, 4], "twice_a": [2, 4, 6, 8], "b": [1, 3, 2, 4]})
    np.testing.assert_allclose(vif(table.corr()), [np.inf, np.inf, 25 / 9])


def test_the_grey_degree_has_its_worked_values():
    # Scaled, the gaps are (0, 0, 0), (0, 1/4, 0) and (1, 0, 1); a coefficient is 0.5 / (gap + 0.5).
    features = pd.DataFrame({"same": [10, 20, 30], "bent": [0, 1, 4], "reversed": [3, 2, 1]})
    np.testing.assert_allclose(grey_degree(pd.Series([1, 2, 3]), features), [1, 8 / 9, 5 / 9])


def well(seed, size=1.0):
    gas, noise, wobble = np.random.default_rng(seed).normal(size=(3, 400))
    columns = {"gas": gas, "bhp": -gas + 0.3 * wobble, "noise": noise, "stuck": 0.1, "absent": np.nan}
    return size * pd.DataFrame(columns).assign(copy=lambda table: 2 * table.bhp + 1)


def test_one_feature_stands_for_its_cluster_and_useless_ones_go():
    selection = select([well(0), well(1, size=1000)])
    assert selection.features == ["bhp"]
    relevance = selection.tables["relevance.csv"].set_index("feature")
    assert relevance.decision.to_dict() == {
        "bhp": "kept",
        "noise": "weakly related to gas",
        "stuck": "constant",
        "absent": "constant",
        "copy": "in the cluster of bhp",
    }
    assert relevance.pearson.bhp == pytest.approx(-1 / np.hypot(1, 0.3), abs=0.01)
    assert selection.tables["correlated_pairs.csv"].to_numpy().tolist() == [["bhp", "copy", pytest.approx(1)]]
    assert selection.tables["vif.csv"].collinearity.tolist() == ["severe", "severe", "none"]


def test_gas_alone_selects_nothing():
    assert select([well(0)[["gas"]]]).features == []
