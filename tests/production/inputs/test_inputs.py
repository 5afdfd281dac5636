from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbm.production import rolling
from cbm.production.imputation import BoostedImputer, Imputer, LastValue, cross_validate
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.relative import RelativeWindows
from cbm.production.inputs.series import ChannelStatistics, ImputedSeries
from cbm.production.inputs.windows import ZScoreWindows
from tests.fields import make_field

FIELD = make_field(wells=5, steps=700)


@given(st.integers(1, 40), st.integers(0, 15), st.integers(0, 99))
def test_rolling_statistics_match_pandas(steps, half, seed):
    values, span = np.random.default_rng(seed).random((steps, 3), np.float32), 2 * half + 1
    window = pd.DataFrame(np.pad(values, ((span - 1, 0), (0, 0)), mode="edge")).rolling(span)
    for ours, theirs in ((rolling.mean, window.mean), (rolling.median, window.median), (rolling.maximum, window.max)):
        np.testing.assert_allclose(ours(values, span), theirs()[span - 1 :], atol=1e-6)
    values[values < 0.5] = np.nan
    carried = pd.DataFrame(values).ffill().to_numpy()
    np.testing.assert_array_equal(rolling.carry(values), carried)
    np.testing.assert_array_equal(rolling.carry(rolling.tail(values, span)), carried[-span:])


@pytest.mark.parametrize("kind", [RelativeWindows, ZScoreWindows])
@pytest.mark.parametrize("imputer", [Imputer(), LastValue(), BoostedImputer(trees=5)])
@pytest.mark.parametrize("origin", [95, 650])
def test_training_windows_equal_those_made_from_the_history_alone(kind, imputer, origin):
    """So no training input reads past its origin, and a forecast sees what training saw."""
    statistics, wells = ChannelStatistics.from_field(FIELD, None), np.arange(5)
    imputer.fit(FIELD.values)
    whole = kind(ImputedSeries.from_field(FIELD, FIELD.channels, imputer), statistics, 14, Recipe())
    cut = kind(
        ImputedSeries.from_field(FIELD.until(origin), FIELD.channels, imputer, kind.lookback(FIELD.step, 14, Recipe())),
        statistics,
        14,
        Recipe(),
    )
    for part in ("sequence", "context", "node"):
        seen = getattr(cut, part)(np.full(5, len(cut.series.carried) - 1), wells)
        np.testing.assert_allclose(seen, getattr(whole, part)(np.full(5, origin), wells), atol=2e-3)


def test_the_imputer_keeps_measurements_and_reads_nothing_later():
    imputer = BoostedImputer(trees=5)
    imputer.fit(FIELD.values[:400])
    filled, measured = imputer.fill(FIELD.values), ~np.isnan(FIELD.values)
    np.testing.assert_array_equal(filled[measured], FIELD.values[measured])
    np.testing.assert_array_equal(np.isnan(filled), np.isnan(rolling.carry(FIELD.values)))
    np.testing.assert_array_equal(imputer.fill(FIELD.values[:500]), filled[:500])


def test_the_imputer_reads_gas_from_a_channel_that_moves_with_it():
    rng, values = np.random.default_rng(0), FIELD.values[:, :, :2].copy()
    values[:] = np.exp(rng.normal(0, 0.05, (700, 5, 1)).cumsum(axis=0)) * [1000, 5]
    scores = cross_validate(BoostedImputer(trees=30), replace(FIELD, values=values, channels=("gas", "water")))
    assert scores["impute_ratio_gas"] < 0.5
    assert cross_validate(LastValue(), FIELD)["impute_ratio"] == 1
