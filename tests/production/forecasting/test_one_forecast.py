"""What is delivered is what was scored, and it holds nothing from after its origin."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cbm
from tests.fields import make_field
from tests.production.every_model import MODELS
from tests.production.fitting import rates_of
from tests.tiny_chronos import small_if_chronos

pytestmark = pytest.mark.slow

LIGHT = {"tail": {"paths": 20, "adapt": False}, "plans": {"adapt": False}, "trainer": "quick", "impute": "last"}
SAME = {"forecast_x": "p50", "mean": "forecast_y", "p90_x": "p90_y", "p10_x": "p10_y"}


def troubled_field():
    """At day 174 one well has been down for 3 days, one for 40, and one has yet to make gas."""
    field = make_field(wells=5, steps=190)
    values = field.values.copy()
    values[172:175, 1, :2], values[135:178, 2, :2], values[:180, 3, 0] = 0, 0, 0
    return replace(field, values=values)


def trained(model, field):
    settings = ["split.cutoff=2020-04-24", "backtest.stride=60", "backtest.origins=1", "trainer.max_steps=2"]
    return cbm.train(field, model, horizon=6, overrides=[*settings, *small_if_chronos(model)], **LIGHT)


@pytest.mark.parametrize("model", MODELS)
def test_a_backtest_equals_a_prediction_from_the_data_cut_at_its_origin(model):
    field = troubled_field()
    run = trained(model, field)
    rows = run.to_frame()
    predicted = run.model.task.answer(run.model.fitted, field.until(174).to_frame(), field)
    scored = rows[rows.origin == field.times[174]].merge(predicted, on=["well", "lead", "target"])
    assert set(scored.status) == {"flowing", "down", "shut in", "dewatering"}
    np.testing.assert_allclose(scored[list(SAME)], scored[list(SAME.values())], rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize(("step", "steps", "beyond"), [("day", 700, 150), ("month", 72, 12)])
def test_so_does_one_with_every_default_within_and_past_the_near_term(step, steps, beyond):
    """The life model is adapted, the ranges are recalibrated, and one well is young and one shut in."""
    field = make_field(wells=6, steps=steps, step=step)
    values, month = field.values.copy(), field.step.per_month
    values[: steps - 16 * month, 5], values[steps - 17 * month : steps - 8 * month, 2, :2] = np.nan, 0
    field = replace(field, values=values)
    run = cbm.train(field, trainer="quick", split={"cutoff": field.label(steps - 15 * month)}, backtest={"origins": 2})
    for scored in (run.to_frame(), run.evaluate(horizon=beyond).to_frame()):
        for origin in scored.origin.unique()[[0, -1]]:
            predicted = rates_of(field.until(field.times.get_loc(origin)), run.model.fitted, scored.lead.max())
            both = scored[scored.origin == origin].merge(predicted, on=["well", "lead", "target"])
            assert len(both) == (scored.origin == origin).sum()
            np.testing.assert_allclose(both[list(SAME)], both[list(SAME.values())], rtol=1e-4, atol=1e-3)


def test_so_does_one_past_the_trained_horizon():
    field = troubled_field()
    run = trained("linear", field)
    predicted = run.predict(field.until(114), horizon=70).to_frame()
    scored = run.evaluate(horizon=70).to_frame().merge(predicted, on=["well", "lead", "target"])
    assert scored.lead.max() == 70 and "life model" in set(scored.method)
    np.testing.assert_allclose(scored[["forecast_x", "mean"]], scored[["p50", "forecast_y"]], rtol=1e-4, atol=1e-3)


def test_the_future_moves_no_forecast_and_no_range():
    field = troubled_field()
    values = field.values.copy()
    values[175:] *= 3
    before, after = (trained("persistence", each).to_frame() for each in (field, replace(field, values=values)))
    pd.testing.assert_frame_equal(before.drop(columns="actual"), after.drop(columns="actual"))


def test_the_test_part_teaches_forecasts_from_the_last_date_and_no_earlier_one(tmp_path, no_report):
    field = make_field(wells=4, steps=700)
    values = field.values.copy()
    values[600:, :, 0] *= 0.3
    words = ["split.cutoff=2021-08-01", "backtest.origins=1", "plans.adapt=false"]
    settings = {"horizon": 6, "tail": {"paths": 20, "max_steps": 8}, "overrides": words}
    runs = [cbm.train(each, "persistence", **settings) for each in (field, replace(field, values=values))]
    runs[1].save(tmp_path / "run")
    runs.append(cbm.load(tmp_path / "run"))
    early, last = ([rates_of(field.until(end), run.model.fitted, 200) for run in runs] for end in (590, 699))
    pd.testing.assert_frame_equal(early[0], early[1])
    pd.testing.assert_frame_equal(last[1], last[2])
    assert not np.allclose(last[0].forecast, last[1].forecast)


@pytest.mark.parametrize("model", ["gcn_bigru", "xgboost"])
def test_the_default_network_and_trees_beat_persistence(model):
    cheap = {"trainer": {"epochs": 3, "epoch_size": 2560}, "impute": "last", "backtest": {"origins": 4}}
    small = ["model.rows=8000", "model.trees=80"] if model == "xgboost" else ["model.hidden=16"]
    small += ["plans.adapt=false", "ranges.recalibrate_from=0"]
    run = cbm.train(make_field(wells=10, steps=300), model, horizon=20, overrides=small, tail=LIGHT["tail"], **cheap)
    assert run.metrics["mae_ratio"] < 0.8
