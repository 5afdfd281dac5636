"""A trained run, and the outputs that it gives."""

import shutil
import tempfile
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from cbm import lifecycle
from cbm.errors import UserError
from cbm.learning.permutation import importance_note
from cbm.learning.splits import Split
from cbm.stored import upgrades
from cbm.stored.blueprints import build, planned, saved
from cbm.stored.documents import Config
from cbm.stored.folder import finite, write_metrics, write_tables, write_yaml, writing
from cbm.stored.model import SavedModel
from cbm.task import Data, Result, Task

_NOT_INHERITED = {"output_dir": None, "trust": None, "share_data": False, "report": None, "dry_run": False}


@dataclass
class Output:
    """What a command gives: metrics, tables and a verdict."""

    result: Result = field(repr=False)
    config: Config = field(repr=False)
    title: str
    simulated: bool = field(repr=False)
    scratch: tempfile.TemporaryDirectory | None = field(default=None, repr=False, kw_only=True)
    """Holds what is too large for memory, such as seismic volumes."""

    @property
    def metrics(self) -> dict[str, float]:
        """As in metrics.json."""
        return finite(self.result.metrics)

    @property
    def verdict(self) -> str:
        return self.result.verdict

    @property
    def notes(self) -> list[str]:
        return self.result.notes

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By the name of the file that `save` writes."""
        return self.result.files

    def to_frame(self) -> pd.DataFrame:
        """The main table: that of forecast.csv, backtest.parquet or predictions.csv."""
        if not self.tables:
            raise UserError("A loaded run's tables stay in its folder. Use evaluate() or predict() to make them anew.")
        return next(iter(self.tables.values())).copy()

    def save(self, folder: str | Path) -> Path:
        """Write a new or empty folder, as the command does."""
        folder = Path(folder).expanduser()
        with writing(folder) as staging:
            self.write(staging)
            trouble = self.write_report(staging)
        if trouble:
            raise UserError(f"{trouble} All else is kept in {folder}.")
        return folder

    def write(self, folder: Path) -> None:
        config = {"format": upgrades.FORMAT} | saved(planned(self.config)) | _NOT_INHERITED
        write_yaml(config, folder / "config.yaml")
        write_tables(self.result, folder)
        write_metrics(self.result.metrics, folder)
        (folder / "notes.txt").write_text("\n".join([self.verdict, *self.notes]) + "\n", "utf-8")
        if self.scratch:
            shutil.copytree(self.scratch.name, folder, dirs_exist_ok=True)

    def write_report(self, folder: Path) -> str:
        """Write the workbook and the report, and return what went wrong, if anything.

        A failure of either loses neither the other nor the results.
        """
        troubles = []
        try:
            self.result.write_more(folder)
        except Exception as error:
            for path in folder.glob("*.xlsx"):
                path.unlink()
            troubles.append(f"The workbook could not be written ({type(error).__name__}: {error}).")
        try:
            from cbm.report.html import write_report

            write_report(self.title, self.result, folder, self.simulated)
        except Exception as error:
            shutil.rmtree(folder / "figures", ignore_errors=True)
            (folder / "report.html").unlink(missing_ok=True)
            troubles.append(f"The report could not be written ({type(error).__name__}: {error}).")
        return " ".join(troubles)


@dataclass
class Run(Output):
    """A fitted model with its scores. `cbm.train` and `cbm.load` return one."""

    model: SavedModel = field(repr=False)
    data: Data | None = field(repr=False)
    """What it was trained on, unless the run keeps no copy."""
    id: str | None = None
    """In MLflow, if it was logged."""

    def predict(self, data: Data | None = None, *, workplace: Path | None = None, **request: Any) -> Output:
        """As `cbm predict`, with its keys as arguments. Large files go straight to `workplace`, if one is given."""
        changes = {"units": request.pop("units")} if "units" in request else {}
        task, data = self._task(changes), self.data_to_predict() if data is None else data
        scratch = tempfile.TemporaryDirectory() if workplace is None else None
        folder = Path(scratch.name) if scratch else workplace
        assert folder is not None
        result = lifecycle.predict(task, data, self.model.fitted, self.model.verdict, folder, request)
        result.notes += self.model.code_notes()
        config = self.config | changes | {"task": task, "request": _plain(request)}
        return Output(result, config, f"predict {self.title}", lifecycle.is_simulated(data), scratch=scratch)

    def optimize(self, data: Data | None = None, **request: Any) -> Output:
        """As `cbm optimize`, with its keys as arguments."""
        changes = {"units": request.pop("units")} if "units" in request else {}
        task, data = self._task(changes), self.data_to_predict() if data is None else data
        result = lifecycle.optimize(task, data, self.model.fitted, request)
        config = self.config | changes | {"task": task, "request": _plain(request)}
        return Output(result, config, f"optimize {self.title}", lifecycle.is_simulated(data))

    def evaluate(
        self, data: Data | None = None, split: Any = None, *, importance: bool | str = False, **settings: Any
    ) -> Output:
        """Score the model again, as `cbm eval` does.

        Args:
            data: By default the run's own.
            split: An object, or a dict of changes to the run's own.
            importance: True adds the permutation importance of the inputs on test data, and "validation" on
                validation data.
            **settings: Other keys of the command, such as `horizon`.
        """
        if importance not in (False, True, "validation"):
            raise UserError(f"importance={importance} must be true, false or validation.")
        task, data = self._task(settings), self.own_data() if data is None else data
        split = self._split(split)
        result = lifecycle.evaluate(task, data, self.model.fitted, split)
        result.notes += self.model.code_notes()
        if importance:
            seed = self.config.get("seed", 0)
            result.importance = task.importance(data, self.model.fitted, split, importance == "validation", seed)
            result.notes.append(importance_note(result.importance))
        config = self.config | settings | {"task": task, "split": split}
        return Output(result, config, f"eval {self.title}", data.simulated)

    def write(self, folder: Path) -> None:
        self.model.write(folder / "model", self.id)
        if self.data is not None:
            (folder / "data").mkdir()
            self.data.save(folder / "data")
        super().write(folder)

    def data_to_predict(self) -> Data | None:
        return self.own_data() if self.model.task.predicts_from_data else self.data

    def _split(self, given: Any) -> Split:
        if given is None or isinstance(given, dict):
            if "split" not in self.config:
                raise UserError("A model's folder does not say how its data were split. Give a split, as an object.")
            return _changed(build(self.config["split"]), given or {}, "split")
        if not isinstance(split := build(given), Split):
            raise UserError(f"split={given} must be a dict of changes, or an object of cbm.learning.splits.")
        return split

    def own_data(self) -> Data:
        if self.data is None:
            raise UserError(
                "This run keeps no copy of its data, as a model's folder, an experiment's arm and a run on a server "
                "do not. Give a dataset; dataset=saved reads the files that the run's config.yaml names."
            )
        return self.data

    def _task(self, changes: dict[str, Any]) -> Task:
        task = self.model.task
        free = [each.name for each in fields(task) if each.name not in task.fixed]  # type: ignore[arg-type]
        if unknown := [key for key in changes if key not in free]:
            raise UserError(f"{unknown[0]} cannot change in a saved run. What can: {', '.join(free)}.")
        for key, value in changes.items():
            value = _changed(getattr(task, key), value, key) if isinstance(value, dict) else value
            task = replace(task, **{key: value})  # type: ignore[type-var]
        return task


def _changed(settings: Any, changes: dict[str, Any], group: str) -> Any:
    known = [each.name for each in fields(settings)]
    if unknown := [key for key in changes if key not in known]:
        raise UserError(f"There is no setting {group}.{unknown[0]}. The keys there are: {', '.join(known)}.")
    return replace(settings, **changes)


def _plain(request: dict[str, Any]) -> dict[str, Any]:
    """For config.yaml, which cannot hold a table that was given in memory."""
    return {
        key: value if isinstance(value, int | float | list | dict | None) else str(value)[:200]
        for key, value in request.items()
    }
