from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cbm import lifecycle
from cbm.learning.splits import TimeSplit
from cbm.production.data.field import Field
from cbm.production.evaluation import scoring
from cbm.production.evaluation.backtest import MEASURES, Backtest
from cbm.production.evaluation.origins import Backtesting
from cbm.production.forecaster import Holdout
from cbm.production.forecasting.ranges import RangeSettings
from cbm.production.forecasting.settings import LongTermSettings
from cbm.production.forecasting.volatility import volatility
from cbm.production.models.linear import Linear
from cbm.production.models.persistence import Persistence
from cbm.production.task import Production

TASK = Production(40, backtest=Backtesting(origins=30, stride=30), tail=LongTermSettings(adapt=False, paths=20))


def gas_field(gas):
    gas = np.asarray(gas, np.float32)
    wells = pd.DataFrame(index=pd.Index([f"W{i:03}" for i in range(gas.shape[1])], name="well"))
    return Field(gas[..., None], ("gas",), pd.RangeIndex(1, len(gas) + 1), wells)


def test_scores_worked_by_hand():
    field = gas_field([[12], [np.nan], [8], [np.nan], [0], [10]])
    nines, holdout = (
        dict.fromkeys(MEASURES, np.full((1, 1, 4, 1), 9.0)),
        Holdout(field, np.array([1]), np.array([[True]]), 4),
    )
    run = Backtest(holdout, ("gas",), holdout.actual(["gas"]), nines, 0, pd.DataFrame(), {})
    table = scoring.long_table(run)
    # The gap is not scored, the shut-in is, and persistence repeats the last measured value.
    assert table[["origin", "time", "lead", "actual", "persistence"]].to_numpy().tolist() == [
        [2, 3, 1, 8, 12],
        [2, 5, 3, 0, 12],
        [2, 6, 4, 10, 12],
    ]
    metrics = scoring.metrics(table, scoring.scores_by_span(table, field.step))
    expected = {"mae": 11 / 3, "rmse": (83 / 3) ** 0.5, "r2": 1 - 83 / 56, "bias": 3, "one_minus_wape": 1 - 11 / 18}
    expected |= {"persistence_mae": 6, "mae_ratio": 11 / 18, "mae_1": 1, "mae_ratio_1": 0.25}
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)


def test_linear_recovers_a_known_decline():
    field = gas_field(np.outer(0.99 ** np.arange(100), [100, 300]))
    model = Linear(lags=3)
    model.fit(field, Holdout(field, np.array([50]), np.ones((1, 2), bool), 5))
    expected = field.values[-1, :, :1] * 0.99 ** np.arange(1, 6)
    np.testing.assert_allclose(model.forecast(field, field.names, 5)[..., 0], expected, rtol=1e-4)


def walks(drift=0.0):
    """Independent random walks, of wells of many sizes; the first half are ten times as steady as the rest."""
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 1, (1300, 60))
    noise[700:] += drift * np.sin(np.arange(600)[:, None] / 5 + rng.uniform(0, 6, 60))
    return gas_field(rng.uniform(100, 3000, 60) * np.exp((noise * np.repeat([0.0005, 0.005], 30)).cumsum(axis=0)))


def scored(field, task=TASK):
    return lifecycle.train(task, field, Persistence(), TimeSplit(cutoff=700, validation_share=0.8))[1]


@pytest.mark.slow
def test_ranges_hold_80_per_cent_at_every_lead_for_steady_and_unsteady_wells():
    table = scored(walks()).rows
    inside = table.actual.between(table.p90, table.p10)
    assert inside.groupby(table.lead).mean().between(0.75, 0.85).all()
    assert inside.groupby(table.well < "W030").mean().between(0.74, 0.86).all()
    assert table.forecast.between(table.p90, table.p10).all()
    assert (table.p90 >= 0).all()


@pytest.mark.slow
def test_recalibration_mends_ranges_once_the_wells_have_changed():
    field, once = walks(drift=0.8), replace(TASK, ranges=RangeSettings(recalibrate_from=0))
    recalibrated, fixed = (scored(field, task).rows.query("origin > 900") for task in (TASK, once))
    assert 0.76 < recalibrated.actual.between(recalibrated.p90, recalibrated.p10).mean() < 0.84
    assert not 0.74 < fixed.actual.between(fixed.p90, fixed.p10).mean() < 0.86


def test_fewer_validation_origins_still_span_the_validation_and_leave_the_forecasts_alone():
    class Watched(Persistence):
        def forecast(self, history, wells, horizon, plan=None):
            origins.append(len(history))
            return super().forecast(history, wells, horizon, plan)

    field, validated, rows = walks().until(299), [], []
    for most in (None, 3):
        origins = []
        task = replace(TASK, horizon=2, backtest=replace(TASK.backtest, validation_origins=most))
        task = replace(task, ranges=RangeSettings(recalibrate_from=0))
        rows.append(lifecycle.train(task, field, Watched(), TimeSplit(cutoff=250))[1].rows)
        validated.append([origin for origin in origins if origin < 250])
    every, few = validated
    assert len(every) > len(few) == 3
    assert (few[0], few[-1]) == (every[0], every[-1])
    np.testing.assert_array_equal(rows[0].forecast, rows[1].forecast)


def test_a_field_that_never_changes_has_finite_ranges():
    table = lifecycle.train(replace(TASK, horizon=5), gas_field(np.full((90, 2), 50)), Persistence(), TimeSplit())[
        1
    ].rows
    np.testing.assert_allclose(table[["p90", "p10"]], table[["actual", "actual"]])


def test_a_very_wide_range_reaches_neither_zero_nor_many_times_the_best_rate():
    field = gas_field(100 + 10 * np.sin(np.arange(120.0))[:, None])
    ranges = lifecycle.train(replace(TASK, horizon=5), field, Persistence(), TimeSplit())[0].ranges
    p90, p10 = replace(ranges, mix=1000 * ranges.mix).bounds(
        np.full((1, 5, 1), 100.0), volatility(field, np.array([0]), ["gas"], (7, 30, 365)), TASK.ranges
    )
    assert (p90 > 0).all() and p10 == pytest.approx(330, rel=0.001)
