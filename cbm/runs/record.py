"""Saving a command's output, and logging it to MLflow. What is finished is kept, whatever fails after it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cbm.errors import UserError
from cbm.learning.progress import watching
from cbm.library.run import Output, Run
from cbm.library.training import UnscoredRun, fit
from cbm.runs.faults import StoreError
from cbm.runs.store import using_mlflow
from cbm.runs.tracking import Logged, track
from cbm.stored.documents import Config
from cbm.stored.folder import require_empty, writing
from cbm.task import Data


class Kept(UserError):
    """Something failed once the work was done. The message says where the work is."""


def record_training(
    config: Config,
    data: Data,
    folder: Path,
    title: str,
    tags: dict[str, str],
    source: Run | None,
    lean: bool = False,
    before_keeping: Callable[[], None] = lambda: None,
) -> Run:
    """A `lean` run, such as an experiment's arm, has no report and no copy of the data."""
    require_empty(folder)
    troubles, kept = [], False
    try:
        with _tracking(config, data, folder, title, {"command": "train"} | tags) as logged:
            with writing(folder) as staging:
                try:
                    with watching(logged.try_epoch):
                        run = fit(config, data, title, source)
                    run.id, run.data = logged.id, None if lean else data
                except UnscoredRun as error:
                    if lean:
                        raise
                    run, troubles = error.run, [str(error)]
                run.write(staging)
                if not lean and (trouble := run.write_report(staging)):
                    troubles.append(trouble)
                before_keeping()
            kept = True
            logged.log_outcome(folder, config, run.model.blueprint)
    except Exception as error:
        if not kept:
            raise
        troubles.append(f"MLflow did not take all of the run: {str(error).rstrip('.')}.")
    if troubles:
        raise Kept(f"{' '.join(troubles)} The finished work is kept in {folder}.")
    return run


def record_use(
    config: Config, data: Data | None, work: Callable[[Path], Output], folder: Path, name: str, tags: dict[str, str]
) -> tuple[Output, str | None]:
    """Do `work` with a saved run, store or no store. Returns its output, and the MLflow run id if it was logged."""

    def save() -> tuple[Output, str | None]:
        with writing(folder) as staging:
            output = work(staging)
            output.write(staging)
            return output, output.write_report(staging)

    require_empty(folder)
    saved, run_id = None, None
    try:
        with _tracking(config, data, folder, name, tags) as logged:
            with watching(logged.try_epoch):
                saved = save()
            with using_mlflow(OSError):
                logged.log_outcome(folder, config)
        run_id = logged.id
    except StoreError as error:
        print(f"cbm: this run is not logged to MLflow. {error}", file=sys.stderr)
    output, trouble = saved or save()
    if trouble:
        raise Kept(f"{trouble} The finished work is kept in {folder}.")
    return output, run_id


@contextmanager
def _tracking(config: Config, data: Data | None, folder: Path, name: str, tags: dict[str, str]) -> Iterator[Logged]:
    with track(name, tags | {"folder": str(folder.resolve())}, share_data=bool(config.get("share_data"))) as logged:
        logged.log_params(config)
        if data is not None:
            logged.log_data(data)
        yield logged
