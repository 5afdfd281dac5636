"""From an experiment's file to its jobs, one for each arm and seed."""

import hashlib
import itertools
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cbm.errors import UserError
from cbm.library.opening import open_folder
from cbm.runs.arguments import listed
from cbm.runs.arms import Job
from cbm.runs.datasets import read_dataset
from cbm.runs.launch import compose, compose_each
from cbm.runs.references import folder_of
from cbm.runs.settings import check_keys
from cbm.runs.sources import Sources, fingerprint, users_packages
from cbm.stored.blueprints import configured
from cbm.stored.documents import Config
from cbm.task import Data

ARM_KEYS = ("overrides", "published", "init", "versus", "label", "trivial")


@dataclass(frozen=True)
class _Start:
    """The network that a job fine-tunes."""

    key: str
    settings: Any
    """They name its classes."""
    weights: tuple[Path, ...] = ()
    """The files that could change while the experiment runs."""


def plan(
    experiment: Config, seeds: list[int], overrides: list[str], config_dir: Path | None, folder: Path
) -> tuple[list[Job], dict[str, Data]]:
    """The jobs in the order of the arms, and each arm's dataset. `folder` is the experiment's."""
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
    read: dict[str, tuple[Data, str]] = {}
    datasets: dict[str, Data] = {}
    saved: dict[str, _Start] = {}
    starts: dict[Job, _Start] = {}
    jobs: dict[tuple[str, int, int | None], Job] = {}
    for name in sorted(arms, key=lambda name: "init" in arms[name]):
        configs = compose_each([*shared, *listed(arms[name].get("overrides", []))], config_dir, changes)
        for (seed, fold), config in zip(repeats, configs, strict=True):
            if "tail" in config:  # an arm is its own model, or is skipped
                config["tail"]["takes_over"] = config["task"]["tail"]["takes_over"] = False
            if (node := json.dumps(config["dataset"])) not in read:
                read[node] = read_dataset(config["dataset"])
            data, digest = read[node]
            datasets[name] = data
            source = jobs[arms[name]["init"], seed, fold] if "init" in arms[name] else None
            start = None
            if source:
                start, config["init"] = starts[source], str(source.folder)
            elif config["init"] is not None:
                if (reference := str(config["init"])) not in saved:
                    saved[reference] = _saved_run(reference, config["trust"])
                start = saved[reference]
            settings = {group: config[group] for group in ("task", "split", "model")}
            if start:
                settings |= {"init": [start.key, start.settings], "trainer": config["trainer"]}
            weights = start.weights if start else ()
            sources = Sources.of(settings, folder, weights)
            # A reused folder also tells where its data came from, and what the reader made of them.
            key = fingerprint(settings, sources.digest, digest, node, data.name, data.simulated, data.notes)
            stem = re.sub(r"[^\w.-]", "_", name) + f"-seed{seed}" + ("" if fold is None else f"-fold{fold}")
            place, trust = folder / "arms" / f"{stem}-{key}", _trusted(config, source)
            job = Job(name, seed, fold, place, config, key, digest, sources, int(bool(source)), trust)
            jobs[name, seed, fold], starts[job] = job, _Start(key, settings, weights)
    return sorted(jobs.values(), key=lambda job: list(arms).index(job.arm)), datasets


def _saved_run(reference: str, trust: Any) -> _Start:
    """Known by what it learned, wherever it lies."""
    with folder_of(reference) as folder:
        settings = configured(open_folder(folder, trust, with_data=False).model.blueprint, {})
        model = folder / "model" if (folder / "model").is_dir() else folder
        files = sorted(path.resolve() for path in model.rglob("*") if path.is_file())
        key = fingerprint([hashlib.sha256(path.read_bytes()).hexdigest() for path in files])
    return _Start(key, settings, tuple(path for path in files if path.exists()))  # a download has gone by now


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
    return [*given, *(users_packages(source.config) if source else [])]
