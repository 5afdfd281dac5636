"""Opening a run by its folder or its MLflow run id."""

import re
import tempfile
from pathlib import Path

from cbm.errors import UserError
from cbm.library.opening import open_folder
from cbm.library.run import Run
from cbm.stored.kinds import Trust


def open_run(reference: str, trust: Trust = None, with_data: bool = True) -> Run:
    folder = Path(reference).expanduser()
    if folder.is_dir():
        return open_folder(folder, trust, with_data)
    if not re.fullmatch("[0-9a-f]{32}", reference):
        raise UserError(f"'{reference}' is neither a folder nor an MLflow run id.")
    with tempfile.TemporaryDirectory() as scratch:
        run = open_folder(download(reference, "", scratch), trust, with_data)
    run.id = reference
    return run


def download(run_id: str, path: str, scratch: str) -> Path:
    from cbm.runs.store import mlflow, open_store, tracking_uri

    client, _ = open_store()
    try:
        status = client.get_run(run_id).info.status
        if status != "FINISHED":
            raise UserError(f"The MLflow run {run_id} is {status}, not FINISHED. Choose a finished run.")
        return Path(client.download_artifacts(run_id, path, scratch))
    except mlflow.MlflowException:
        raise UserError(
            f"{tracking_uri()} has no run {run_id}. Run cbm where the run was made, or set MLFLOW_TRACKING_URI."
        ) from None
