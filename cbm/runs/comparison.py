"""A comparison of arms, be they an experiment's or a sweep's: a row for each fit, and a row for each arm."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cbm.report.fits import Fit
from cbm.report.numbers import number
from cbm.report.page import Section
from cbm.runs.arms import Member
from cbm.stored.documents import Config
from cbm.stored.folder import read_metrics
from cbm.task import Data, Task

TIMING = "seconds_per_forecast"  # differs from run to run, so it is kept out of metrics.json
_ERROR_UNITS = {"production": "m³/d", "surrogate": "m³"}


@dataclass(frozen=True)
class Comparison:
    title: str
    question: str
    task: Task
    members: Sequence[Member]
    arms: dict[str, Config]
    """Each with its `versus`, and perhaps what was `published`."""
    baseline: str | None
    columns: list[str]
    figures: Mapping[str, Callable[[list[Fit]], Figure | None]]
    tables: list[Callable[[list[Fit]], Section]]
    notes: list[str]
    simulated: bool
    datasets: Mapping[str, Data]
    """By arm, where they are at hand."""

    def gather(self) -> tuple[pd.DataFrame, list[Fit]]:
        """The table of results.csv, and the fits that finished."""
        rows, fits = [], []
        for member in self.members:
            arm, folder, (status, reason) = member.arm, member.folder, member.status()
            metrics = read_metrics(folder) if status == "finished" else {}
            if status == "finished":
                fits.append(Fit(arm, member.seed, metrics, folder, self._error_unit(folder), self.datasets.get(arm)))
                if TIMING in self.columns and (seconds := fits[-1].seconds_per_forecast) is not None:
                    metrics[TIMING] = seconds
            fold = {} if member.fold is None else {"fold": member.fold}
            rows.append({"arm": arm, "seed": member.seed, **metrics, **fold, "status": status, "reason": reason})
        table = pd.DataFrame(rows)
        last = [name for name in ("fold", "status", "reason") if name in table]
        return table[[*table.columns.drop(last), *last]], fits

    def summarise(self, results: pd.DataFrame, fits: list[Fit]) -> tuple[pd.DataFrame, list[str]]:
        """A row an arm, and the notes that explain it."""
        rows, notes = [], []
        for name, arm in self.arms.items():
            own = results[results.arm == name]
            done = own[own.status == "finished"]
            spent = sum(not fit.converged for fit in fits if fit.arm == name)
            row = {"arm": name + (f" †{spent}/{len(done)}" if spent else "")}
            row |= {column: _mean_and_spread(done[column]) for column in self.columns if column in done}
            for (status, reason), group in own[own.status != "finished"].groupby(["status", "reason"]):
                notes.append(f"{name}: {status} ({len(group)} of {len(own)} fits). {reason}")
                if done.empty:
                    row |= {"arm": f"{name} ({status})"}
            rows.append(row | ({"published (the paper's own data)": arm["published"]} if "published" in arm else {}))
        table = pd.DataFrame(rows)
        table = table[sorted(table, key=lambda column: column.startswith("published"))]
        if fits and fits[0].unit:
            notes.append(f"MAE and RMSE are in {fits[0].unit}.")
        if results.arm.duplicated().any():
            notes.append("± is the standard deviation over an arm's fits.")
        if "one_minus_wape" in table:
            notes.append(
                "r2 is pooled over wells, and one_minus_wape is 1 − Σ|error| / Σ measured: the two readings of the "
                'paper\'s "accuracy", which it does not define.'
            )
        if not all(fit.converged for fit in fits):
            notes.append("† How many of an arm's fits ran out of budget before early stopping ended them.")
        return table.fillna("–"), notes

    def _error_unit(self, folder: Path) -> str:
        if self.task.name != "gas_content":
            return _ERROR_UNITS.get(self.task.name, "")
        return json.loads((folder / "model" / "fitted.json").read_text())["unit"].replace("m3", "m³")


def _mean_and_spread(values: pd.Series) -> str:
    if values.isna().all():
        return "–"
    mean = number(float(values.mean()))
    if np.ptp(values.dropna()) == 0:
        return f"{values.mean():,.0f}" if values.mean() % 1 == 0 else mean
    return f"{mean} ± {values.std():,.{len(mean.partition('.')[2])}f}"
