"""Each step of the pipeline, as a function of made-up sample paths."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtri

from cbm.production.data.step import DAYS_A_MONTH, Step
from cbm.production.forecasting.abandonment import Abandonment, remaining_gas
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.gas_in_place import GasInPlaceLimit, taper
from cbm.production.forecasting.join import join
from cbm.production.forecasting.origin import ModelForecast, Origin
from cbm.production.forecasting.quantiles import Quantiles, RankedPaths, quantiles_of, recenter_quantiles
from cbm.production.forecasting.settings import LongTermSettings
from cbm.production.forecasting.status import FLOWING, Status
from cbm.production.forecasting.timeline import Timeline, from_months
from cbm.production.lives import lives_of
from cbm.production.scenarios.new_wells import delayed
from cbm.production.scenarios.planned import add_to_mean
from tests.production.fitting import field_of

FACTORS = np.exp(0.2 * ndtri((np.arange(100) + 0.5) / 100)).astype(np.float32)


def timeline_of(horizon, step=Step.MONTH):
    return Timeline(step, np.arange(1, horizon + 1), np.arange(horizon + 1))


def forecast_with(rates, step=Step.MONTH, factors=FACTORS):
    """Of one well, whose paths are `rates` times the factors."""
    paths = np.float32(rates)[None, :, None, None] * factors
    return Forecast(np.array(["A"]), timeline_of(len(rates), step), ("gas",), paths, np.zeros(paths.shape[:3], np.int8))


def origin_with(model_rates):
    field = field_of({"A": np.full(40, 100.0)})
    rates = np.float32(model_rates)[None, :, None]
    methods, by_model, volatility = np.zeros(rates.shape, np.int8), np.ones((1, 1), bool), np.zeros((1, 1, 6))
    model = ModelForecast([Status(FLOWING)], rates, methods, by_model, volatility, np.ones(rates.shape[:2]))
    return Origin(field, field, lives_of(field), np.array([0]), ("gas",), model)


def test_quantiles_are_numpys():
    paths = np.random.default_rng(0).lognormal(size=(3, 4, 50))
    np.testing.assert_allclose(quantiles_of(paths), np.quantile(paths, [0.1, 0.5, 0.9], axis=-1, method="hazen"))


@pytest.mark.slow
@given(st.integers(0, 999), st.floats(0, 1), st.sampled_from([20, 25, 200]))
def test_rescaled_paths_have_exactly_the_wanted_quantiles_and_keep_their_order(seed, stopped, count):
    rng = np.random.default_rng(seed)
    paths = np.where(rng.random((2, count)) < stopped, 0, rng.lognormal(6, 1, (2, count))).astype(np.float32)
    wanted = Quantiles(*np.sort(rng.uniform(100, 900, (3, 2)), axis=0).astype(np.float32))
    ranked = RankedPaths.of(paths)
    after = ranked.rescaled(wanted)
    np.testing.assert_allclose(quantiles_of(after), wanted, rtol=1e-5)
    in_order = np.take_along_axis(after, ranked.paths.argsort(axis=-1, kind="stable"), axis=-1)
    assert (after >= 0).all() and (np.diff(in_order) >= -1e-5 * in_order[:, 1:]).all()


@pytest.mark.parametrize("running", [0, 5, 50, 70])
def test_rescaling_to_their_own_quantiles_brings_no_stopped_path_back(running):
    paths = np.float32([[0] * (100 - running) + [300] * running])
    ranked = RankedPaths.of(paths)
    after = ranked.rescaled(ranked.quantiles)
    assert after.sum() == pytest.approx(paths.sum(), rel=1e-3) and (after > 1e-3).sum() <= running + 1


def test_a_recentered_range_covers_both_medians():
    life = Quantiles(*np.array([[80.0, 80, 0], [100, 100, 0.01], [130, 130, 1000]]))
    low, _, high = recenter_quantiles(life, np.array([50.0, 200, 1]))
    assert low == pytest.approx([40, 80, 0]) and high == pytest.approx([130, 230, 1001], rel=1e-4)


@given(st.integers(1, 200), st.integers(0, 999))
def test_volumes_are_the_sums_of_each_paths_days(horizon, seed):
    rng = np.random.default_rng(seed)
    forecast = forecast_with(rng.random(horizon), Step.DAY, rng.random(5, np.float32))
    firsts, counted = np.union1d(0, rng.integers(0, horizon, 3)), rng.random((1, horizon, 1)) < 0.8
    expected = np.add.reduceat(forecast.paths * counted[..., None], firsts, axis=1)
    np.testing.assert_allclose(forecast.volumes(firsts, counted), expected, rtol=1e-5)
    assert forecast.by_month().mean_gas() == pytest.approx(forecast.paths.mean(axis=-1).sum(), rel=1e-5)


def test_daily_quantiles_run_straight_between_months_however_the_paths_cross():
    rng, timeline = np.random.default_rng(0), timeline_of(200, Step.DAY)
    level = 1000 - 50 * np.arange(timeline.months)
    monthly = rng.permuted(np.float32(level[None, :, None, None] * FACTORS), axis=-1)
    days = from_months(monthly, timeline, present=np.float32([[1025]]))
    line = 1025 - 50 * (np.arange(200) + 0.5) / DAYS_A_MONTH
    np.testing.assert_allclose(quantiles_of(days).p50[0, :, 0], line, rtol=2e-3)
    np.testing.assert_allclose(quantiles_of(days).p10[0, 15:, 0], line[15:] * np.exp(0.2 * 1.2816), rtol=2e-3)


def test_fifty_years_of_days_merge_into_600_months_after_the_near_term():
    timeline = timeline_of(18263, Step.DAY).monthly_after(90)
    assert list(timeline.edges[89:93]) == [89, 90, 92, 122] and len(timeline.month_firsts) == 600
    assert timeline.days.sum() == 18263


@pytest.mark.parametrize("level", [50.0, 150.0])
def test_the_join_fades_the_models_last_level_into_the_long_term(level):
    near, long = forecast_with([level] * 4), forecast_with([100] * 40)
    joined = join(near, long, origin_with([level] * 4), LongTermSettings())
    expected = 100 + (level - 100) * np.exp(-np.maximum(np.arange(40) - 3, 0) / 3)
    np.testing.assert_allclose(joined.quantiles().p50[0, :, 0], expected, rtol=1e-3)
    np.testing.assert_allclose(joined.mean()[:, -1], long.mean()[:, -1], rtol=1e-3)
    np.testing.assert_array_equal(joined.paths[:, :4], near.paths)


def test_the_join_follows_a_model_that_runs_on():
    curve = np.linspace(150, 20, 40)
    joined = join(forecast_with(curve[:4]), forecast_with([100] * 40), origin_with(curve), LongTermSettings())
    np.testing.assert_allclose(joined.quantiles().p50[0, :, 0], curve, rtol=1e-3)


@given(st.integers(0, 999))
def test_tapered_volumes_never_pass_the_gas_left_and_are_untouched_far_from_it(seed):
    volumes = np.random.default_rng(seed).lognormal(0, 1, (2, 300, 5)).astype(np.float32)
    factors = taper(volumes, np.array([100.0, 1e6]))
    assert ((volumes * factors)[0].sum(axis=0) <= 100.001).all() and (factors[1] == 1).all()


def test_wells_share_their_gas_in_place_by_rate_and_the_total_is_unchanged():
    x, y = 300.0 * np.indices((3, 3)).reshape(2, -1)
    wells = pd.DataFrame({"x": x, "y": y, "thickness": 10.0, "gas_content": 12.0}).to_dict("list")
    rates = {f"W{number}": np.full(365, 2000.0 if number == 4 else 500.0) for number in range(9)}
    histories = lives_of(field_of(rates, wells=wells))
    claims = GasInPlaceLimit.of(histories, 0).gas_left + np.nansum(histories.gas, axis=0) * DAYS_A_MONTH
    assert claims.sum() == pytest.approx(9 * 300**2 * 10 * 1.35 * 12) and claims.argmax() == 4


def test_abandonment_ends_an_exponential_well_where_the_closed_form_does():
    rates = 1000 * np.exp(-0.24 * (np.arange(600) + 0.5) / 12)
    forecast = forecast_with(rates, factors=np.ones(20, np.float32))
    assert remaining_gas(Abandonment(100)(forecast)) == pytest.approx(900 / 0.24 * 365.25, rel=0.002)
    assert remaining_gas(forecast) == pytest.approx(1000 / 0.24 * 365.25, rel=0.002)
    assert Abandonment(100).steps_left(forecast) == pytest.approx(12 * np.log(10) / 0.24, abs=1)


@given(st.floats(-2, 5))
def test_a_plans_extra_gas_moves_the_mean_exactly(share):
    forecast = forecast_with([100, 0, 50])
    extra = np.float32([100, 10, 50])[None, :, None] * share
    changed = replace(forecast, paths=add_to_mean(forecast.paths, extra, FACTORS[None, ::-1] / FACTORS.mean()))
    np.testing.assert_allclose(changed.mean(), np.maximum(forecast.mean() + extra, 0), rtol=1e-4, atol=1e-4)


def test_a_delayed_well_keeps_its_volumes():
    monthly = np.float32([300, 900, 700, 600, 550, 500])[:, None, None]
    rates = delayed(monthly, 10, timeline_of(132, Step.DAY))[:, 0, 0]
    assert not rates[:10].any() and rates.sum() == pytest.approx(2500 * DAYS_A_MONTH, rel=0.01)
