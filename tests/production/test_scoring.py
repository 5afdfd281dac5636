import numpy as np
import pandas as pd
import pytest
from cbm.production.ranges import Ranges, summed

from cbm.production import scoring
from cbm.production.backtest import backtest
from cbm.production.field import Field
from cbm.production.forecaster import Holdout
from cbm.production.models.linear import Linear
from cbm.production.models.persistence import Persistence
from cbm.production.origins import Schedule


def gas_field(gas):
    gas = np.asarray(gas, np.float32)
    wells = pd.DataFrame(index=pd.Index([f"W{i:03}" for i in range(gas.shape[1])], name="well"))
    return Field(gas[..., None], ("gas",), pd.RangeIndex(1, len(gas) + 1), wells)


def holdout(field, first, stride, horizon):
    return Schedule(horizon, 1, stride, 1).holdout(field, field.names, first, stride, 1)


class Constant(Persistence):
    def forecast(self, history, wells, horizon, plan=None):
        return np.full((len(wells), horizon, 2), 9.0)


def test_scores_worked_by_hand():
    field = gas_field([[12], [np.nan], [8], [np.nan], [0], [10]])
    run = backtest(Constant(), Holdout(field, np.array([1]), np.array([[True]]), 4))
    table = scoring.long_table(run, Ranges.calibrate(run))
    # The gap is not scored, the shut-in is, and persistence repeats the last measured value.
    assert table[["origin", "time", "lead", "actual", "persistence"]].to_numpy().tolist() == [
        [2, 3, 1, 8, 12],
        [2, 5, 3, 0, 12],
        [2, 6, 4, 10, 12],
    ]
    metrics = scoring.metrics(table, scoring.by_span(table, "day"))
    expected = {"mae": 11 / 3, "rmse": (83 / 3) ** 0.5, "r2": 1 - 83 / 56, "bias": 3, "one_minus_wape": 1 - 11 / 18}
    expected |= {"persistence_mae": 6, "mae_ratio": 11 / 18, "mae_1": 1, "mae_ratio_1": 0.25}
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)


def test_linear_recovers_a_known_decline():
    field = gas_field(np.outer(0.99 ** np.arange(100), [100, 300]))
    model = Linear(lags=3)
    model.fit(field, holdout(field, 50, 5, 5))
    expected = field.values[-1, :, :1] * 0.99 ** np.arange(1, 6)
    np.testing.assert_allclose(model.forecast(field, field.names, 5)[..., 0], expected, rtol=1e-4)


@pytest.fixture(scope="module")
def walks():
    """Independent random walks, of wells of many sizes; the first half are ten times as steady as the rest."""
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 1, (1500, 60)) * np.repeat([0.0005, 0.005], 30)
    field = gas_field(rng.uniform(100, 3000, 60) * np.exp(noise.cumsum(axis=0)))
    ranges = Ranges.calibrate(backtest(Persistence(), holdout(field.until(750), 60, 10, 40)))
    return ranges, backtest(Persistence(), holdout(field, 750, 10, 40))


def test_ranges_hold_80_per_cent_at_every_lead_for_steady_and_unsteady_wells(walks):
    ranges, run = walks
    table = scoring.long_table(run, ranges)
    inside = table.actual.between(table.p90, table.p10)
    assert inside.groupby(table.lead).mean().between(0.75, 0.85).all()
    assert inside.groupby(table.well < "W030").mean().between(0.74, 0.86).all()
    assert table.forecast.between(table.p90, table.p10).all()
    assert (table.p90 >= 0).all()


def test_ranges_of_sums_are_calibrated_on_sums(walks):
    ranges, run = walks
    coverage = scoring.sum_coverage(run, ranges)
    assert 0.75 < coverage["coverage_well_month"] < 0.85
    assert 0.7 < coverage["coverage_field_month"] < 0.98
    forecast, _, width = summed("field_step", ranges, run)
    low, high = ranges.sum_bounds("field_step", forecast, width, np.arange(1, 41))
    assert (high - low).mean() < 0.4 * width.mean()  # independent wells cancel, so added ranges would be far too wide


def test_ranges_widen_past_the_calibrated_leads(walks):
    ranges, run = walks
    signs = run.signs[0]
    widths = ranges.widths(signs[:, None, :, 0].repeat(160, axis=1), signs)
    np.testing.assert_allclose(widths[:, :, 159], 2 * widths[:, :, 39], rtol=1e-5)


def test_a_field_that_never_changes_has_finite_ranges():
    field = gas_field(np.full((60, 2), [0, 50]))
    run = backtest(Persistence(), holdout(field, 20, 5, 10))
    table = scoring.long_table(run, Ranges.calibrate(run))
    np.testing.assert_allclose(table[["p90", "p10"]], table[["actual", "actual"]])
