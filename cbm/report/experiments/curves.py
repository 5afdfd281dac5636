"""Figures of the arms' forecasts against the measurements."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cbm.report.fits import Fit
from cbm.report.style import BASELINE, MEASURED, MODEL, panels

MAX_POINTS = 3000


def test_wells(fits: list[Fit]) -> Figure:
    """Four test wells, spread from the smallest to the largest."""
    return spread_wells(gas_backtests(fits), 4)


def zone_wells(fits: list[Fit]) -> Figure:
    """Two wells of the first arm's test zone, with the arms that were tested on them."""
    learned = [fit for fit in fits if not fit.arm.startswith(("persistence", "linear"))]
    return spread_wells(gas_backtests(learned or fits), 2)


def cross_plot(fits: list[Fit]) -> Figure:
    backtests = gas_backtests(fits)
    columns = min(3, len(backtests))
    rows = math.ceil(len(backtests) / columns)
    figure, axes = panels(rows, columns, height=2.9 * rows, squeeze=False, sharex=True, sharey=True)
    for axis, (arm, table) in zip(axes.flat, backtests.items(), strict=False):
        shown = table.sample(min(len(table), MAX_POINTS), random_state=0)
        axis.plot(shown.actual, shown.forecast, ".", color=MODEL, markersize=2, alpha=0.4)
        axis.axline((0, 0), slope=1, color=MEASURED, linewidth=0.8)
        axis.set(title=arm, xlabel="measured, m³/d", ylabel="predicted, m³/d")
        axis.label_outer()
    for axis in axes.flat[len(backtests) :]:
        axis.set_visible(False)
    return figure


def gas_backtests(fits: list[Fit]) -> dict[str, pd.DataFrame]:
    """Return the backtest of gas from each arm's first fit, by the arm's label."""
    first = {fit.arm_label: fit for fit in reversed(fits)}
    tables = {label: first[label].backtest for label in dict.fromkeys(fit.arm_label for fit in fits)}
    return {arm: table[table.target == "gas"] for arm, table in tables.items() if table is not None}


def spread_wells(backtests: dict[str, pd.DataFrame], count: int) -> Figure:
    measured = next(iter(backtests.values()))
    by_size = measured.groupby("well").actual.mean().sort_values().index
    evenly_spread = (np.arange(count) + 0.5) * len(by_size) / count
    wells = by_size[np.unique(evenly_spread.astype(int))]
    rows = math.ceil(count / 2)
    figure, axes = panels(rows, 2, width=10, height=0.6 + 2.6 * rows, squeeze=False)
    for axis, well in zip(axes.flat, wells, strict=False):
        actual = measured[measured.well == well].drop_duplicates("time").sort_values("time")
        axis.plot(actual.time, actual.actual, ".", color=MEASURED, markersize=3, label="measured", zorder=3)
        for number, (arm, table) in enumerate(backtests.items()):
            if (table.well == well).any():
                _forecasts(axis, table[table.well == well], BASELINE if arm == "Persistence" else f"C{number}", arm)
        axis.set(title=well, xlabel="date" if actual.time.dtype.kind == "M" else "step", ylabel="gas, m³/d")
    for axis in axes.flat[len(wells) :]:
        axis.set_visible(False)
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def _forecasts(axis: Any, rows: pd.DataFrame, colour: str, label: str) -> None:
    """One line through forecasts of a single step; else a line for each origin, as far as the next."""
    if rows.lead.max() == 1:
        axis.plot(rows.time, rows.forecast, color=colour, linewidth=0.9, label=label)
        return
    for number, (_, one) in enumerate(rows.drop_duplicates("time", keep="last").groupby("origin")):
        axis.plot(one.time, one.forecast, color=colour, linewidth=1.1, label=None if number else label)
