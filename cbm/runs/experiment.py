"""Running an experiment's jobs through a launcher, and writing its table and figures."""

import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import hydra

from cbm.errors import UserError
from cbm.lifecycle import SIMULATED
from cbm.report.html import save_figures
from cbm.report.markdown import results_page
from cbm.report.style import styled
from cbm.runs import arms, comparison
from cbm.runs.campaign import campaign
from cbm.runs.launch import launch_jobs
from cbm.runs.terminal import show
from cbm.runs.tracking import may_see_data
from cbm.settings import Whole, checked, wanted
from cbm.stored.blueprints import build
from cbm.stored.documents import Config
from cbm.stored.folder import is_whole, write_yaml
from cbm.tables import write_csv
from cbm.task import Result

Seeds = Annotated[Whole | list[Whole], wanted("a list, such as seeds=[0,1], or how many, such as seeds=3", bool)]


def run_experiment(
    config: Config, overrides: list[str], launcher: list[str], config_dir: Path | None, folder: Path
) -> None:
    name, experiment = config["choices"]["experiment"], config["experiment"]
    seeds = _seeds(experiment["seeds"] if config["seeds"] is None else config["seeds"])
    drawers = {figure: _drawer(path) for figure, path in experiment["figures"].items() if path}
    tables = [_drawer(path) for path in experiment["tables"]]
    jobs, datasets = arms.plan(experiment, seeds, overrides, config_dir, folder.resolve() / "arms")
    title = f"{name} on {', '.join(dict.fromkeys(data.name for data in datasets))}"
    read = list(dict.fromkeys(note for data in datasets for note in data.notes))
    print(f"{title}: {len(jobs)} fits, into {folder}", *(f"- {note}" for note in read), sep="\n", file=sys.stderr)
    with campaign("ablate", title, folder.resolve(), name) as parent:
        (folder / "arms").mkdir(exist_ok=True)
        # Those of an earlier start may be of other settings; the arms that they came from are kept.
        for stale in (folder / "results.csv", folder / "results.md", *folder.glob("figures/*.png")):
            stale.unlink(missing_ok=True)
        parent.tag(experiment=name, overrides=" ".join(overrides)[:5000])
        write_yaml(config | {"overrides": overrides, "output_dir": None}, folder / "config.yaml")
        for stage in (0, 1):
            pending = [job for job in jobs if job.stage == stage and not job.is_done(parent.id)]
            # Twins go last, so that no worker sits waiting for a fit that another is making.
            first = {job.key: job for job in reversed(pending)}
            pending.sort(key=lambda job: job is not first[job.key])
            launch_jobs(partial(arms.run_job, pending, parent.id), len(pending), launcher)

        results, fits = comparison.gather(jobs, experiment["columns"])
        summary, notes = comparison.summarise(results, fits, experiment, build(jobs[0].config["task"]).unit)
        simulated = any(data.simulated for data in datasets)
        said = [_settings(jobs, seeds), *notes]
        if simulated:
            said.insert(0, SIMULATED)
        notes = [*said, *_arms_notes(jobs, [SIMULATED, *read])]
        with styled():
            figures = {key: figure for key, draw in drawers.items() if fits and (figure := draw(fits)) is not None}
            paths = save_figures(figures, folder, simulated)
        write_csv(results, folder / "results.csv")
        more = [make(fits) for make in tables if fits]
        page = results_page(title, experiment["question"], summary, notes, list(paths), more)
        (folder / ".results.md").write_text(page, encoding="utf-8")
        (folder / ".results.md").replace(folder / "results.md")
        parent.log_files(folder / "config.yaml", folder / "results.csv")
        if may_see_data(all(job.config["share_data"] for job in jobs)):
            parent.log_files(folder / "results.md", *paths.values())
        else:
            # The figures, the further tables and the arms' notes tell of single wells.
            page = results_page(title, experiment["question"], summary, said, [], [])
            parent.client.log_text(parent.id, page, "results.md")
        show(Result(summary=summary, verdict=title, notes=notes), folder, parent.id)
        if failed := int((results.status == "failed").sum()):
            raise UserError(f"{failed} of {len(jobs)} fits failed. Mend the cause, and add output_dir={folder}.")
        if not fits:
            raise UserError(f"No arm can run on these data. {results.reason.iloc[0]}")


def _seeds(seeds: Seeds) -> list[int]:
    seeds = checked(_seeds, {"seeds": seeds})["seeds"]
    return list(range(seeds)) if isinstance(seeds, int) else list(dict.fromkeys(seeds))


def _drawer(path: str) -> Any:
    try:
        return hydra.utils.get_method(path)
    except (ImportError, ValueError):
        raise UserError(f"There is no figure {path}. docs/experiments.md lists those that cbm has.") from None


def _settings(jobs: list[arms.Job], seeds: list[int]) -> str:
    """What all arms have in common."""

    def common(values: list[Any]) -> Any:
        return values[0] if all(value == values[0] for value in values) else None

    def budget(trainer: Config) -> int | None:
        if not trainer["epoch_size"]:
            return None
        planned = trainer["epochs"] * trainer["epoch_size"]
        return min(planned, trainer["max_steps"] * trainer["batch_size"]) if trainer["max_steps"] else planned

    shared = {group: common([job.config["choices"].get(group) for job in jobs]) for group in ("trainer", "split")}
    shared |= {"horizon": common([job.config.get("horizon") for job in jobs]), "seeds": seeds}
    text = ", ".join(f"{key}={value}" for key, value in shared.items() if value is not None)
    windows = common([budget(job.config["trainer"]) for job in jobs])
    return f"Settings: {text}." + (f" Each network has a budget of {windows:,} training windows." if windows else "")


def _arms_notes(jobs: list[arms.Job], said: list[str]) -> list[str]:
    """What the runs say of their scores, with the arms that say it. The first line of a run's notes is its verdict."""
    finished = [job for job in jobs if is_whole(job.folder)]
    speakers: dict[str, dict[str, None]] = defaultdict(dict)
    for job in finished:
        for line in (job.folder / "notes.txt").read_text("utf-8").splitlines()[1:]:
            if line not in said:
                speakers[line][job.arm] = None
    everyone = {job.arm for job in finished}
    return [line if set(names) == everyone else f"{', '.join(names)}: {line}" for line, names in speakers.items()]
