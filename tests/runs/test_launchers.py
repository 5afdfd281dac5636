"""A study's workers, through a launcher."""

from pathlib import Path

import pandas as pd

from tests.running import logged


def test_workers_share_a_study_in_a_database(cbm, small):
    storage = f"storage=sqlite:///{Path('shared.db').resolve()}"
    in_turn = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=1"]
    cbm("tune", *small, "model=linear", "trials=3", "workers=2", *in_turn, storage, "output_dir=study")
    trials = pd.read_csv("study/trials.csv")
    assert list(trials.state) == ["complete"] * 3 and not Path("study/study.db").exists()
    assert trials["model.lags"][0] != trials["model.lags"][2]  # each worker's first draw
    assert [run.data.tags["trial"] for run in logged()[1:]] == ["0", "1", "2"]
