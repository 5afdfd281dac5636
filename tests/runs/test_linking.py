"""The config's trainer, graph, imputer, recipe and seed reach a model whose YAML file does not ask for them."""

from pathlib import Path

import pandas as pd
import pytest

from cbm import UserError, load, train
from cbm.paths import options
from cbm.runs.launch import compose, compose_unresolved, links_of
from cbm.stored.blueprints import build
from tests.fields import make_field, write_field
from tests.running import TINY, logged, write_config

NETWORK = "_target_: tests.own_models.MyNetwork\n"
CHANGES = ["trainer.learning_rate=0.05", "graph=none", "impute=last", "recipe.softening=3", "seed=7"]
ENSEMBLE = "_target_: cbm.production.models.ensemble.Ensemble\n"


@pytest.fixture
def model_of(tmp_path):
    def model_of(text, *overrides):
        write_config(tmp_path / "mine/model/own.yaml", text)
        return build(compose("train", ["model=own", *overrides], tmp_path / "mine")["model"])

    return model_of


def assert_changed(network):
    assert (network.trainer.learning_rate, network.trainer.seed, network.recipe.softening) == (0.05, 7, 3)
    assert network.graph.k == 0 and type(network.imputer).__name__ == "LastValue"


@pytest.mark.parametrize(
    "text",
    [
        NETWORK,
        "_target_: cbm.production.models.gcn.Gcn",
        "_target_: tests.own_models.SlowLearner",
        "_target_: tests.own_models.PassesOn",
        NETWORK + "trainer: {learning_rate: 0.2, seed: 3}\ngraph: {k: 2}\nrecipe: {softening: 9}",
        NETWORK + "graph: {_target_: tests.own_models.UnsavedGraph}\nimputer: {trees: 3}",
    ],
)
def test_the_commands_settings_reach_the_model(model_of, text):
    assert_changed(model_of(text, *CHANGES))


@pytest.mark.parametrize("members", ["", "members: {gcn_bigru: {_target_: tests.own_models.MyNetwork}}"])
def test_they_reach_the_members_of_an_ensemble(model_of, members):
    assert_changed(model_of(ENSEMBLE + members, *CHANGES).members["gcn_bigru"])


def test_what_the_file_or_the_class_sets_stays_unless_the_command_sets_it(model_of):
    for text in (NETWORK + "trainer: {learning_rate: 1.0e-5}", "_target_: tests.own_models.SlowLearner"):
        trainer = model_of(text, "trainer=quick", "trainer.epochs=3").trainer
        assert (trainer.learning_rate, trainer.max_steps, trainer.epochs) == (1e-5, 20, 3)
    own_graph = NETWORK + "graph: {_target_: tests.own_models.UnsavedGraph}"
    assert model_of(own_graph, "seed=4").graph.seed == 4
    assert model_of(ENSEMBLE).members["bpnn"].hidden == 128
    assert model_of(NETWORK, "+model.trainer.epochs=2", "trainer.epochs=5").trainer.epochs == 2


def test_members_with_their_own_seeds_keep_different_ones(model_of):
    member = "{_target_: tests.own_models.LastRate, seed: %d}"
    text = ENSEMBLE + f"members: {{a: {member % 1}, b: {member % 2}}}"
    assert [each.seed for each in model_of(text).members.values()] == [1, 2]
    assert [each.seed for each in model_of(text, "seed=10").members.values()] == [10, 11]


def test_a_trainer_file_with_no_seed_takes_the_commands(model_of, tmp_path):
    write_config(
        tmp_path / "mine/trainer/short.yaml", "_target_: cbm.learning.trainer.Trainer\nepochs: 2\nmax_steps: 9"
    )
    trainer = model_of(NETWORK, "trainer=short", "seed=5").trainer
    assert (trainer.epochs, trainer.seed) == (2, 5)


def test_a_setting_that_cannot_reach_the_model_is_refused(model_of):
    assert model_of("_target_: tests.own_models.Closed").hidden == 4
    with pytest.raises(UserError, match="seed would have no effect, since the constructor of Closed"):
        model_of("_target_: tests.own_models.Closed", "seed=1")


@pytest.mark.slow
def test_no_option_of_cbm_is_changed():
    for choice in [f"{group}={option}" for group in ("model", "graph", "impute") for option in options(group)]:
        assert links_of(*compose_unresolved("train", [choice, "seed=3", "trainer=quick"], None)) == {}, choice


def test_from_python(tmp_path):
    mine = [str(word) for word in write_config(tmp_path / "mine/model/own.yaml", NETWORK + "trainer: {epochs: 9}")]
    overrides = [*mine, *TINY, "horizon=2", "recipe.softening=3"]
    changes = {"learning_rate": 0.05, "epochs": 1}
    run = train(make_field(3, 60), "own", graph="none", trainer=changes, seed=7, overrides=overrides)
    assert_changed(run.model.fitted.model)
    assert run.model.fitted.model.trainer.epochs == 1


@pytest.mark.slow
def test_sweeps_experiments_and_studies_score_what_mlflow_records(cbm, no_report, no_figures):
    mine = write_config("mine/model/own.yaml", NETWORK + "trainer: {learning_rate: 0.01, seed: 0}")
    command = [
        *mine,
        *write_field(make_field(4, 70), Path("field")),
        *TINY,
        "horizon=2",
        "model=own",
        "trainer.scaling=zscore",
    ]
    cbm("train", "-m", *command, "graph=knn,none", "seed=0,1", "output_dir=sweep")
    members = logged()[1:]
    assert len({run.data.metrics["val_mae"] for run in members}) == 4
    assert not [key for run in members for key in run.data.params if key.startswith("model.graph")]

    write_config(
        "mine/experiment/own.yaml", "arms: {joined: {overrides: [graph=knn]}, alone: {overrides: [graph=none]}}"
    )
    cbm("ablate", *command, "experiment=own", "seeds=2", "output_dir=arms")
    assert list(pd.read_csv("arms/results.csv").val_mae) == pytest.approx([r.data.metrics["val_mae"] for r in members])

    write_config("mine/search/rate.yaml", "space: {trainer.learning_rate: {low: 0.001, high: 0.1}}")
    cbm("tune", *command, "search=rate", "trials=2", "output_dir=study")
    cbm("train", "--config-dir", "study", "--config-name", "best", "output_dir=winner")
    scores = pd.read_csv("study/trials.csv").val_mae
    assert scores.nunique() == 2
    assert load("winner", trust="tests").metrics["val_mae"] == pytest.approx(scores.min())
