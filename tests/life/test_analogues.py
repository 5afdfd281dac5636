import numpy as np
import pytest

from cbm.life.analogues import Analogues
from tests.life.declines import histories_of, staggered


def test_wells_follow_the_decline_of_the_fields_older_wells():
    gas, future = staggered(lambda years: np.exp(-0.2 * years))
    histories = histories_of(gas)
    wells = np.arange(15, 25)
    paths = Analogues.fit(histories).paths(histories, wells, 48, 100, seed=0)
    np.testing.assert_allclose(np.median(paths.sum(axis=1), axis=-1), future[:48, wells].sum(axis=0), rtol=0.08)


def test_wells_stop_for_good_as_often_as_the_fields_wells_have():
    gas, _ = staggered(np.ones_like, wells=300)
    random, age = np.random.default_rng(0), np.cumsum(~np.isnan(gas), axis=0) / 12
    histories = histories_of(np.where(age > random.exponential(10, 300), 0 * gas, gas))
    flowing = np.flatnonzero(histories.gas[-1] > 0)
    paths = Analogues.fit(histories).paths(histories, flowing, 36, 50, seed=0)
    assert (paths[:, -1] == 0).mean() == pytest.approx(1 - np.exp(-3 / 10), abs=0.06)


def test_a_wells_paths_depend_on_neither_the_other_wells_asked_for_nor_the_horizon():
    histories = histories_of(staggered(lambda years: 1 / (1 + years))[0])
    analogues = Analogues.fit(histories)
    alone = analogues.paths(histories, np.array([7]), 30, 20, seed=0)
    np.testing.assert_array_equal(alone[0], analogues.paths(histories, np.arange(30), 100, 20, seed=0)[7, :30])


def test_a_few_wells_give_no_analogues():
    assert Analogues.fit(histories_of(staggered(np.ones_like, wells=5)[0])) is None
