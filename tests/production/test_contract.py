"""What every production model must do, whatever its kind."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from cbm.learning.splits import TimeSplit
from cbm.production.evaluation.origins import Schedule
from cbm.production.reading import read_field
from cbm.runs.launch import compose
from cbm.stored.blueprints import build
from tests.fields import make_field, write_field
from tests.parts import train_and_validation
from tests.production.every_model import MODELS
from tests.tiny_chronos import small_if_chronos

HORIZON, CUTOFF = 10, 159
FIELD = make_field(wells=4, steps=200)
SCHEDULE = Schedule(HORIZON, min_history=20, stride=15, count=1)
CASES = [
    *MODELS,
    "gcn_bigru trainer.scaling=zscore impute=none",
    "gcn_bigru graph=shuffled impute=last",
    "attention_bigru graph=learned trainer.scaling=zscore impute=last",
]
pytestmark = pytest.mark.parametrize("case", CASES)


@cache
def config(case):
    small = small_if_chronos(case) + ([] if "impute=" in case else ["impute.trees=3"])
    if case == "lstm_transfer":
        small = ["model.hidden=16"]
    return compose("train", ["trainer=quick", *f"model={case}".split(), *small])["model"]


def fit(case, field, schedule=SCHEDULE, split=None):
    split, model = split or TimeSplit(cutoff=field.label(CUTOFF)), build(config(case))
    model.fit(*train_and_validation(field, split, schedule))
    return model


@cache
def fitted(case):
    return fit(case, FIELD)


def forecasts(model, field):
    """From the cutoff, and from a later origin."""
    return [model.forecast(field.until(origin), field.names, HORIZON) for origin in (CUTOFF, CUTOFF + 15)]


@pytest.mark.slow
def test_the_future_and_the_row_order_change_nothing_and_the_seed_repeats(case, tmp_path):
    """Training starts afresh, on shuffled files whose test part differs."""
    values = FIELD.values.copy()
    values[CUTOFF + 1 :] = values[CUTOFF + 1 :] * 3 + 100
    write_field(replace(FIELD, values=values), tmp_path)
    for name in ("production.csv", "wells.csv"):
        header, *rows = (tmp_path / name).read_text().splitlines()
        (tmp_path / name).write_text("\n".join([header, *np.random.default_rng(0).permutation(rows)]))
    changed = read_field(tmp_path / "production.csv", tmp_path / "wells.csv")
    model = fit(case, changed)
    before, after = forecasts(fitted(case), FIELD), forecasts(model, changed)
    np.testing.assert_array_equal(after[0], before[0])
    assert not np.allclose(after[1], before[1])  # a later origin does see the change


def test_a_reloaded_model_gives_the_same_numbers(case, tmp_path):
    fitted(case).save(tmp_path)
    again = build(config(case))
    again.load(tmp_path)
    np.testing.assert_array_equal(*(model.forecast(FIELD, FIELD.names, HORIZON) for model in (again, fitted(case))))
    assert again.targets == fitted(case).targets
    assert not [path for path in tmp_path.rglob("*") if path.suffix in (".pkl", ".pt", ".pickle", ".joblib")]


def test_forecasts_are_finite_and_not_negative_for_odd_and_unseen_wells(case):
    field = make_field(wells=9, steps=120, seed=1)
    values, wells = field.values.copy(), field.wells.rename(index=lambda name: f"new {name}")
    values[:, 0, :2] = 0  # never flowed
    values[:, 1] = [500, 2, 1, 0.5]  # constant
    values[:-3, 2] = np.nan  # three days of data
    values[:, 3, 0] = np.linspace(1, 900, 120)  # peaks on its last record
    values[60:, 4] = np.nan  # records have ended
    values[:, 5, 1:] = np.nan  # gas alone
    values[-40:, 6, :2] = 0  # long shut in
    values[:, 7, :2] *= 1000
    wells.iloc[1, :2] = wells.iloc[0, :2]  # two wells at one spot
    wells.iloc[2, :] = np.nan
    wells.iloc[3, 3] = np.nan
    model = fitted(case)
    rates = model.forecast(replace(field, values=values, wells=wells), list(wells.index), 7)
    assert rates.shape == (9, 7, len(model.targets))
    assert np.isfinite(rates).all()
    assert (rates >= 0).all()


def test_a_well_gets_the_same_forecast_whichever_others_are_asked_for(case):
    model = fitted(case)
    together = model.forecast(FIELD, FIELD.names, HORIZON)
    np.testing.assert_allclose(model.forecast(FIELD, ["W04", "W02"], HORIZON), together[[3, 1]], rtol=1e-4, atol=1e-2)


def test_it_fits_one_monthly_well_of_gas_alone(case):
    field = make_field(wells=1, steps=60, step="month", gaps=False)
    needs = build(config(case)).needs
    channels = ("gas", *needs)
    field = replace(field, values=field.stack(channels), channels=channels, wells=field.wells[[]])
    model = fit(case, field, Schedule(6, 3, None, 1), TimeSplit())
    rates = model.forecast(field, field.names, 6)[0, :, 0]
    assert ((rates >= 0) & (rates < 2 * field.channel("gas").max())).all()
