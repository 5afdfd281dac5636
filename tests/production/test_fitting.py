"""What a fit pays for, what its validation scores describe, and what survives its failures."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_pinball_loss

import cbm
from cbm.production.forecasting.methods.life import LifeMethod
from tests.fields import make_field

pytestmark = pytest.mark.slow

MONTHLY = make_field(5, 72, step="month", gaps=False)
LIGHT = {"trainer": "quick", "impute": "last", "plans": {"adapt": False}}


def trained(*overrides, model="bpnn", field=MONTHLY, **settings):
    light = ["tail.paths=20", "trainer.max_steps=2", "backtest.origins=2"]
    return cbm.train(field, model, overrides=[*light, *overrides], **LIGHT | settings)


@pytest.fixture
def adaptations(monkeypatch):
    """The number of steps of each field that the life model is adapted to."""
    lengths, fit = [], LifeMethod.fit
    monkeypatch.setattr(LifeMethod, "fit", lambda self, records: lengths.append(len(records)) or fit(self, records))
    return lengths


def test_the_life_model_is_adapted_only_for_leads_that_need_it(adaptations, tmp_path, no_report):
    field = make_field(5, 700)
    run = trained(model="persistence", field=field)
    assert adaptations == []
    first = run.predict(horizon=200).to_frame()
    assert 700 in adaptations
    folder = run.save(tmp_path / "run")
    assert not list(folder.rglob("life*"))
    for again in (cbm.load(folder).predict(horizon=200), cbm.load(folder / "model").predict(field, horizon=200)):
        pd.testing.assert_frame_equal(again.to_frame(), first)


def test_validation_scores_are_of_the_delivered_forecast_whatever_the_origins_of_the_ranges():
    run = trained(split="all")
    gas = run.to_frame().query("target == 'gas'")
    assert gas.lead.max() > 3
    assert run.metrics["val_mae"] == pytest.approx((gas.forecast - gas.actual).abs().mean(), rel=1e-5)
    assert trained("ranges.origins=2", split="all").metrics["val_mae"] == pytest.approx(
        run.metrics["val_mae"], rel=1e-5
    )


def test_validation_without_paths_gives_the_quantiles_of_the_paths():
    field = make_field()
    values = field.values.copy()
    values[120:, 0, :2] = 0  # shut in
    values[:215, 1] = np.nan  # too young for the model
    values[np.arange(len(values)) % 7 > 3, 2, :2] = 0  # on a weekly rhythm
    run = cbm.train(replace(field, values=values), "linear", split="all", horizon=5, backtest={"origins": 4})
    gas = run.to_frame().query("target == 'gas'")
    assert {"W01", "W02", "W03"} <= set(gas.well)
    quantiles = {0.1: gas.p90, 0.5: gas.forecast, 0.9: gas.p10}
    losses = [mean_pinball_loss(gas.actual, values, alpha=level) for level, values in quantiles.items()]
    assert run.metrics["val_pinball"] == pytest.approx(np.mean(losses), rel=1e-5)


def test_a_long_min_history_trains_the_model_or_is_refused():
    assert trained("backtest.min_history=60", model="linear").model.fitted.model is not None
    with pytest.raises(cbm.UserError, match=r"Lower backtest\.min_history"):
        trained("backtest.min_history=500", model="linear")


@pytest.mark.parametrize(
    "step", ["forecasting.pipeline.fit_ranges", "fitting.backtest_quantiles", "fitting.fit_response"]
)
def test_a_finished_fit_survives_a_failure_after_it(step, monkeypatch, tmp_path, no_report):
    with monkeypatch.context() as broken, pytest.raises(cbm.UserError, match="ZeroDivisionError") as raised:
        broken.setattr(f"cbm.production.{step}", lambda *_: 1 / 0)
        trained("tail.adapt=false", "plans.adapt=true", model="linear", plans={})
    kept = cbm.load(raised.value.run.save(tmp_path / "run")).predict(horizon=3).to_frame()
    whole = trained("tail.adapt=false", model="linear").predict(horizon=3).to_frame()
    np.testing.assert_allclose(kept.p50, whole.p50, rtol=1e-5)


def test_a_failure_of_the_workbook_does_not_lose_the_report(monkeypatch, tmp_path):
    monkeypatch.setattr("cbm.production.outputs.results.write_workbook", lambda *_: 1 / 0)
    with pytest.raises(cbm.UserError, match="workbook could not be written"):
        trained("tail.adapt=false", model="persistence").predict().save(tmp_path / "ahead")
    assert {"report.html", "forecast.csv"} <= {path.name for path in (tmp_path / "ahead").iterdir()}
