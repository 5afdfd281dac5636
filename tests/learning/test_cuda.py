"""Runs only where torch finds a GPU."""

import pytest
import torch

import cbm
from cbm.runs.launch import compose
from cbm.stored.blueprints import build
from tests.fields import make_field

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def validated(overrides, device):
    config = compose("train", [*overrides.split(), "trainer.max_steps=100", f"trainer.device={device}"])
    return build(config["task"]).validate(*(build(config[group]) for group in ("dataset", "model", "split")))


@pytest.mark.parametrize(
    "overrides",
    [
        *(f"model={name}" for name in ("gcn_bigru", "gcn_bigru_serial", "lstm", "bpnn", "ensemble")),
        "model=attention_bigru graph=learned",
        "trainer=paper horizon=1 model=gcn_bigru",
        "model=lstm_transfer split=young split.count=2 horizon=1",
        "task=gas_content",
        "task=surrogate",
    ],
)
def test_a_gpu_trains_as_well_as_the_cpu(overrides):
    on_cpu = validated(overrides, "cpu")
    torch.cuda.reset_peak_memory_stats()
    held = torch.cuda.memory_allocated()
    on_gpu = validated(overrides, "cuda")
    assert torch.cuda.max_memory_allocated() > held
    assert on_gpu["val_mae"] == pytest.approx(on_cpu["val_mae"], rel=0.2)


def test_a_run_from_a_gpu_is_saved_loaded_and_fine_tuned(tmp_path):
    field, settings = make_field(), {"trainer": {"device": "cuda", "max_steps": 20}, "horizon": 10}
    run = cbm.train(field, **settings)
    loaded = cbm.load(run.save(tmp_path / "run"))
    assert loaded.predict().to_frame().equals(run.predict().to_frame())
    assert cbm.train(field, init=loaded, **settings).metrics["mae"] == pytest.approx(run.metrics["mae"], rel=0.2)
