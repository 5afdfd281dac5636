"""A worker's share of a study."""

import math
import os
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import TrialState

from cbm.errors import Diverged, UserError
from cbm.learning.progress import Epoch, watching
from cbm.runs import process
from cbm.runs.arguments import quoted
from cbm.runs.launch import compose
from cbm.runs.store import PROBE_SECONDS, StoreError, using
from cbm.runs.tracking import PARENT, track
from cbm.stored.blueprints import build
from cbm.stored.documents import Config
from cbm.task import Data

# The URL may hold credentials, so workers get it from the environment, and not from a launcher's files.
STORAGE_VARIABLE = "CBM_STUDY_STORAGE"
SAMPLERS = {"tpe": optuna.samplers.TPESampler, "random": optuna.samplers.RandomSampler}
optuna.logging.set_verbosity(optuna.logging.ERROR)


def open_storage(url: str) -> optuna.storages.RDBStorage:
    # Wait long for another worker's lock on a file, and briefly for a server that does not answer.
    waits = {"timeout": 60} if url.startswith("sqlite") else {"connect_timeout": PROBE_SECONDS}
    return optuna.storages.RDBStorage(url, engine_kwargs={"connect_args": waits})


def using_storage() -> AbstractContextManager[None]:
    return using("the study's storage", optuna.exceptions.StorageInternalError)


def distributions(space: Config) -> dict[str, optuna.distributions.BaseDistribution]:
    found: dict[str, optuna.distributions.BaseDistribution] = {}
    for key, spec in space.items():
        try:
            if "choices" in spec:
                found[key] = optuna.distributions.CategoricalDistribution(**spec)
            elif isinstance(spec["low"], int) and isinstance(spec["high"], int):
                found[key] = optuna.distributions.IntDistribution(**spec)
            else:
                found[key] = optuna.distributions.FloatDistribution(**spec)
        except (TypeError, KeyError, ValueError):
            raise UserError(f"The search space of {key} must be {{low, high, log, step}} or {{choices}}.") from None
    return found


def as_overrides(settings: dict[str, Any]) -> list[str]:
    def spelt(value: Any) -> str:
        return "null" if value is None else quoted(value) if isinstance(value, str) else str(value)

    return [f"{key}={spelt(value)}" for key, value in settings.items()]


@dataclass(frozen=True)
class Workers:
    study: str
    search: Config
    overrides: list[str]
    config_dir: Path | None
    parent: str
    shares: list[int]
    """Trials for each worker."""
    first_seed: int
    """Differs from start to start, or a resumed study would draw its first trials again."""
    code: str
    """The digest of the sources."""

    def __call__(self, worker: int) -> None:
        with using_storage():
            self._work(worker)

    def _work(self, worker: int) -> None:
        study = optuna.load_study(
            study_name=self.study,
            storage=open_storage(os.environ[STORAGE_VARIABLE]),
            sampler=SAMPLERS[self.search["sampler"]](seed=self.first_seed + worker),
            pruner=optuna.pruners.MedianPruner(4, 3) if self.search["prune"] else optuna.pruners.NopPruner(),
        )
        data = build(compose("train", self.overrides, self.config_dir)["dataset"])
        for _ in range(self.shares[worker]):
            trial = study.ask(distributions(self.search["space"]))
            trial.set_user_attr("process", process.identity())
            trial.set_user_attr("code", self.code)
            try:
                state, score = self._run(trial, data)
                study.tell(trial, score, state)
                outcome = "pruned" if score is None else f"{self.search['metric']} {score:.5g}"
            except StoreError:
                study.tell(trial, state=TrialState.FAIL)  # with no outcome, so that a restart makes up for it
                raise
            except (UserError, ArithmeticError, RuntimeError, ValueError) as error:
                trial.set_user_attr("error", outcome := " ".join(str(error).split()))
                study.tell(trial, state=TrialState.FAIL)
            print(f"trial {trial.number}: {outcome}", file=sys.stderr)

    def _run(self, trial: optuna.Trial, data: Data) -> tuple[TrialState, float | None]:
        config = compose("train", [*self.overrides, *as_overrides(trial.params)], self.config_dir)
        with track(f"trial {trial.number}", {PARENT: self.parent, "trial": str(trial.number)}) as run:
            run.log_params(config)
            run.log_data(data)
            fits: list[str] = []

            def watch(epoch: Epoch) -> None:
                run.try_epoch(epoch)
                fits.append(epoch.fit)
                if epoch.fit == fits[0] and epoch.epoch == len(fits) and math.isfinite(epoch.val_loss):
                    trial.report(epoch.val_loss, epoch.epoch)
                    if trial.should_prune():
                        raise optuna.TrialPruned

            objective = getattr(build(config["task"]), self.search["objective"])
            try:
                with watching(watch):
                    metrics = objective(data, build(config["model"]), build(config["split"]))
            except optuna.TrialPruned:
                run.tag(pruned="true")
                return TrialState.PRUNED, None
            run.log_metrics(metrics)
            if self.search["metric"] not in metrics:
                raise UserError(f"There is no metric {self.search['metric']}. Choose from: {', '.join(metrics)}.")
            if not math.isfinite(score := float(metrics[self.search["metric"]])):
                raise Diverged(f"Its {self.search['metric']} is not finite.")
        return TrialState.COMPLETE, score
