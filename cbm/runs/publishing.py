"""Writing a comparison's tables and figures: to its folder, to its MLflow run and to the terminal."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from cbm.lifecycle import SIMULATED
from cbm.report import experiments, latex, markdown
from cbm.report.fits import Fit
from cbm.report.html import save_figures
from cbm.report.page import Results, Section
from cbm.report.style import styled
from cbm.runs import differences
from cbm.runs.comparison import Comparison
from cbm.runs.parameters import as_key
from cbm.runs.sharing import public_results
from cbm.runs.terminal import show
from cbm.runs.tracking import Logged
from cbm.tables import write_csv
from cbm.task import Result

_TABLES = ("results.csv", "differences.csv")
_PAGES = {"results.tex": latex.results_page, "results.md": markdown.results_page}


def withdraw(folder: Path) -> None:
    """Those of an earlier start may be of other settings. The fits that they came from are kept."""
    figures = [path for path in folder.glob("figures/*") if path.suffix in (".png", ".pdf")]
    for stale in (*(folder / name for name in (*_TABLES, *_PAGES)), *figures):
        stale.unlink(missing_ok=True)


def publish(comparison: Comparison, folder: Path, parent: Logged, aside: list[str]) -> pd.DataFrame:
    """`aside` are notes for the terminal alone. Returns the table of results.csv."""
    results, fits = comparison.gather()
    summary, explained = comparison.summarise(results, fits)
    rivals = {name: arm["versus"] for name, arm in comparison.arms.items()}
    paired = differences.differences(fits, rivals, comparison.baseline, comparison.task.unit)
    write_csv(results, folder / "results.csv")
    write_csv(paired, folder / "differences.csv")

    notes = [SIMULATED, *comparison.notes] if comparison.simulated else comparison.notes
    sections = []
    if len(paired):
        text = differences.explanation(paired, comparison.task.unit)
        sections.append(Section("Differences", text, differences.side_by_side(paired)))
    # The figures, the further tables, the arms' notes and the reasons for failures tell of single wells.
    public_summary, public_notes = comparison.summarise(public_results(results), fits)
    public = Results(
        comparison.title, comparison.question, public_summary, notes + public_notes, sections, [], comparison.simulated
    )
    figures = _draw(comparison, fits, folder)
    further = [make(fits) for make in comparison.tables if fits]
    all_notes = notes + explained + _arms_notes(comparison, fits)
    whole = Results(
        comparison.title,
        comparison.question,
        summary,
        all_notes,
        sections + further,
        list(figures),
        comparison.simulated,
    )
    for name, write in _PAGES.items():
        (folder / f".{name}").write_text(write(whole), encoding="utf-8")
        (folder / f".{name}").replace(folder / name)

    parent.log_metrics(_means(results, comparison.columns))
    parent.log_files(folder / "config.yaml", *(folder / name for name in _TABLES))
    if parent.may_see_data:
        parent.log_files(*(folder / name for name in _PAGES), *folder.glob("figures"))
    else:
        for name, write in _PAGES.items():
            parent.client.log_text(parent.id, write(public), name)
    said = [*(section.text for section in sections), *whole.notes, *aside]
    shown = Result(summary=summary, verdict=comparison.title, notes=said)
    show(shown, folder, parent.id, further=sections[0].table if sections else None)
    return results


def _draw(comparison: Comparison, fits: list[Fit], folder: Path) -> dict[str, Path]:
    if not fits:
        return {}
    with styled():
        figures = {name: figure for name, draw in comparison.figures.items() if (figure := draw(fits)) is not None}
        return save_figures(figures or {"errors": experiments.errors(fits)}, folder, comparison.simulated, pdf=True)


def _means(results: pd.DataFrame, columns: list[str]) -> dict[str, float]:
    numbers = results.select_dtypes("number")
    means = numbers[[column for column in columns if column in numbers]].groupby(results.arm).mean()
    return {f"{column}/{as_key(arm)}": value for (arm, column), value in means.stack().items()}


def _arms_notes(comparison: Comparison, fits: list[Fit]) -> list[str]:
    """What the runs say of their scores, with the arms that say it. The first line of a run's notes is its verdict."""
    said = {SIMULATED, *(note for data in comparison.datasets.values() for note in data.notes)}
    speakers: dict[str, dict[str, None]] = defaultdict(dict)
    for fit in fits:
        for line in (fit.folder / "notes.txt").read_text("utf-8").splitlines()[1:]:
            if line not in said:
                speakers[line][fit.arm] = None
    everyone = {fit.arm for fit in fits}
    return [line if set(names) == everyone else f"{', '.join(names)}: {line}" for line, names in speakers.items()]
