from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cbm.errors import UserError
from cbm.life.histories import DAYS_A_MONTH
from tests.life.made_up import hyperbolic, lives_from

GAS = hyperbolic()
LIVES = lives_from(GAS[:48], water=GAS[:48] / 1e4)
ALL = range(12)


def test_a_known_decline_is_followed_and_covered(model):
    volumes = model.paths(LIVES, ALL, 60)[..., 0].sum(axis=2)
    p90, p50, p10 = np.quantile(volumes, [0.1, 0.5, 0.9], axis=0)
    actual = GAS[48:108].sum(axis=0)
    assert p50 == pytest.approx(actual, rel=0.12)
    assert ((p90 < actual) & (actual < p10)).all()
    assert (p10 < 2 * p90).all()


def test_a_small_well_long_shut_in_does_not_return_as_a_large_one(model):
    gas = GAS[:48].copy()
    gas[:3, 0], gas[3:, 0] = 5, 0
    assert 0 < model.paths(lives_from(gas), [0], 120)[..., 0].max() <= 7.5


def test_a_wells_paths_do_not_depend_on_what_else_is_asked_for(model):
    whole = model.paths(LIVES, ALL, 600, count=21, seed=3)
    assert whole.shape == (21, 12, 600, 2)
    assert whole.dtype == np.float32
    for months in (1, 5, 13, 100):
        part = model.paths(LIVES, [7, 2], months, count=21, seed=3)
        np.testing.assert_allclose(part, whole[:, [7, 2], :months], rtol=1e-3, atol=1e-3)
    np.testing.assert_array_equal(whole, model.paths(replace(LIVES), ALL, 600, count=21, seed=3))
    assert not np.allclose(whole, model.paths(LIVES, ALL, 600, count=21, seed=4))


def test_a_wells_paths_go_with_its_name_and_not_its_position(model):
    backwards = lives_from(LIVES.gas[:, ::-1], water=LIVES.water[:, ::-1], names=LIVES.names[::-1])
    volumes, same = (model.paths(*asked, 36).sum(axis=2) for asked in ((LIVES, [0]), (backwards, [11])))
    np.testing.assert_allclose(volumes, same, rtol=0.02)


def test_wells_share_their_luck_so_that_the_fields_range_does_not_vanish(model):
    many = lives_from(hyperbolic(48, wells=100, stagger=0))
    volumes = model.paths(many, range(100), 36)[..., 0].sum(axis=2)
    if_independent, if_identical = np.sqrt(volumes.var(axis=0).sum()), volumes.std(axis=0).sum()
    assert 2 * if_independent < volumes.sum(axis=1).std() < 0.7 * if_identical


def test_the_mean_and_median_hardly_depend_on_the_seed(model):
    volumes = np.stack([model.paths(LIVES, ALL, 36, seed=seed)[..., 0].sum(axis=2) for seed in range(4)])
    for figure in (volumes.mean(axis=1), np.median(volumes, axis=1)):
        assert (figure.std(axis=0) / figure.mean(axis=0)).max() < 0.02


def test_young_and_undrilled_wells_get_about_their_siblings_volumes(model):
    gas = hyperbolic(200, wells=8, stagger=1)
    history = gas[:60].copy()
    history[:, 6:] = np.nan
    history[-3:, 6] = gas[6:9, 6]
    volumes = np.median(model.paths(lives_from(history), [6, 7], 120)[..., 0].sum(axis=2), axis=0)
    assert volumes[0] == pytest.approx(gas[9:129, 6].sum(), rel=0.25)
    assert volumes[1] == pytest.approx(np.nansum(gas[:123, :6], axis=0).mean(), rel=0.35)


def test_a_dewatering_well_is_expected_to_follow_its_siblings_and_keeps_making_water(model):
    age = np.arange(48.0)[:, None] - np.array([0, 2, 4, 6, 8, 10, 43])
    gas = np.where(age >= 0, 2000 * -np.expm1(-np.maximum(age - 7, 0) / 5), np.nan)
    lives = lives_from(gas, water=np.where(age >= 0, 20 / (1 + np.abs(age) / 6), np.nan))
    paths = model.paths(lives, [6], 24)[:, 0]
    assert paths[..., 0].sum(axis=1).mean() == pytest.approx(gas[5:29, 0].sum(), rel=0.4)
    assert (np.quantile(paths[..., 1], 0.1, axis=0) > 0).all()


def test_the_wait_for_first_gas_is_not_taken_for_outages(model):
    age = np.arange(16.0)[:, None] - np.arange(8) / 2
    gas = 2000 * -np.expm1(-np.maximum(age - 6, 0) / 3)
    paths = model.paths(lives_from(gas, water=np.full(gas.shape, 5.0)), range(8), 12)
    assert (np.quantile(paths[..., 0], 0.1, axis=0) > 500).all()


def test_the_longer_a_well_is_shut_in_the_less_likely_it_is_to_come_back(model):
    gas = GAS[:80].copy()
    gas[-1:, 0] = gas[-8:, 1] = gas[-50:, 2] = 0
    back = (model.paths(lives_from(gas), [0, 1, 2], 12)[..., 0].sum(axis=2) > 0).mean(axis=0)
    assert 1 > back[0] > 0.5 > back[1] > back[2]


def test_paths_are_as_rough_as_the_wells_own_months(model):
    def roughness(noise):
        paths = model.paths(lives_from(hyperbolic(48, noise=noise)), ALL, 24)[:, :, 12:, 0]
        return np.median(np.abs(np.diff(np.log(paths + 1), 2)))

    for noise in (0.03, 0.15):
        assert roughness(noise) == pytest.approx(0.6745 * np.sqrt(6) * noise, rel=0.5)


def test_a_gas_in_place_that_the_records_contradict_is_ignored(model):
    stated = replace(LIVES, gas_in_place=np.nansum(LIVES.gas, axis=0) * DAYS_A_MONTH / 10)
    np.testing.assert_array_equal(model.paths(stated, ALL, 24), model.paths(LIVES, ALL, 24))


RATES = st.sampled_from([np.nan, 0.0]) | st.floats(1e-3, 1e7)


@given(st.tuples(st.just(4), st.integers(1, 30), st.integers(1, 4)).flatmap(lambda s: arrays(float, s, elements=RATES)))
def test_any_history_gives_finite_and_bounded_paths(model, channels):
    gas, water, bhp, uptime = channels
    lives = lives_from(gas, water=water, bhp=bhp, uptime=uptime, gas_in_place=bhp[0])
    paths = model.paths(lives, range(gas.shape[1]), 600, count=6)
    assert (paths >= 0).all()
    assert paths[..., 0].max() <= max(20.01 * np.nan_to_num(gas).max(), 5000)
    assert paths[..., 1].max() <= 5.01 * np.nan_to_num(water).max()


def test_a_horizon_past_fifty_years_is_refused(model):
    with pytest.raises(UserError, match="1 to 600 months"):
        model.paths(LIVES, ALL, 601)
