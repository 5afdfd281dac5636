from dataclasses import replace

import numpy as np
import pytest

from tests.fields import make_field
from tests.production.fitting import DECLINE, forecast_of


def coal_whose_water_falls(yearly):
    """Gas declines as the made-up long-term method has it, and water by `yearly` more."""
    field = make_field(2, 600, gaps=False)
    years = np.arange(-600, 0)[:, None] / 365.25
    values = field.values.copy()
    values[..., 0], values[..., 1] = 1000 * np.exp(-DECLINE * years), 5 * np.exp(-(DECLINE + yearly) * years)
    return replace(field, values=values)


def test_a_coal_wells_water_moves_halfway_to_its_own_trend_and_its_gas_stays(fitted):
    field = coal_whose_water_falls(0.5)
    not_coal = replace(field, wells=field.wells.drop(columns="gas_content"))
    adjusted, plain = (forecast_of(each, fitted, 1500, 1e9).mean()[0] for each in (field, not_coal))
    np.testing.assert_array_equal(adjusted[:, 0], plain[:, 0])
    np.testing.assert_array_equal(adjusted[:30], plain[:30])
    true = 5 * np.exp(-(DECLINE + 0.5) * 2)
    assert adjusted[729, 1] == pytest.approx((plain[729, 1] + true) / 2, rel=0.03)
    assert adjusted[-1, 1] / plain[-1, 1] == pytest.approx(adjusted[731, 1] / plain[731, 1], rel=1e-3)


def test_a_longer_horizon_leaves_the_water_of_a_shorter_one(fitted):
    short, long = (forecast_of(coal_whose_water_falls(0.5), fitted, days).mean() for days in (200, 900))
    np.testing.assert_allclose(short, long[:, :200], rtol=1e-5)
