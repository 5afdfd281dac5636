"""Fitting a model on a fold, and what a run keeps: one fitted model a fold."""

import copy
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cbm.errors import Unsuitable
from cbm.gas_content.inputs import Inputs
from cbm.gas_content.logs import Logs
from cbm.gas_content.models.regressor import Regressor, Samples
from cbm.gas_content.splits import Fold
from cbm.learning.fingerprints import FINGERPRINTS, fingerprint
from cbm.learning.splits import wells_except
from cbm.words import some

_CHUNK = 50_000  # samples whose windows are in memory at once


def samples(logs: Logs, fold: Fold, inputs: Inputs) -> tuple[Samples, Samples, float, float]:
    """The training and validation samples, and the training mean and spread of the target."""
    train, validation = logs.cores_of(fold.train), logs.cores_of(fold.validation)
    mean = float(train["actual"].mean())
    scale = float(train["actual"].std(ddof=0)) or 1.0

    def standardised(cores: pd.DataFrame) -> Samples:
        target = (cores["actual"].to_numpy() - mean) / scale
        return Samples(inputs.windows(logs.curves, cores), target, pd.factorize(cores["well"])[0])

    return standardised(train), standardised(validation), mean, scale


def fingerprints(cores: pd.DataFrame) -> dict[str, list[str]]:
    """Of each well's shallowest and deepest measurements, so that further cores leave one as it was."""
    return {well: [fingerprint(rows[:4]), fingerprint(rows[-4:])] for well, rows in cores.groupby("well")["actual"]}


@dataclass(frozen=True)
class FoldRegressor:
    model: Regressor
    inputs: Inputs
    fold: Fold
    mean: float
    scale: float

    @classmethod
    def fit(cls, model: Regressor, logs: Logs, fold: Fold, inputs: Inputs, name: str) -> "FoldRegressor":
        model = copy.deepcopy(model)
        train, validation, mean, scale = samples(logs, fold, inputs)
        model.fit(train, validation, name)
        return cls(model, inputs, fold, mean, scale)

    def saw(self, well: str) -> bool:
        return well in self.fold.train or well in self.fold.validation

    def predict(self, curves: pd.DataFrame, at: pd.DataFrame) -> np.ndarray:
        chunks = (at[start : start + _CHUNK] for start in range(0, len(at), _CHUNK))
        scaled = [self.model.predict(self.inputs.windows(curves, chunk)) for chunk in chunks]
        return self.mean + self.scale * np.concatenate([np.empty(0), *scaled])


@dataclass(frozen=True)
class FittedRegressors:
    members: list[FoldRegressor]
    target: str
    unit: str
    lowest: float
    """No prediction goes under this: 0 for a target that was never negative in training."""
    misses: list[float]
    """The 10th and 90th percentiles of measured less predicted, on validation wells."""
    usual_depth: float
    """The median of the training samples, m."""
    scattered: bool
    """Whether the training logs were read at the samples alone, so that no window held the rock between them."""
    fingerprints: dict[str, list[str]]
    """Of each well's measurements. A well with none here is known by its name alone."""

    def on(self, data: Logs) -> "FittedRegressors":
        """Blind to the wells of `data` that only share a name with one that it saw."""
        theirs = fingerprints(data.cores)
        namesakes = [well for well, ours in self.fingerprints.items() if set(ours).isdisjoint(theirs.get(well, ours))]
        members = []
        for member in self.members:
            train, validation = (
                wells_except(wells, namesakes) for wells in (member.fold.train, member.fold.validation)
            )
            members.append(replace(member, fold=replace(member.fold, train=train, validation=validation)))
        return replace(self, members=members)

    @property
    def logs(self) -> list[str]:
        """The curves that it reads, depth aside."""
        names = (name for member in self.members for name in member.inputs.logs if name != "depth")
        return list(dict.fromkeys(names))

    @property
    def label(self) -> str:
        return self.target.replace("_", " ")

    @property
    def axis_label(self) -> str:
        return f"{self.label}, {self.unit.replace('m3', 'm³')}" if self.unit else self.label

    def predict(self, curves: pd.DataFrame, at: pd.DataFrame) -> np.ndarray:
        """The mean of the folds' models, at the rows of `at` (`well, depth`)."""
        self.require(curves)
        return np.mean([member.predict(curves, at) for member in self.members], axis=0).clip(self.lowest)

    def blind(self, curves: pd.DataFrame, cores: pd.DataFrame) -> pd.DataFrame:
        """`cores` with `predicted` and `baseline`, from the models that never saw the well or, failing that, all."""
        self.require(curves)
        wells = cores["well"].unique()
        takes = np.array([cores["well"].isin([w for w in wells if not member.saw(w)]) for member in self.members])
        takes |= ~takes.any(axis=0)
        predicted = np.zeros(takes.shape)
        for number, member in enumerate(self.members):
            predicted[number, takes[number]] = member.predict(curves, cores[takes[number]])
        count = takes.sum(axis=0)
        means = np.array([member.mean for member in self.members])
        return cores.assign(predicted=(predicted.sum(axis=0) / count).clip(self.lowest), baseline=means @ takes / count)

    def context(self, curves: pd.DataFrame, coal: pd.DataFrame) -> pd.DataFrame:
        """What to read windows from, around the rows `coal` of `curves`: wall rock only if training saw it."""
        return coal if self.scattered else curves

    def is_blind_to(self, well: str) -> bool:
        return not all(member.saw(well) for member in self.members)

    def require(self, curves: pd.DataFrame) -> None:
        if lacking := [name for name in self.logs if name not in curves]:
            raise Unsuitable(
                f"The run reads {', '.join(lacking)}, which these data lack. Add that log, or train without it: "
                "attributes=elastic needs only Vp, Vs and density, and attributes=[...] takes a list."
            )

    def cautions(self, curves: pd.DataFrame, at: pd.DataFrame) -> list[str]:
        """Where the inputs at these rows are estimated, or unlike those of training."""
        inputs, total = self.members[0].inputs, f"of {len(at):,} depths"
        notes = [
            f"{log} is missing at {count:,} {total}, and was estimated from the other logs."
            for log, count in inputs.gaps(curves, at).items()
        ]
        if strange := [f"{name} at {count:,}" for name, count in inputs.outside(curves, at).items()]:
            notes.append(f"Far outside the training samples' range, so not to be trusted: {some(strange)} {total}.")
        return notes

    def with_range(self, frame: pd.DataFrame) -> pd.DataFrame:
        low, high = ((frame["predicted"] + miss).clip(self.lowest) for miss in self.misses)
        return frame.assign(p90=low, p10=high)

    def save(self, folder: Path) -> None:
        members = [
            {"inputs": asdict(m.inputs), "fold": asdict(m.fold), "mean": m.mean, "scale": m.scale} for m in self.members
        ]
        (folder / "fitted.json").write_text(json.dumps(vars(self) | {"members": members, "fingerprints": {}}))
        (folder / FINGERPRINTS).write_text(json.dumps(self.fingerprints))
        for number, member in enumerate(self.members):
            (folder / f"fold{number}").mkdir()
            member.model.save(folder / f"fold{number}")

    @classmethod
    def load(cls, model: Regressor, folder: Path) -> "FittedRegressors":
        saved, members = json.loads((folder / "fitted.json").read_text()), []
        if (folder / FINGERPRINTS).exists():  # a tracking server does not get it
            saved["fingerprints"] = json.loads((folder / FINGERPRINTS).read_text())
        for number, each in enumerate(saved["members"]):
            own, inputs = copy.deepcopy(model), Inputs(**each["inputs"])
            own.load(folder / f"fold{number}", len(inputs.attributes), len(inputs.offsets))
            members.append(FoldRegressor(own, inputs, Fold(**each["fold"]), each["mean"], each["scale"]))
        return cls(**saved | {"members": members})
