from hydra.utils import instantiate
from omegaconf import OmegaConf

from cbm.life import LifeModel
from cbm.life.pretraining import PretrainingSettings
from cbm.paths import CONF
from tests.running import logged


def test_the_commands_defaults_are_those_of_the_shipped_weights():
    assert instantiate(OmegaConf.load(CONF / "pretrain.yaml").pretraining) == PretrainingSettings()


def test_the_command_writes_weights_that_load_and_logs_its_losses(cbm, tmp_path):
    tiny = ["fields=2", "held_out_fields=2", "steps=2", "batch=8"]
    cbm("pretrain", *(f"pretraining.{setting}" for setting in tiny), "output_dir=weights")
    assert LifeModel.load(tmp_path / "weights").layout == LifeModel.pretrained().layout
    (run,) = logged()
    assert run.info.status == "FINISHED" and run.data.metrics
