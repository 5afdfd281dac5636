from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cbm.errors import UserError
from cbm.production.models.persistence import Persistence
from cbm.production.models.simulation import Simulation
from cbm.production.outlook import answer
from tests.fields import make_field
from tests.production.outlook.fitting import DAYS, ending, field_of, predict, rows_of

STEADY = np.full(len(DAYS), 500.0)
DECLINING = 2000 * np.exp(-0.6 * DAYS / 365.25)


class Falling(Persistence):
    def forecast(self, history, wells, horizon, plan=None):
        return super().forecast(history, wells, horizon) * np.linspace(1, 0.8, horizon)[:, None]


class Recovering(Persistence):
    def forecast(self, history, wells, horizon, plan=None):
        return np.full((len(wells), horizon, 2), 432.0)


def test_a_flowing_well_has_the_models_own_numbers_and_ranges(fitted):
    field, fitted = make_field(gaps=False), replace(fitted, model=Falling())
    table = predict(field, fitted).files["forecast.csv"]
    rates, signs = fitted.forecast(field, field.names, 30)
    assert list(table)[:6] == ["well", "time", "target", "forecast", "p90", "p10"]
    for name, expected in zip(("forecast", "p90", "p10"), (rates, *fitted.ranges.bounds(rates, signs)), strict=True):
        np.testing.assert_allclose(rows_of(table, "W03", "water")[name], expected[2, :, 1], atol=1e-3)
    assert list(rows_of(table, "W03").time) == list(pd.date_range(field.times[-1], periods=31)[1:])
    assert set(table.method) == {"model"}
    pd.testing.assert_frame_equal(answer(field, fitted), table)
    short = predict(field, fitted, horizon=5).files["forecast.csv"]
    assert list(rows_of(short, "W03").forecast) == list(rows_of(table, "W03").forecast[:5])


def test_the_decline_curve_joins_the_model_and_keeps_the_wells_decline(fitted):
    result = predict(field_of({"A": DECLINING}), replace(fitted, model=Falling()), horizon=400)
    rows = rows_of(result.files["forecast.csv"], "A")
    expected = 0.8 * DECLINING[-1] * np.exp(-0.6 * np.arange(371) / 365.25)
    np.testing.assert_allclose(rows.forecast[29:], expected, rtol=0.01)
    assert list(rows.method) == ["model"] * 30 + ["decline curve"] * 370
    assert list(rows["range"]) == ["calibrated"] * 30 + ["extrapolated"] * 370


@pytest.mark.parametrize(
    ("gas", "water", "status", "method", "rate"),
    [
        (ending(STEADY, 1, 0), None, "down", "model after restart", 500),
        (ending(STEADY, 3, [200, 0, 0]), None, "down", "model after restart", 500),
        (ending(STEADY, 2, 10), None, "down", "model after restart", 500),
        (ending(STEADY, 2, 0), STEADY / 100, "down", "model after restart", 500),
        (ending(STEADY, 2, [0, np.nan]), None, "down", "model after restart", 500),
        (ending(STEADY, 5, np.nan), None, "flowing", "model", 500),
        (ending(STEADY, 100, 10), None, "flowing", "model", 10),
        (ending(STEADY, 100, 0), None, "shut in", "closed", 0),
        (0 * STEADY, None, "shut in", "closed", 0),
        (ending(STEADY, 100, np.nan), None, "records ended", "closed", 0),
        (np.nan * STEADY, None, "records ended", "closed", 0),
        (0 * STEADY, STEADY / 100, "dewatering", "model", 0),
        (ending(np.nan * STEADY, 3, [100, 200, 300]), None, "flowing", "model", 300),
    ],
)
def test_odd_wells(fitted, gas, water, status, method, rate):
    field = field_of({"odd": gas, "other": STEADY}, None if water is None else {"odd": water})
    result = predict(field, fitted, horizon=60)
    rows = rows_of(result.files["forecast.csv"], "odd")
    assert (rows.status[0], rows.method[0]) == (status, method)
    np.testing.assert_allclose(rows.forecast[:30], rate, rtol=0.01)
    assert ((rows.p90 >= 0) & (rows.p90 <= rows.forecast) & (rows.forecast <= rows.p10)).all()
    if method == "closed":
        assert not rows.p10.any() and set(rows.method) == {"closed"}
        assert not rows_of(result.files["monthly.csv"], "odd").p10.any()
    if status == "down":
        assert rows.p90[0] == 0 < rows.p90[29]


def test_a_dewatering_well_keeps_lifting_water_even_when_down_for_a_day(fitted):
    field = field_of({"A": 0 * DAYS}, {"A": ending(DECLINING / 100, 1, 0)})
    result = predict(field, fitted, horizon=200)
    assert rows_of(result.files["forecast.csv"], "A", "water").forecast.between(7, 11).all()
    assert result.files["reserves.csv"].eur.isna().all()


def test_a_rising_well_neither_soars_nor_collapses(fitted):
    rows = rows_of(predict(field_of({"A": 2 * DAYS}), fitted, horizon=730).files["forecast.csv"], "A")
    assert rows.forecast.between(0.9 * 798, 798).all()
    assert rows.method.iloc[-1] == "held level"


def test_a_declining_wells_high_case_stays_under_its_best_rate_for_years(fitted):
    wide = replace(fitted.ranges, mix=0 * fitted.ranges.mix + 0.1, multiples=0 * fitted.ranges.multiples + 1)
    tables = predict(field_of({"A": DECLINING}), replace(fitted, ranges=wide), horizon=3000).files
    assert rows_of(tables["forecast.csv"], "A").p10.max() == pytest.approx(2000)
    months = rows_of(tables["monthly.csv"], "A")
    assert (months.p10 / months.days).max() == pytest.approx(2000)


def test_a_model_that_brings_a_well_back_keeps_its_forecast(fitted):
    table = answer(field_of({"A": ending(STEADY, 2, 0)}), replace(fitted, model=Recovering()))
    assert set(rows_of(table, "A").forecast) == {432}


def test_wells_on_their_own_clocks_start_from_their_own_last_records(fitted):
    field = field_of({"long": STEADY, "short": 2 * STEADY[:150]}, times=pd.RangeIndex(1, 401), calendar=False)
    result = predict(field, fitted, horizon=60)
    table = result.files["forecast.csv"]
    assert (rows_of(table, "long").time[0], rows_of(table, "short").time[0]) == (401, 151)
    assert set(table.status) == {"flowing"}
    months = result.files["field_monthly.csv"]
    assert (months.month_ahead[0], months.forecast[0]) == (1, 30 * 1500)
    assert "time" not in result.files["field_forecast.csv"]
    with pytest.raises(UserError, match="own age"):
        predict(field, fitted, until=500)


def test_a_channel_that_has_gone(fitted):
    field = make_field()
    result = predict(replace(field, values=field.values[..., :1], channels=("gas",)), fitted)
    assert set(result.files["forecast.csv"].target) == {"gas"}
    assert "water" in result.notes[0]


def test_a_plan_is_followed_past_the_trained_horizon(fitted, tmp_path):
    field = make_field(wells=3, gaps=False)
    values = field.values.copy()
    values[-70:, 1:, :2] = 0
    field, model = replace(field, values=values), Simulation()
    model.targets = field.targets
    day = [f"{time:%Y-%m-%d}" for time in field.future_times(90)]
    plan = tmp_path / "plan.csv"
    plan.write_text(f"well,date,bhp,shut_in\nW01,{day[40]},,yes\nW01,{day[60]},,no\nW02,{day[50]},0.4,no\n")
    plan.write_text(plan.read_text() + f",{day[70]},0.3,no\n")  # for every well, which reopens none
    table = predict(field, replace(fitted, model=model), horizon=90, plan=plan).files["forecast.csv"]
    paused, reopened, closed = (rows_of(table, well) for well in field.names)
    assert list(paused.forecast > 0) == list(paused.p10 > 0) == [True] * 40 + [False] * 20 + [True] * 30
    assert set(paused.method[40:60]) == {"planned shut-in"}
    assert list(reopened.method) == ["closed"] * 50 + ["model"] * 40
    assert not reopened.forecast[:50].any() and (reopened.forecast[55:] > 0).all()
    assert not closed.p10.any()
    with pytest.raises(UserError, match="cannot use a plan"):
        predict(field, fitted, plan=plan)


@pytest.mark.parametrize(
    ("until", "last"),
    [("2022-03-05", "2022-03-05"), ("2022/3/5", "2022-03-05"), (20220305, "2022-03-05"), ("2022年3月5日", "2022-03-05"),
     ("2022-12", "2022-12-31"), (2022, "2022-12-31")],
)  # fmt: skip
def test_until(fitted, until, last):
    table = predict(field_of({"A": STEADY}), fitted, until=until).files["forecast.csv"]
    assert table.time.max() == pd.Timestamp(last)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"horizon": 10**12}, "limit of 50 years"),
        ({"until": "9999-01-01"}, "limit of 50 years"),
        ({"horizon": 0}, "whole number"),
        ({"horizon": 1.5}, "whole number"),
        ({"horizon": "2023-01-01"}, "use until"),
        ({"horizon": 5, "until": 2030}, "not both"),
        ({"until": "2021-06"}, "not after the data"),
        ({"until": "03/04/2031"}, "year first"),
        ({"until": "2031-02-30"}, "not a date"),
        ({"abandonment": -1}, "above zero"),
        ({"drainage_area": "big"}, "above zero"),
    ],
)
def test_bad_requests_are_refused(fitted, asked, message):
    with pytest.raises(UserError, match=message):
        predict(field_of({"A": STEADY}), fitted, **asked)


def test_too_many_rows_are_refused(fitted):
    with pytest.raises(UserError, match="for 1,000 wells"):
        predict(make_field(wells=1000, steps=16), fitted, horizon=18000)
