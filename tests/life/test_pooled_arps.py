from dataclasses import replace

import numpy as np
import pytest

from cbm.life.pooled_arps import PooledArps, is_declining
from tests.life.declines import histories_of, staggered

SHAPES = {"exponential": lambda years: np.exp(-0.15 * years), "b=0.6": lambda years: (1 + 0.3 * years) ** (-1 / 0.6)}


def median_gas(gas, months):
    histories, wells = histories_of(gas), np.arange(gas.shape[1])
    return np.median(PooledArps.fit(histories).paths(histories, wells, months, 100, seed=0).sum(axis=1), axis=-1)


@pytest.mark.parametrize("name", SHAPES)
def test_twenty_years_of_gas_follow_the_fields_own_law(name):
    gas, future = staggered(SHAPES[name])
    assert np.abs(median_gas(gas, 240) - future.sum(axis=0)).sum() < 0.06 * future.sum()


def test_the_curve_starts_again_where_the_regime_changes():
    gas, future = staggered(SHAPES["exponential"])
    faster = np.exp(-0.3 * np.arange(0.5, 60 + 240) / 12)
    gas[-60:, 0] *= faster[:60]
    assert median_gas(gas, 120)[0] == pytest.approx(future[:120, 0] @ faster[60:180], rel=0.15)


def test_it_applies_only_to_flowing_wells_past_their_peak():
    falling = np.linspace(200, 100, 60)
    gas = np.column_stack([falling, falling[::-1], np.r_[falling[:50], np.zeros(10)]])
    assert list(is_declining(histories_of(gas), np.arange(3))) == [True, False, False]


def test_the_mean_of_erratic_wells_does_not_grow_over_decades():
    gas, _ = staggered(lambda years: np.exp(-0.03 * years))
    histories = histories_of(gas)
    erratic = replace(PooledArps.fit(histories), drift=0.5, failures=1e-6)
    decades = erratic.paths(histories, np.arange(20), 600, 200, seed=0).reshape(20, 5, -1).mean(axis=(0, 2))
    assert (np.diff(decades) < 0).all()
