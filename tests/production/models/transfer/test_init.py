"""`cbm train init=RUN`."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from cbm import lifecycle
from cbm.errors import UserError
from cbm.learning.splits import Split, TimeSplit
from cbm.production.evaluation.origins import Backtesting
from cbm.production.forecasting.settings import LongTermSettings
from cbm.production.task import Production
from cbm.runs.launch import compose
from cbm.stored.blueprints import build
from tests.fields import make_field, write_field
from tests.parts import plain_trainer

BACKTEST = Backtesting(origins=1, min_history=10, stride=10)
TASK = Production(horizon=3, backtest=BACKTEST, tail=LongTermSettings(adapt=False, paths=20))
SOURCE, OTHER = make_field(wells=4, steps=90), make_field(wells=3, steps=90, seed=1)
OTHER = replace(OTHER, wells=OTHER.wells.rename(index=lambda name: f"new {name}"))
TRAINER = plain_trainer(epochs=2, epoch_size=64, max_steps=4, learning_rate=0.002)
SMALL = ["trainer=quick", "trainer.max_steps=4", "model.hidden=4", "impute=last"]
MODELS = ["gcn_bigru", "gcn_bigru trainer.scaling=zscore", "lstm_transfer"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A model that was fitted on all of SOURCE, and read back."""

    @cache
    def load(case):
        config, folder = compose("train", [*f"model={case}".split(), *SMALL])["model"], tmp_path_factory.mktemp("run")
        TASK.fit(SOURCE, build(config), Split()).fitted.save(folder)
        return TASK.load(build(config), folder)

    return load


def fine_tuned(fitted, field):
    model = TASK.resume(field, fitted, TRAINER)
    TASK.validate(field, model, TimeSplit())
    return model


def test_the_body_learns_at_a_tenth_of_the_rate_of_the_head(saved, first_steps):
    network = fine_tuned(saved("gcn_bigru"), OTHER).network
    for part, rate in ((network.body.bigru, 0.0002), (network.body.gcn, 0.0002), (network.head, 0.002)):
        assert max(first_steps[-1][tensor] for tensor in part.parameters()) == pytest.approx(rate, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("case", MODELS)
def test_a_single_well_of_gas_alone_is_enough(saved, case):
    well = OTHER.select(["new W01"])
    well = replace(well, values=well.stack(["gas"]), channels=("gas",), wells=well.wells[[]])
    before = saved(case).model.forecast(well, well.names, 3)[..., 0]
    after = fine_tuned(saved(case), well).forecast(well, well.names, 3)[..., 0]
    assert not np.array_equal(after, before)
    assert np.nanmin(well.values) < after.min() <= after.max() < np.nanmax(well.values)
    np.testing.assert_array_equal(saved(case).model.forecast(well, well.names, 3)[..., 0], before)


@pytest.mark.parametrize("case", MODELS)
def test_a_field_with_100_times_the_rates_gets_100_times_the_forecasts(saved, case):
    larger = replace(OTHER, values=OTHER.values * np.float32([100, 100, 1, 1]))
    usual, large = (fine_tuned(saved(case), field).forecast(field, field.names, 3) for field in (OTHER, larger))
    np.testing.assert_allclose(large, 100 * usual, rtol=1e-3)


def test_what_the_source_run_saw_is_not_called_held_out(saved):
    for field, seen in ((SOURCE, True), (OTHER, False)):
        _, result = lifecycle.train(TASK, field, TASK.resume(field, saved("gcn_bigru"), TRAINER), TimeSplit())
        assert ("not held-out" in result.verdict) == seen


def test_a_daily_network_refuses_monthly_data(saved):
    with pytest.raises(UserError, match="trained on daily data"):
        TASK.resume(make_field(step="month"), saved("gcn_bigru"), TRAINER)


@pytest.mark.slow
def test_the_command_leaves_the_source_run_as_it_was(cbm, tmp_path, no_report):
    def files():
        return {path: path.read_bytes() for path in (tmp_path / "source").rglob("*") if path.is_file()}

    light = ["tail.adapt=false", "backtest.origins=2"]
    cbm("train", *write_field(SOURCE, tmp_path / "a"), "model=lstm", *SMALL, *light, "horizon=3", "output_dir=source")
    before = files()
    cbm("train", *write_field(OTHER, tmp_path / "b"), "init=source", "trainer=quick", *light, "output_dir=tuned")
    assert before and files() == before
    weights = "model/forecaster/weights.safetensors"
    assert (tmp_path / "tuned" / weights).read_bytes() != (tmp_path / "source" / weights).read_bytes()
    cbm("eval", "run=tuned", "output_dir=again")
    assert (tmp_path / "again/by_well.csv").read_text() == (tmp_path / "tuned/by_well.csv").read_text()
