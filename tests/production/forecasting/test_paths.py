import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbm.production.data.step import Step
from cbm.production.forecasting.months import Months
from cbm.production.forecasting.paths import Cases, Paths, cases_of, moved
from cbm.production.forecasting.scatter import scatter_of
from cbm.production.forecasting.tail import Tail, around


def test_cases_are_numpys_quantiles():
    samples = np.random.default_rng(0).lognormal(size=(3, 4, 50))
    np.testing.assert_allclose(cases_of(samples), np.quantile(samples, [0.1, 0.5, 0.9], axis=-1, method="hazen"))


@given(st.integers(0, 999), st.floats(0, 1))
def test_moved_paths_have_the_given_cases_and_keep_their_order(seed, stopped):
    rng = np.random.default_rng(seed)
    samples = np.where(rng.random((2, 200)) < stopped, 0, rng.lognormal(6, 1, (2, 200))).astype(np.float32)
    wanted = Cases(*np.sort(rng.uniform(100, 900, (3, 2)), axis=0).astype(np.float32))
    after = moved(samples, wanted)
    for case, share in zip(wanted, (0.1, 0.5, 0.9), strict=True):
        np.testing.assert_allclose((after < case[:, None]).mean(axis=1), share, atol=0.011)
    in_order = np.take_along_axis(after, samples.argsort(axis=-1, kind="stable"), axis=-1)
    assert (after >= 0).all() and (np.diff(in_order) >= -1e-3 * in_order[:, 1:]).all()


@given(st.integers(1, 200), st.integers(0, 999))
def test_volumes_are_the_sums_of_each_paths_days(horizon, seed):
    rng, months = np.random.default_rng(seed), Months.covering(Step.DAY, horizon)
    monthly, shape = rng.random((2, len(months), 1, 5)), rng.random((2, horizon, 1))
    paths = Paths(np.arange(2), months, monthly, shape)
    month = (np.arange(horizon) // (365.25 / 12)).astype(int)
    daily = monthly[:, month] * shape[..., None]
    firsts = np.union1d(0, rng.integers(0, horizon, 3))
    np.testing.assert_allclose(paths.volumes(firsts, np.ones((horizon, 1))), np.add.reduceat(daily, firsts, 1), 1e-5)
    np.testing.assert_allclose(paths.mean, daily.mean(axis=-1))


def test_the_scatter_of_normal_noise_is_its_tenth_percentile():
    rates = 500 * np.random.default_rng(0).normal(1, 0.05, (400, 30, 1))
    assert scatter_of(rates, Step.DAY).mean(axis=(1, 2, 3)) == pytest.approx(1.2816 * 0.05, rel=0.1)


@pytest.mark.parametrize("level", [50.0, 150.0])
def test_a_models_last_level_fades_to_the_life_models(level):
    life = np.full((1, 40, 1), 100, np.float32)
    joined = Tail().joined(np.full((1, 4, 1), level), life, life, Step.MONTH)[0, :, 0]
    np.testing.assert_allclose(joined, 100 + (level - 100) * np.exp(-np.maximum(np.arange(40) - 3, 0) / 3), 1e-5)


def test_a_median_near_zero_does_not_double_the_high_case():
    life = Cases(*np.array([[0.0, 0.0], [0.01, 500.0], [1000.0, 1000.0]]))
    assert around(np.array([1.0, 600.0]), life).p10 == pytest.approx([1000, 1200], rel=0.01)
