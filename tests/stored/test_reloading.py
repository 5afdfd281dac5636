"""A model of the user's own gives the same forecasts once it is loaded, or is refused. Its scores are kept."""

import json
from pathlib import Path

import pandas as pd
import pytest

from cbm import UserError, load, train
from cbm.gas_content.simulated.block import read_block
from cbm.production.models.ensemble import Ensemble
from cbm.production.models.persistence import Persistence
from cbm.runs.launch import compose
from cbm.stored.blueprints import build
from tests import own_models as own
from tests.fields import make_field, write_field
from tests.running import TINY, write_config

pytestmark = [pytest.mark.usefixtures("no_report"), pytest.mark.slow]

FIELD = make_field(4, 70, gaps=False)
QUICK = [*(word for word in TINY if not word.startswith("impute")), "horizon=2"]


def assert_refused(run, folder, name):
    run.save(folder)
    assert json.loads((folder / "metrics.json").read_text())["mae"] == run.metrics["mae"]
    assert f"what {name} learned" in (folder / "notes.txt").read_text()
    for path in (folder, folder / "model"):
        with pytest.raises(UserError, match=f"what {name} learned. Write `save` and `load`"):
            load(path, trust="tests")


@pytest.mark.parametrize(
    ("name", "groups"),
    [
        ("NoSave", {"model": own.NoSave()}),
        ("NoLoad", {"model": own.NoLoad()}),
        ("BrokenSave", {"model": own.BrokenSave()}),
        ("NoSave", {"model": Ensemble({"own": own.NoSave(), "last": Persistence()}, evenness=100)}),
        ("UnsavedGraph", {"model": "neighbour_linear", "graph": own.UnsavedGraph()}),
        ("UnsavedImputer", {"model": "bpnn", "impute": own.UnsavedImputer()}),
    ],
)
def test_what_is_learned_and_not_restored_is_refused(tmp_path, name, groups):
    run = train(FIELD, overrides=QUICK, **groups)
    assert len(run.predict().to_frame())  # in memory it still has what it learned
    assert_refused(run, tmp_path / "run", name)


def test_so_it_is_for_the_other_tasks(tmp_path):
    assert_refused(train(read_block(), own.UnsavedRegressor(), trainer="quick"), tmp_path / "a", "UnsavedRegressor")
    cases = build(compose("train", ["task=surrogate"])["dataset"])
    assert_refused(train(cases, own.UnsavedProxy()), tmp_path / "b", "UnsavedProxy")


@pytest.mark.parametrize("model", [own.LastRate(), own.Saves()], ids=["learns nothing", "saves"])
def test_a_model_that_is_restored_gives_the_same_forecasts(tmp_path, model):
    run = train(FIELD, model, overrides=QUICK)
    again = load(run.save(tmp_path / "run"), trust="tests")
    pd.testing.assert_frame_equal(again.predict().to_frame(), run.predict().to_frame())


def test_random_forecasts_are_not_taken_for_lost_learning():
    assert not train(FIELD, own.Noisy(), overrides=QUICK).model.refusal


def test_the_commands_keep_the_scores_and_refuse_the_model(cbm, no_figures):
    mine = write_config("mine/model/own.yaml", "_target_: tests.own_models.NoSave")
    command = [*mine, *write_field(FIELD, Path("field")), *QUICK, "model=own"]
    assert "cannot be used to forecast" in cbm("train", *command, "output_dir=run").out
    for verb in ("eval", "predict"):
        assert "Write `save` and `load`" in cbm(verb, "run=run", "trust=tests", fails=True).err
    write_config("mine/experiment/own.yaml", "arms: {first: , twin: }")
    cbm("ablate", *command, "experiment=own", "seeds=1", "output_dir=arms")
    mae = json.loads(Path("run/metrics.json").read_text())["mae"]
    assert list(pd.read_csv("arms/results.csv").mae) == pytest.approx([mae, mae])
