"""Work through launchers: submitit's jobs logging to an MLflow server, and a study's workers."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
import requests

from cbm.runs.store import mlflow
from tests.fields import make_field, write_field
from tests.running import logged, write_config


@pytest.fixture(scope="module")
def server(workplace):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --workers 1 --backend-store-uri sqlite:///outputs/mlflow.db".split()
    settings = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    process = subprocess.Popen([sys.executable, "-m", "mlflow", "server", *options], cwd=workplace(), env=settings)
    try:
        while True:
            assert process.poll() is None, "the server did not start"
            try:
                requests.get(f"http://127.0.0.1:{port}/health", timeout=5)
                break
            except requests.RequestException:
                time.sleep(0.2)
        yield f"http://li:s3cret@127.0.0.1:{port}"
    finally:
        for member in psutil.Process(process.pid).children(recursive=True):
            member.kill()
        process.kill()
        process.wait()


def runs_of(store, experiment):
    return store.search_runs([store.get_experiment_by_name(experiment).experiment_id], order_by=["start_time ASC"])


def test_an_experiment_through_submitit_logs_to_a_server_and_leaks_no_password(cbm, small, server, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server)
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "submitted")
    mine = write_config("mine/experiment/one.yaml", "arms: {linear: {overrides: [model=linear]}}")
    outcome = cbm("ablate", *mine, "experiment=one", *small, "seeds=1", "hydra/launcher=submitit_local", "output_dir=r")
    store = mlflow.MlflowClient(server)
    parent, child = runs = runs_of(store, "submitted")
    assert {run.info.status for run in runs} == {"FINISHED"} and not logged()
    assert child.data.tags["mlflow.parentRunId"] == parent.info.run_id
    assert child.data.tags["process"] != parent.data.tags["process"]
    assert child.data.metrics["mae"] == pytest.approx(pd.read_csv("r/results.csv").mae[0])
    assert "results.md" in {file.path for file in store.list_artifacts(parent.info.run_id)}
    assert "s3cret" not in f"{outcome}{runs}"
    assert not [path for path in Path().rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]


def test_a_server_gets_no_data_unless_the_command_shares_them(cbm, server, no_report, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server)
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "confidential")
    store, field = mlflow.MlflowClient(server), make_field(3, 60)
    data = [*write_field(field, Path("field")), "model=linear", "horizon=2", "backtest.origins=1"]

    def sent(outcome):
        return {file.path for file in store.list_artifacts(outcome.run_id)}

    shared = cbm("train", *data, "share_data=true", "output_dir=shared")
    assert sent(shared) == {path.name for path in Path("shared").iterdir()} > {"data", "report.html"}
    (model,) = store.get_run(shared.run_id).outputs.model_outputs
    assert "MLmodel" in {file.path for file in store.list_logged_model_artifacts(model.model_id)}
    config = Path("shared/config.yaml")
    config.write_text(config.read_text().replace("share_data: false", "share_data: true"))
    repeated = cbm("train", "--config-dir", "shared", "--config-name", "config")
    assert sent(repeated) == {"config.yaml", "metrics.json", "model"}
    assert sent(cbm("eval", "run=shared")) == {"config.yaml", "metrics.json"}
    assert sent(cbm("predict", f"run={repeated.run_id}", "dataset=saved")) == {"config.yaml", "metrics.json"}
    assert sent(cbm("tune", *data, "trials=1", "share_data=true", "output_dir=study")) == {"best.yaml", "trials.csv"}
    assert "share_data" not in Path("study/best.yaml").read_text()
    by_well = "arms: {linear: }\ntables: [cbm.report.transfer.experiment.pairs]"
    mine = write_config("mine/experiment/wells.yaml", by_well)
    ablated = cbm("ablate", *mine, "experiment=wells", *data, "seeds=1", "output_dir=r")
    assert sent(ablated) == {"config.yaml", "results.csv", "differences.csv", "results.md", "results.tex"}
    assert "W01" in Path("r/results.md").read_text() and "W01" in Path("r/results.tex").read_text()

    texts = []
    for run in runs_of(store, "confidential")[1:]:
        folder = Path(store.download_artifacts(run.info.run_id, "", tempfile.mkdtemp(dir=".")))
        assert not list(folder.rglob("*.parquet")) and not (folder / "data").exists()
        texts += [f"{run.data.params}{run.data.tags}{run.inputs}"]
        texts += [path.read_text() for path in folder.glob("*.*")]
    assert any("model:" in text for text in texts)  # a config was among them
    secrets = [*field.names, *(f"{value:.8f}"[:8] for value in field.wells.to_numpy().ravel())]
    assert not [secret for secret in secrets if secret in "".join(texts)]


def test_workers_share_a_study_in_a_database(cbm, small):
    storage = f"storage=sqlite:///{Path('shared.db').resolve()}"
    in_turn = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=1"]
    cbm("tune", *small, "model=linear", "trials=3", "workers=2", *in_turn, storage, "output_dir=study")
    trials = pd.read_csv("study/trials.csv")
    assert list(trials.state) == ["complete"] * 3 and not Path("study/study.db").exists()
    assert trials["model.lags"][0] != trials["model.lags"][2]  # each worker's first draw
    assert [run.data.tags["trial"] for run in logged()[1:]] == ["0", "1", "2"]
