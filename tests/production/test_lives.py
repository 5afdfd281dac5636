from dataclasses import replace

import numpy as np
import pytest

from cbm.life.histories import DAYS_A_MONTH
from cbm.production.lives import lives_of
from tests.fields import make_field


def with_gas(field, gas):
    return replace(field, values=np.asarray(gas, np.float32)[..., None], channels=("gas",))


def test_days_become_months_counted_back_from_the_last():
    gas = np.tile(np.arange(100.0)[:, None], 2)
    gas[:50, 1], gas[70:85, 1] = np.nan, 0
    lives = lives_of(with_gas(make_field(wells=2, steps=100), gas))
    # The blocks start on days 0, 9, 39 and 70.
    np.testing.assert_allclose(lives.gas, [[4, np.nan], [23.5, np.nan], [54, 59.5], [84.5, 46]])
    assert lives.uptime[-1].tolist() == [1, 0.5]
    assert np.isnan(lives.water).all()


def test_three_days_make_one_month_and_months_stay_as_they_are():
    days, months = make_field(gaps=False).until(2), make_field(steps=30, step="month")
    assert lives_of(days).gas[:, 0] == pytest.approx([days.channel("gas")[:, 0].mean()])
    np.testing.assert_array_equal(lives_of(months).bhp, months.channel("bhp"))


def test_wells_on_their_own_clocks_all_end_at_the_origin():
    gas = [[1, 5], [2, 6], [3, np.nan], [4, np.nan]]
    field = replace(with_gas(make_field(wells=2, steps=8, step="month").until(3), gas), calendar=False)
    np.testing.assert_array_equal(lives_of(field).gas, [[1, np.nan], [2, np.nan], [3, 5], [4, 6]])


def test_gas_in_place_comes_from_the_spacing_unless_the_records_contradict_it():
    field = make_field(wells=9, steps=24, step="month")
    x, y = 300.0 * np.indices((3, 3)).reshape(2, -1)
    field = replace(field, wells=field.wells.assign(x=x, y=y, depth=600, thickness=10, gas_content=12))
    assert lives_of(field).gas_in_place == pytest.approx(np.full(9, 300**2 * 10 * 1.35 * 12))
    least_produced = np.nansum(field.channel("gas"), axis=0).min() * DAYS_A_MONTH
    assert np.isnan(lives_of(field, drainage_area=least_produced / 3 / (10 * 1.35 * 12)).gas_in_place).all()
    assert np.isnan(lives_of(replace(field, wells=field.wells[["x", "y"]])).gas_in_place).all()
