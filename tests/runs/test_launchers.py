"""A study's workers, through a launcher."""

from pathlib import Path

import pandas as pd
import pytest

from tests.running import logged


@pytest.mark.slow
def test_workers_share_a_study_in_a_database(cbm, small):
    storage = f"storage=sqlite:///{Path('shared.db').resolve()}"
    in_turn = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=1"]
    unrepeatable = (
        "+search.space={tail.seed:{low:0,high:1000000000}}"  # two workers may draw the same few lags by chance
    )
    cbm("tune", *small, "model=linear", unrepeatable, "trials=3", "workers=2", *in_turn, storage, "output_dir=study")
    trials = pd.read_csv("study/trials.csv")
    assert list(trials.state) == ["complete"] * 3 and not Path("study/study.db").exists()
    assert trials["tail.seed"][0] != trials["tail.seed"][2]  # each worker's first draw
    assert [run.data.tags["trial"] for run in logged()[1:]] == ["0", "1", "2"]
