"""Rates against time: the field's totals, and a few scored wells."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cbm.production.evaluation import Backtested
from cbm.production.outlook.results import Outlook
from cbm.production.reading.steps import all_times
from cbm.production.stack.status import ENDED
from cbm.report.production.view import COLOURS, View
from cbm.report.style import MEASURED, WIDTH, legend, panels, thousands

TEST_WELLS = 6


def field_forecast(view: View[Outlook]) -> Figure:
    figure, axes = panels(1, len(view.targets), WIDTH, 3.3, squeeze=False)
    totals = view.result.field_rates
    past = _recent_totals(view, max(2 * int(totals.lead.max()), round(view.step.per_year)))
    for axis, target in zip(axes.flat, view.targets, strict=True):
        rows = totals[totals.target == target]
        times = rows.time if view.calendar else rows.lead
        axis.plot(past[target] / view.size(target), color=MEASURED, linewidth=0.8, label="measured")
        _band(axis, times, rows, target)
        _finish(axis, view, target, view.time_label if view.calendar else f"{view.step}s after each well's last record")
    legend(figure, axes[0, 0])
    return figure


def field_backtest(view: View[Backtested]) -> Figure:
    figure, axes = panels(len(view.targets), 1, WIDTH, 0.8 + 2.2 * len(view.targets), squeeze=False)
    totals = view.result.field_totals
    for axis, target in zip(axes.flat, view.targets, strict=True):
        for rows in view.end_to_end(totals[totals.target == target]):
            _band(axis, rows.time, rows, target, size=view.size(target))
            _line(axis, rows.time, rows.actual / view.size(target), color=MEASURED, linewidth=0.8, label="measured")
        _finish(axis, view, target, view.time_label, from_zero=False)
    legend(figure, axes[0, 0])
    return figure


def test_wells(view: View[Backtested]) -> Figure:
    ranked = view.result.by_well.sort_values("mae_ratio")
    picked = ranked.iloc[np.linspace(0, len(ranked) - 1, min(len(ranked), TEST_WELLS)).round().astype(int)]
    rows, history, size = view.result.rows, view.history, view.size("gas")
    rows = rows[rows.well.isin(picked.well) & (rows.target == "gas")]
    lines = math.ceil(len(picked) / 3)
    figure, axes = panels(lines, min(len(picked), 3), WIDTH, 0.9 + 2.1 * lines, squeeze=False)
    for axis, well in zip(axes.flat, picked.well, strict=False):
        own = rows[rows.well == well]
        past = history[(history.well == well) & history.time.between(own.origin.min(), own.time.max())]
        axis.plot(past.time, past.gas / size, color=MEASURED, linewidth=0.7, label="measured")
        for forecast in view.end_to_end(own):
            _band(axis, forecast.time, forecast, "gas", size=size)
        _finish(axis, view, "gas", view.time_label)
        axis.set_title(well)
    for axis in axes.flat[len(picked) :]:
        axis.set_visible(False)
    legend(figure, axes[0, 0])
    return figure


def _recent_totals(view: View[Outlook], steps: int) -> pd.DataFrame:
    """By time, or by steps before each well's last record. A gap counts at the rate before it."""
    history = view.history.dropna(subset=view.targets, how="all")
    history = history.assign(step=view.steps(history.time))
    first, end = history.step.min(), history.step.max()
    history["step"] -= end if view.calendar else history.groupby("well").step.transform("max")
    reserves, span = view.result.reserves, range(max(-steps, first - end), 1)
    totals = {}
    for target in view.targets:
        rates = history.pivot(index="step", columns="well", values=target).reindex(range(first - end, 1))
        ended = rates.bfill().isna() & rates.columns.isin(reserves.well[reserves.status == ENDED])
        totals[target] = rates.ffill().mask(ended).loc[span].sum(axis=1)
    return pd.DataFrame(totals).set_axis(
        all_times(end + span[0], end, view.step, view.dated) if view.calendar else span
    )


def _band(
    axis: Any,
    times: pd.Series,
    rows: pd.DataFrame,
    target: str,
    size: float = 1.0,
) -> None:
    alpha, label = 0.22, "P90 to P10"
    colour, low, high = COLOURS[target], rows.p90 / size, rows.p10 / size
    _line(axis, times, rows.forecast / size, color=colour, linewidth=1.3, label="forecast", zorder=3)
    if len(rows) == 1:
        axis.vlines(times, low, high, color=colour, alpha=2 * alpha, label=label)
    else:
        axis.fill_between(times, low, high, color=colour, alpha=alpha, linewidth=0, label=label)


def _line(axis: Any, times: pd.Series, rates: pd.Series, **style: Any) -> None:
    axis.plot(times.to_numpy(), rates.to_numpy(), marker="." if len(times) == 1 else "", **style)


def _finish(axis: Any, view: View, target: str, xlabel: str, from_zero: bool = True) -> None:
    axis.set(xlabel=xlabel, ylabel=view.rate_label(target))
    low, high = axis.get_ylim()
    axis.set_ylim((0, 1.08 * high) if from_zero else (max(low, 0), high))
    axis.yaxis.set_major_formatter(thousands)
    if view.dated:
        locator = AutoDateLocator(minticks=2, maxticks=7)
        axis.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    else:
        axis.xaxis.set_major_locator(MaxNLocator(6, integer=True))
