from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

from cbm.production.forecasting.long_term import LongTermMethod
from cbm.production.forecasting.methods.blend import Blend
from cbm.production.forecasting.methods.weights import least_crps
from cbm.production.forecasting.origin import Origin
from cbm.production.lives import lives_of
from cbm.production.outputs.methods import to_review
from tests.production.fitting import WithoutLifeModel, changed, field_of, predict, train

MONTHS = pd.date_range("2010-01-01", periods=120, freq="MS")


@dataclass(frozen=True)
class Falls(LongTermMethod):
    """By `decline` a year, within a few percent."""

    decline: float
    months: float = np.inf

    @property
    def name(self):
        return f"falls {self.decline}"

    def reach(self, origin):
        return np.full(len(origin.positions), self.months)

    def paths(self, origin, months, count):
        curve = np.exp(-self.decline * np.arange(1, months + 1) / 12)
        factors = np.exp(0.02 * ndtri((np.arange(count) + 0.5) / count))
        return origin.monthly.gas[-1, origin.positions, None, None, None] * np.outer(curve, factors)[:, None]


def falling(decline, months=120):
    gas = {f"W{well:02}": (1000 + 50 * well) * np.exp(-decline * np.arange(months) / 12) for well in range(30)}
    return field_of(gas, times=MONTHS[:months], step="month")


def origin_of(field):
    return Origin.of_records(field, lives_of(field), np.arange(len(field.names)))


def test_the_least_crps_recovers_the_shares_of_a_mixture():
    random = np.random.default_rng(0)
    draws = random.normal([[0], [5], [-20]], 1, (3, 600))
    actual = np.r_[random.normal(0, 1, 700), random.normal(5, 1, 300)]
    errors = np.abs(draws[..., None] - actual).mean(axis=(1, 2))
    spreads = np.abs(draws[:, None, :, None] - draws[:, None]).mean(axis=(2, 3))
    np.testing.assert_allclose(least_crps(errors, spreads), [0.7, 0.3, 0], atol=0.02)


@pytest.mark.parametrize(("decline", "best"), [(0.05, 0), (0.3, 1)])
def test_the_method_that_forecast_the_fields_past_gets_most_of_the_weight(decline, best):
    methods, field = (Falls(0.05), Falls(0.3)), falling(decline)
    weights = Blend(methods, methods[0]).fit(field).weights(origin_of(field))
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    assert (weights[:, best] > 0.8).all()


def test_a_field_with_no_past_keeps_the_prior_weights():
    methods, field = (Falls(0.05), Falls(0.3)), falling(0.3, months=4)
    np.testing.assert_allclose(Blend(methods, methods[0]).fit(field).weights(origin_of(field))[0], [2 / 3, 1 / 3])


def test_past_its_reach_a_method_takes_the_life_models_trend_without_a_jump():
    life, field = Falls(0.05), falling(0.1)
    rates = Blend((Falls(0.3, months=36),), life).paths(origin_of(field), 120, 40)[0, :, 0].mean(axis=-1)
    declines = -12 * np.diff(np.log(rates))
    np.testing.assert_allclose(declines[:35], 0.3, atol=1e-3)
    np.testing.assert_allclose(declines[61:], 0.05, atol=1e-3)
    assert np.abs(declines).max() < 0.35


def test_methods_csv_has_each_methods_own_reserves_and_its_weight():
    field = falling(0.3)
    fitted = changed(train(field, horizon=3)[1], model=None, life=Falls(0.05))
    tail = WithoutLifeModel(methods=(Falls(0.05), Falls(0.3)), paths=40)
    fitted = replace(fitted, settings=replace(fitted.settings, tail=tail))
    table = predict(field, fitted, horizon=12).methods
    assert list(table)[:3] == ["well", "method", "weight"]
    np.testing.assert_allclose(table.groupby("well").weight.sum(), 1, atol=1e-3)
    for decline in (0.05, 0.3):
        closed_form = field.channel("gas")[-1] * 365.25 / decline * -np.expm1(-50 * decline)
        np.testing.assert_allclose(table.remaining_p50[table.method == f"falls {decline}"], closed_form, rtol=0.02)


def test_wells_are_flagged_by_the_gas_at_stake_between_methods_that_count():
    rows = [("agree", 0.5, 900), ("agree", 0.5, 500), ("slight", 0.95, 900), ("slight", 0.05, 10)]
    rows += [(f"W{well:02}", 0.5, size * (well + 1)) for well in range(25) for size in (1, 3)]
    flagged = to_review(pd.DataFrame(rows, columns=["well", "weight", "remaining_p50"]))
    assert flagged == [f"W{well:02}" for well in range(24, 4, -1)]
