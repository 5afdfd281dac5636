"""The curves and parameters that MLflow is given."""

import pytest

from cbm.learning.progress import Epoch
from cbm.runs.curves import CurveNames
from cbm.runs.launch import compose
from cbm.runs.parameters import shown_parameters


def test_only_the_first_fit_has_the_shared_names():
    names = CurveNames()
    first = names.metrics(Epoch("Gcn", 1, 2.0, 3.0, learning_rate=0.1, logged={"weight norm": 7.0}))
    assert first == {"train_loss": 2.0, "val_loss": 3.0, "learning_rate": 0.1, "callbacks/weight_norm": 7.0}
    assert names.metrics(Epoch("Gcn", 2, 1.0, 2.0))["val_loss"] == 2.0
    for number in (1, 2, 3):  # a second network of the same class, which goes on for longer
        assert names.metrics(Epoch("Gcn", number, 4.0, 5.0)) == {"loss/Gcn/train": 4.0, "loss/Gcn/validation": 5.0}


@pytest.mark.slow
def test_parameters_leave_out_unused_groups_and_unchanged_constants():
    shown = shown_parameters(compose("train", ["model=bigru", "ranges.most_high=2", "output_dir=here"]))
    assert {"model": "bigru", "model.hidden": 64, "trainer.epochs": 8, "ranges.most_high": 2}.items() <= shown.items()
    assert not [key for key in shown if key.startswith(("graph", "recipe", "quality", "output_dir", "ranges.least"))]
