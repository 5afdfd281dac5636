"""Steady wells that are cycled or seasonal."""

import numpy as np
import pandas as pd
import pytest

from cbm.production.forecasting.rhythm import Rhythm
from tests.fields import make_field
from tests.production.fitting import field_of, forecast_of

DAYS = pd.date_range("2019-01-01", periods=1500)
RHYTHMS = {
    "three days in seven": lambda days: (days - DAYS[0]).days % 7 < 3,
    "weekdays": lambda days: days.day_of_week < 5,
    "five days on and five off": lambda days: (days - DAYS[0]).days % 10 < 5,
    "winter": lambda days: days.month.isin([11, 12, 1, 2, 3]),
    "swing": lambda days: 1 + 0.3 * np.cos(2 * np.pi * days.day_of_year / 365.25),
    "none": lambda days: np.ones(len(days)),
}


def rates(rhythm, days):
    return 1000 * np.exp(-0.03 * (days - DAYS[0]).days.to_numpy() / 365.25) * np.asarray(rhythm(days))


@pytest.mark.parametrize("days", [1130, 1301])
def test_the_next_years_gas_is_within_five_percent_and_the_off_days_are_off(real, days):
    noise = np.random.default_rng(0).lognormal(0, 0.03, (len(RHYTHMS), days))
    gas = {name: rates(rhythm, DAYS[:days]) * each for (name, rhythm), each in zip(RHYTHMS.items(), noise, strict=True)}
    field = field_of(gas, times=DAYS[:days])
    forecast = forecast_of(field, real, 365)
    truth = np.array([rates(RHYTHMS[name], field.future_times(365)) for name in field.names])
    np.testing.assert_allclose(forecast.mean_gas(), truth.sum(axis=1), rtol=0.05)
    assert (forecast.mean()[..., 0][truth == 0] < 1).all()
    assert (np.quantile(forecast.volumes(np.array([0]))[:, 0, 0], 0.1, axis=1) < truth.sum(axis=1)).all()


@pytest.mark.parametrize(("steps", "step"), [(900, "day"), (30, "month"), (90, "month")])
def test_noise_outages_and_declines_are_no_rhythm(steps, step):
    field = make_field(40, steps, step=step)
    assert Rhythm.divided_out(field) == (field, Rhythm())
