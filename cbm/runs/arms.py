"""An experiment's jobs, one for each arm and seed: planning them, and running one."""

import hashlib
import importlib.util
import itertools
import json
import re
import shutil
import sys
import traceback
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import filelock

from cbm.errors import Unsuitable, UserError, redact
from cbm.library.run import Run
from cbm.library.training import Unscored
from cbm.runs.arguments import listed
from cbm.runs.launch import compose, compose_each
from cbm.runs.record import record_training
from cbm.runs.references import open_run
from cbm.runs.settings import check_keys
from cbm.runs.tracking import PARENT, find, open_store, track
from cbm.stored.blueprints import build
from cbm.stored.documents import Config
from cbm.stored.folder import is_whole, writing
from cbm.stored.kinds import Trust
from cbm.task import Data

ARM_KEYS = ("overrides", "published", "init", "versus")


@dataclass(frozen=True)
class Job:
    arm: str
    seed: int
    fold: int | None
    config: Config
    key: str
    """A hash of all that decides the result: settings, data and code."""
    data_digest: str
    folder: Path
    stage: int
    """1 for a job that fine-tunes another's run, and so waits for it; else 0."""
    trust: Trust

    @property
    def name(self) -> str:
        return f"{self.arm} seed={self.seed}" + ("" if self.fold is None else f" fold={self.fold}")

    @property
    def _trouble_file(self) -> Path:
        return self.folder.with_name(f"{self.folder.name}.txt")

    def status(self) -> tuple[str, str]:
        """finished, skipped or failed, and why."""
        if self._trouble_file.exists():
            status, _, reason = self._trouble_file.read_text("utf-8").partition("\n")[0].partition(": ")
            return status, reason
        return ("finished", "") if is_whole(self.folder) else ("failed", "Its worker ended before it did.")

    def tags(self, parent: str) -> dict[str, str]:
        return {PARENT: parent, "arm": self.arm, "seed": str(self.seed), "job": self.folder.name, "fit": self.key}

    def is_done(self, parent: str) -> bool:
        logged = {PARENT: parent, "job": self.folder.name}
        return self.status()[0] == "finished" and bool(find(*open_store(), logged, status="FINISHED"))

    def run(self, parent: str) -> None:
        """Never raises for a fault of its own, so that the other arms go on."""
        try:
            # A twin job, or a worker left from a killed start, may be making this fit now.
            with filelock.FileLock(self.folder.parent / f".{self.key}.lock"):
                self._trouble_file.unlink(missing_ok=True)
                if not self.is_done(parent):
                    self._produce(parent)
        except Exception as error:
            status = "skipped" if isinstance(error, Unsuitable) else "failed"
            reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            detail = "" if isinstance(error, UserError) else traceback.format_exc()
            self._trouble_file.write_text(redact(f"{status}: {' '.join(reason.split())}\n{detail}"), "utf-8")
        print(f"{self.name}: {'. '.join(filter(None, self.status()))}", file=sys.stderr)

    def _produce(self, parent: str) -> None:
        data = _dataset(json.dumps(self.config["dataset"]), self.data_digest)
        if not is_whole(self.folder):
            shutil.rmtree(self.folder, ignore_errors=True)
            if (twin := self._twin()) is None:
                if self.stage and not is_whole(Path(self.config["init"])):
                    raise Unsuitable("The arm that it fine-tunes did not finish.")
                self._fit(data, parent)
                return
            with writing(self.folder) as staging:
                shutil.copytree(twin, staging, dirs_exist_ok=True)
        with track(self.name, self.tags(parent) | {"folder": str(self.folder), "reused": "true"}) as run:
            run.log_params(self.config)
            run.log_data(data)
            run.log_outcome(self.folder, self.config["share_data"])

    def _fit(self, data: Data, parent: str) -> None:
        try:
            record_training(self.config, data, self.folder, self.name, self.tags(parent), self._source(), lean=True)
        except Unscored as error:
            kept = self.folder.with_name(f"{self.folder.name}-unscored")  # aside, since the arm has not finished
            shutil.rmtree(kept, ignore_errors=True)
            error.run.model.write(kept, None)
            raise UserError(f"{error} The model is kept in {kept}.") from error

    def _source(self) -> Run | None:
        """The run that it fine-tunes."""
        if self.config["init"] is None:
            return None
        return open_run(str(self.config["init"]), self.trust, with_data=False)

    def _twin(self) -> Path | None:
        """The folder of the same fit in this or another experiment."""
        folders = (Path(run.data.tags["folder"]) for run in find(*open_store(), {"fit": self.key}, status="FINISHED"))
        return next((folder for folder in folders if folder.name.endswith(self.key) and is_whole(folder)), None)


def run_job(jobs: list[Job], parent: str, index: int) -> None:
    jobs[index].run(parent)


def plan(
    experiment: Config, seeds: list[int], overrides: list[str], config_dir: Path | None, folder: Path
) -> tuple[list[Job], list[Data]]:
    """The jobs in the order of the arms, and the datasets that they read."""
    check_keys(experiment, "ablate", "experiment")
    arms = {str(name): arm or {} for name, arm in experiment["arms"].items()}
    _check(arms, experiment["versus"])
    shared = [*listed(experiment["overrides"]), *overrides]
    foldable = experiment["folds"] and "folds" in compose("train", shared, config_dir)["split"]
    repeats = list(itertools.product(seeds, range(experiment["folds"]) if foldable else [None]))
    changes = [
        {"seed": seed} | ({} if fold is None else {"split.folds": experiment["folds"], "split.fold": fold})
        for seed, fold in repeats
    ]
    datasets: dict[str, Data] = {}
    digests: dict[str, str] = {}
    jobs: dict[tuple[str, int, int | None], Job] = {}
    for name in sorted(arms, key=lambda name: "init" in arms[name]):
        configs = compose_each([*shared, *listed(arms[name].get("overrides", []))], config_dir, changes)
        for (seed, fold), config in zip(repeats, configs, strict=True):
            if (dataset := json.dumps(config["dataset"])) not in datasets:
                datasets[dataset] = build(config["dataset"])
                digests[dataset] = datasets[dataset].digest()
            source = jobs[arms[name]["init"], seed, fold] if "init" in arms[name] else None
            decisive = {group: config[group] for group in ("task", "split", "model")}
            if source or config["init"]:
                decisive |= {"init": source.key if source else config["init"], "trainer": config["trainer"]}
            key = fingerprint(decisive, digests[dataset], _code_digest(decisive))
            stem = re.sub(r"[^\w.-]", "_", name) + f"-seed{seed}" + ("" if fold is None else f"-fold{fold}")
            config |= {"init": str(source.folder)} if source else {}
            place = folder / f"{stem}-{key}"
            trust = _trusted(config, source)
            jobs[name, seed, fold] = Job(
                name, seed, fold, config, key, digests[dataset], place, int(bool(source)), trust
            )
    return sorted(jobs.values(), key=lambda job: list(arms).index(job.arm)), list(datasets.values())


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


@lru_cache(maxsize=1)
def _dataset(node: str, digest: str) -> Data:
    """Read once for all of a worker's jobs."""
    data = build(json.loads(node))
    if data.digest() != digest:
        raise UserError(f"The files of {data.name} changed while the experiment ran.")
    return data


def _check(arms: dict[str, Config], versus: str | None) -> None:
    if not arms:
        raise UserError("The experiment has no arms. Give it some under `arms`; docs/experiments.md shows how.")
    for name, arm in arms.items():
        if not isinstance(arm, dict) or set(arm) - set(ARM_KEYS):
            raise UserError(f"Arm {name} must look like {{overrides: [model=lstm]}}. Its keys: {', '.join(ARM_KEYS)}.")
        for other in (arm.get("init"), arm.get("versus", versus)):
            if other is not None and other not in arms:
                raise UserError(f"Arm {name} refers to {other}, which is not one of the arms: {', '.join(arms)}.")
        if "init" in arms.get(arm.get("init", ""), {}):
            raise UserError(f"Arm {name} fine-tunes an arm that is itself fine-tuned. Name the first one.")


def _trusted(config: Config, source: Job | None) -> list[str]:
    """Another arm's run is this experiment's own work, so its classes need no `trust`."""
    given = [config["trust"]] if isinstance(config["trust"], str) else config["trust"] or []
    own = [module.partition(".")[0] for module in _modules(source.config)] if source else []
    return [*given, *own]


def _modules(config: Config) -> list[str]:
    """Of the user's own classes."""
    return sorted(set(re.findall(r'"_target_": "(?!cbm\.)([\w.]+)\.\w+"', json.dumps(config))))


def _code_digest(config: Config) -> str:
    """Of cbm's source, and of the modules of any user's classes that the config names."""
    files = [spec.origin for module in _modules(config) if (spec := importlib.util.find_spec(module)) and spec.origin]
    return fingerprint(_own_code_digest(), [Path(file).read_text("utf-8") for file in files])


@cache
def _own_code_digest() -> str:
    """Of the packages that decide a fit: a change to a figure or a command refits nothing."""
    package = Path(__file__).parent.parent
    packages = [path for path in sorted(package.iterdir()) if path.name not in ("commands", "report", "runs")]
    return fingerprint([path.read_text("utf-8") for folder in packages for path in sorted(folder.rglob("*.py"))])
