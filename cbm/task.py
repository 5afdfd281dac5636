"""What a task supplies, and the results that it gives. `lifecycle.py` puts its steps in order."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol

import pandas as pd

from cbm.errors import Unsuitable
from cbm.settings import Settings


def table(file: str, **options: Any) -> Any:
    """Declares a table of a result, and the file (.csv or .parquet) that it is written to."""
    return field(metadata={"file": file}, **options)


@dataclass
class Result:
    metrics: dict[str, float] = field(default_factory=dict)
    """Flat names. Scores on test data include `mae`, `rmse` and `r2`; those on validation data start with `val_`."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Tables that its type does not declare, such as a model's own, by file name."""
    summary: pd.DataFrame | None = None
    """The short table shown in the terminal."""
    verdict: str = ""
    """One or two sentences that say how the model did against the trivial baseline."""
    notes: list[str] = field(default_factory=list)

    @property
    def files(self) -> dict[str, pd.DataFrame]:
        """Every table, by file name. The first is the main one."""
        declared = {
            each.metadata["file"]: getattr(self, each.name) for each in dataclasses.fields(self) if each.metadata
        }
        return {name: rows for name, rows in declared.items() if rows is not None} | self.tables

    def write_more(self, folder: Path) -> None:
        """Write what is not a table, such as a workbook."""


@dataclass(kw_only=True)
class Scores(Result):
    """Of a fitted model, on test or validation data."""

    seen: str = ""
    """Where the model was fitted on some of the scored data, a sentence that says which."""
    losses: pd.DataFrame | None = None
    """The epochs of its training."""

    @property
    def files(self) -> dict[str, pd.DataFrame]:
        return super().files if self.losses is None else super().files | {"loss.csv": self.losses}


class Data(Protocol):
    """What a `dataset` config builds."""

    task: ClassVar[str]

    @property
    def name(self) -> str: ...

    @property
    def simulated(self) -> bool: ...

    @property
    def notes(self) -> tuple[str, ...]:
        """What the reader assumed, changed or left out."""

    def digest(self) -> str:
        """A hash of the content."""

    def save(self, folder: Path) -> None:
        """Write the copy that a run keeps, into an existing folder. `Task.load_data` reads it."""


class Learned(Protocol):
    """A fitted model."""

    def save(self, folder: Path) -> None:
        """Into an existing folder, with no pickle and none of the data. `Task.load` reads it."""


@dataclass(frozen=True)
class Training:
    """What a fit leaves. Tuning needs only `metrics`, so the rest is put off until it is asked for."""

    fitted: Learned
    metrics: dict[str, float]
    """On validation data."""
    validation: Callable[[], Scores]
    test: Callable[[], Scores] | None
    """None where the split has no test part."""
    annotate: Callable[[Scores], None]
    """Adds what is known of the training alone, such as its size, to whichever scores are shown."""


class Task(Settings, ABC):
    """One kind of problem. `model` and `split` are what the config groups of those names build."""

    name: ClassVar[str]
    contract: ClassVar[type]
    """What its models derive from."""
    fixed: ClassVar[tuple[str, ...]] = ()
    """Its settings that are part of a fitted model, and so cannot change afterwards."""
    predicts_from_data: ClassVar[bool] = True
    """False where the request holds all that `predict` reads, and its model has learned from a simulator."""
    unit: ClassVar[str] = "well"
    """What experiments pair over. Its scores hold the table `by_<unit>.csv`, with columns `<unit>, n, mae`."""

    @abstractmethod
    def check(self, data: Any) -> Result:
        """Say what was read, and give it back as clean tables."""

    @abstractmethod
    def fit(self, data: Any, model: Any, split: Any) -> Training:
        """Fit `model` with no sight of the test part."""

    @abstractmethod
    def score(self, data: Any, fitted: Any, split: Any) -> Scores:
        """Score a fitted model on the test part."""

    @abstractmethod
    def predict(self, data: Any, fitted: Any, folder: Path, *args: Any, **request: Any) -> Result:
        """Use a fitted model. `request` holds the keys of `conf/request/<task>.yaml`; large files go to `folder`."""

    @abstractmethod
    def answer(self, fitted: Any, frame: pd.DataFrame, kept: Any) -> pd.DataFrame:
        """A table in and a table out, for the MLflow model. `kept` is the run's copy of its data, or None."""

    @abstractmethod
    def load(self, model: Any, folder: Path) -> Any:
        """The fitted model, from a new `model` with the saved settings and the folder that it saved to."""

    @abstractmethod
    def load_data(self, folder: Path) -> Data:
        """Read what `Data.save` wrote."""

    def resume(self, data: Any, fitted: Any, trainer: Any) -> Any:
        """A model for `fit` on `data` that starts from the weights of a fitted one."""
        raise Unsuitable("Only the networks of the production task can be fine-tuned. Leave out init.")

    def validate(self, data: Any, model: Any, split: Any) -> dict[str, float]:
        """Fit `model` and return its `val_*` scores. Tuning calls this."""
        self.require(data, model)
        return {f"val_{name}": value for name, value in self.fit(data, model, split).metrics.items()}

    def require(self, data: Data, model: Any = None) -> None:
        if (theirs := getattr(data, "task", None)) != self.name:
            remedy = f"Use task={theirs}." if theirs else "Give what cbm.read_field, or another reader, returns."
            raise Unsuitable(f"That dataset is not one of task={self.name}. {remedy}")
        if model is not None and not isinstance(model, self.contract):
            raise Unsuitable(
                f"{type(model).__name__} is no model of task={self.name}, whose models derive from "
                f"{self.contract.__name__}. `cbm train --help` lists the models."
            )
