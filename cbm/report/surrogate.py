"""The report of a surrogate run, and the figures of its experiments."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cbm.report.fits import Fit
from cbm.report.page import Section
from cbm.report.style import BASELINE, MEASURED, MODEL, WIDTH, legend, panels, thousands
from cbm.surrogate.results import CaseScores, WhatIfs

MOST_CASES = 5  # drawn
MOST_LISTED = 200
MOST_DOTS = 20_000


def of_what_ifs(result: WhatIfs) -> list[Section]:
    figure = _leaders(result.rows, result.pressures, list(result.ranking["case"][:MOST_CASES]))
    text = "The first in the ranking. Pressures are means over each step of the grid, as the model read them."
    return [Section("Schedules", text, figures={"schedules": figure})]


def of_scores(result: CaseScores) -> list[Section]:
    rows, cases = result.rows, result.by_case.sort_values("mae", ascending=False).drop(columns="n")
    shown = cases["case"].iloc[np.linspace(0, len(cases) - 1, min(len(cases), MOST_CASES)).astype(int)]
    return [
        Section(
            "Curves",
            "Held-out cases, from the largest error on the left to the smallest.",
            figures={"curves": _curves({"model": rows}, result.pressures, list(shown))},
        ),
        Section(
            "Unit plots",
            "Each dot is one case at one time, and lies on the line if it is right.",
            figures={"unit_plots": _unit_plots({"model": rows})},
        ),
        Section(
            "Cases",
            f"The largest errors first, up to {MOST_LISTED}. Errors and final volumes are in m³, and onsets in days.",
            cases.head(MOST_LISTED),
        ),
    ]


def unit_plots(fits: list[Fit]) -> Figure | None:
    """The paper's Figure 4, from each arm's first seed."""
    arms = _first_seeds(fits, lambda fit: fit.predictions)
    return _unit_plots(arms) if arms else None


def curves(fits: list[Fit]) -> Figure | None:
    """The paper's Figures 5 and 6, from each arm's first seed."""
    if not (pressures := list(_first_seeds(fits, lambda fit: fit.pressures).values())):
        return None
    return _curves(
        _first_seeds(fits, lambda fit: fit.predictions), pressures[0], list(pressures[0]["case"].unique()[:MOST_CASES])
    )


def _first_seeds(fits: list[Fit], table_of: Callable[[Fit], pd.DataFrame | None]) -> dict[str, pd.DataFrame]:
    tables: dict[str, pd.DataFrame] = {}
    for fit in fits:
        if fit.arm_label not in tables and (table := table_of(fit)) is not None:
            tables[fit.arm_label] = table
    return tables


def _unit_plots(arms: dict[str, pd.DataFrame]) -> Figure:
    phases = list(dict.fromkeys(phase for rows in arms.values() for phase in rows["target"].unique()))
    shape = (len(phases), len(arms)) if len(arms) > 1 else (1, len(phases))
    figure, axes = panels(*shape, width=min(3.6 * shape[1], WIDTH), height=3 * shape[0], squeeze=False)
    pairs = [(phase, arm) for phase in phases for arm in arms]
    for axis, (phase, arm) in zip(axes.flat, pairs, strict=True):
        rows = arms[arm][arms[arm]["target"] == phase]
        rows = rows.sample(min(len(rows), MOST_DOTS), random_state=0)
        axis.scatter(rows["actual"], rows["predicted"], s=6, color=MODEL, alpha=0.6, linewidth=0)
        axis.axline((0, 0), slope=1, color=MEASURED, linewidth=0.8)
        axis.set(title=f"{arm}\n{phase}", xlabel="simulator, m³", ylabel="surrogate, m³")
        axis.locator_params(nbins=3)
        axis.xaxis.set_major_formatter(thousands)
        axis.yaxis.set_major_formatter(thousands)
    return figure


def _curves(arms: dict[str, pd.DataFrame], pressures: pd.DataFrame, cases: list[str]) -> Figure:
    first = next(iter(arms.values()))
    phases = list(first["target"].unique())
    figure, axes = panels(
        1 + len(phases), len(cases), WIDTH, 2.2 + 1.9 * len(phases), sharex=True, sharey="row", squeeze=False
    )
    for column, case in zip(axes.T, cases, strict=True):
        schedule = pressures[pressures["case"] == case]
        column[0].plot(schedule["time"], schedule["bhp"], drawstyle="steps-pre", color=MEASURED, linewidth=1)
        column[0].set_title(f"case {case[:24]}")
        column[-1].set_xlabel("days")
        for axis, phase in zip(column[1:], phases, strict=True):
            own = {arm: rows[(rows["case"] == case) & (rows["target"] == phase)] for arm, rows in arms.items()}
            truth = next(iter(own.values()))
            axis.plot(truth["time"], truth["actual"], color=MEASURED, linewidth=2.2, label="simulator")
            axis.plot(truth["time"], truth["drawdown"], ":", color=BASELINE, label="regression on drawdown")
            for number, (arm, rows) in enumerate(own.items()):
                axis.plot(
                    rows["time"],
                    rows["predicted"],
                    color=f"C{number}" if len(own) > 1 else MODEL,
                    linewidth=1.1,
                    label=arm,
                )
    _label(axes[:, 0], phases)
    legend(figure, axes[1, 0])
    return figure


def _leaders(rows: pd.DataFrame, pressures: pd.DataFrame, cases: list[str]) -> Figure:
    phases = list(rows["target"].unique())
    figure, axes = panels(1, 1 + len(phases), WIDTH)
    for rank, case in enumerate(cases, 1):
        schedule, own = pressures[pressures["case"] == case], rows[rows["case"] == case]
        axes[0].plot(schedule["time"], schedule["bhp"], drawstyle="steps-pre", label=f"#{rank}: {case[:24]}")
        for axis, phase in zip(axes[1:], phases, strict=True):
            axis.plot("time", "predicted", data=own[own["target"] == phase])
    for axis in axes:
        axis.set_xlabel("days")
    _label(axes, phases)
    legend(figure, axes[0])
    return figure


def _label(axes: Any, phases: list[str]) -> None:
    for axis, label in zip(axes, ["bhp, MPa", *(f"cumulative {phase}, m³" for phase in phases)], strict=True):
        axis.set_ylabel(label)
        axis.yaxis.set_major_formatter(thousands)
