"""Saving a command's output, and logging it to MLflow. What is finished is kept, whatever fails after it."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from cbm.errors import UserError
from cbm.learning.progress import watching
from cbm.library.run import Output, Run
from cbm.library.training import Unscored, fit
from cbm.runs.tracking import Logged, track
from cbm.stored.documents import Config
from cbm.stored.folder import require_empty, writing
from cbm.task import Data

Made = TypeVar("Made", bound=Output)


class Kept(UserError):
    """Something failed once the work was done. The message says where the work is."""


def record(
    config: Config,
    data: Data | None,
    work: Callable[[Path, Logged], Made],
    folder: Path,
    name: str,
    tags: dict[str, str],
    report: bool = True,
) -> tuple[Made, str]:
    """Do `work`, which may write into the folder that it is handed. Returns its output and the MLflow run id."""
    require_empty(folder)
    troubles, kept = [], False
    try:
        with track(name, tags | {"folder": str(folder.resolve())}) as logged:
            logged.log_params(config)
            if data is not None:
                logged.log_data(data)
            with writing(folder) as staging:
                try:
                    with watching(logged.try_epoch):
                        output = work(staging, logged)
                except Unscored as error:
                    if not report:
                        raise
                    output, troubles = error.run, [str(error)]  # type: ignore[assignment]
                output.write(staging)
                if report and (trouble := output.write_report(staging)):
                    troubles.append(trouble)
            kept = True
            logged.log_outcome(folder, config)
    except Exception as error:
        if not kept:
            raise
        troubles.append(f"MLflow did not take all of the run: {str(error).rstrip('.')}.")
    if troubles:
        raise Kept(f"{' '.join(troubles)} The finished work is kept in {folder}.")
    return output, logged.id


def record_training(
    config: Config, data: Data, folder: Path, title: str, tags: dict[str, str], source: Run | None, lean: bool = False
) -> Run:
    """A `lean` run, such as an experiment's arm, has no report and no copy of the data."""

    def work(_: Path, logged: Logged) -> Run:
        run = fit(config, data, title, source)
        run.id, run.data = logged.id, None if lean else data
        return run

    return record(config, data, work, folder, title, {"command": "train"} | tags, report=not lean)[0]
