"""The sections on edits, on a plan, on new wells, and on where to drill."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cbm.production.outputs.drilling import ALL_WELLS
from cbm.production.outputs.effect import relative_pressure_change
from cbm.production.outputs.results import Outlook
from cbm.report.page import Section
from cbm.report.production.tables import headed
from cbm.report.production.view import View
from cbm.report.style import BASELINE, MEASURED, MODEL, WIDTH, legend, panels, thousands

MOST_ZONES = 3  # drawn; the table has all


def asked(view: View[Outlook]) -> list[Section]:
    result, volume, found = view.result, f"Volumes are gas over the horizon, in {view.unit('gas')}.", []
    money = " Incremental NPV is over the wells' whole lives, in the currency of the prices." * len(result.brief.value)
    if result.edit_effect is not None:
        text = (
            f"The edited forecast beside the model's own, which each edited well's chart shows too. {volume} "
            "They are means, as are the remaining reserves."
        )
        found.append(Section("Edits", text, headed(result.edit_effect)))
    if result.plan_effect is not None:
        gas = result.plan_effect[result.plan_effect.target == "gas"]
        gas = gas[(gas.difference != 0) | gas.well.isna()]
        shown = gas.drop(columns=["target", "bhp_after", "bhp_before", "bhp_unit", "gas_change"], errors="ignore")
        text = f"The plan against the forecast with none. {volume} P90, P50 and P10 are of the difference.{money}"
        found.append(Section("Plan", text, headed(shown), {"plan": _plan(view, gas)}))
    if result.new_wells is not None:
        taken = "What they take from their neighbours is already missing from those wells' forecasts."
        if not result.new_wells.eur_taken_from_neighbours.any():
            taken = "No gas is counted as taken from their neighbours. The notes say if that is for lack of data."
        text = f"{volume} {taken}{money}"
        found.append(Section("New wells", text, headed(result.new_wells)))
    return found


def where_to_drill(view: View[Outlook]) -> list[Section]:
    result, found = view.result, []
    if result.type_wells is not None:
        text = "The drilled wells from their first production: the median, and the band that holds 80% of them."
        found.append(Section("Type wells", text, figures={"type_wells": _type_wells(view, result.type_wells)}))
    if (places := result.undrilled_places) is not None:
        text = (
            f"The gas expected in the first {places.months[0]} months of a well drilled now, and the width of its "
            "range. It comes from the drilled wells (dots), and leaves out what it would take from them."
        )
        found.append(Section("Undrilled places", text, figures={"undrilled_places": _places(view, places)}))
    return found


def _plan(view: View[Outlook], wells: pd.DataFrame) -> Figure:
    past, months = view.result.pressure_changes, view.result.plan_monthly
    assert months is not None
    figure, axes = panels(1, 1 if past is None else 2, WIDTH, 3.3, squeeze=False)
    gas, axis = months[months.target == "gas"], axes[0, 0]
    ahead = np.arange(1, len(gas) + 1)
    axis.plot(ahead, gas.difference.cumsum(), color=MODEL, marker="." if len(gas) < 13 else "")
    axis.set(xlabel="months ahead", ylabel=f"the field's extra gas to date, {view.unit('gas')}")
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axis.yaxis.set_major_formatter(thousands)
    if past is not None:
        axis = axes[0, 1]
        for rows, colour, label in ((past, BASELINE, "the field's past changes"), (wells, MODEL, "the plan's wells")):
            axis.scatter(relative_pressure_change(rows), rows.gas_change, s=14, color=colour, label=label)
        axis.set(xlabel="change of pressure", ylabel="change of gas in the second month")
        axis.xaxis.set_major_formatter(PercentFormatter(1, 0))
        axis.yaxis.set_major_formatter(PercentFormatter(1, 0))
        legend(figure, axis)
    return figure


def _type_wells(view: View[Outlook], table: pd.DataFrame) -> Figure:
    largest = table[table.zone != ALL_WELLS].groupby("zone").wells.max().nlargest(MOST_ZONES)
    zones = sorted(largest.index) if len(largest) > 1 else [ALL_WELLS]
    figure, axes = panels(1, len(zones), WIDTH, 2.8, squeeze=False, sharey=True)
    for axis, zone in zip(axes.flat, zones, strict=True):
        rows = table[table.zone == zone]
        axis.fill_between(rows.month, rows.p90, rows.p10, color=MODEL, alpha=0.22, linewidth=0)
        axis.plot(rows.month, rows.p50, color=MODEL)
        axis.set(title=f"{zone} ({rows.wells.max()} wells)", xlabel="months on line")
        axis.yaxis.set_major_formatter(thousands)
    axes[0, 0].set(ylabel=view.rate_label("gas"), ylim=(0, None))
    return figure


def _places(view: View[Outlook], places: pd.DataFrame) -> Figure:
    wells = view.result.field.wells[view.result.field.start < len(view.result.field)]
    cell = places.cell[0]
    columns, rows = (np.rint((places[name] - places[name].min()) / cell).astype(int) for name in "xy")
    edges = [places[name].min() + cell * (np.arange(at.max() + 2) - 0.5) for name, at in (("x", columns), ("y", rows))]
    tall = len(edges[1]) / len(edges[0])
    wide = tall < 0.4
    figure, axes = panels(*((2, 1) if wide else (1, 2)), WIDTH, np.clip(1.3 + tall * (17 if wide else 4), 3, 6))
    drawn: list[tuple[pd.Series, str, Any]] = [
        (places.forecast, "expected gas", "Oranges"),
        (places.p10 - places.p90, "P10 less P90", "Purples"),
    ]
    for axis, (values, label, colours) in zip(axes, drawn, strict=True):
        image = np.full((len(edges[1]) - 1, len(edges[0]) - 1), np.nan)
        image[rows, columns] = values
        mesh = axis.pcolormesh(*edges, image, cmap=colours, rasterized=True)
        axis.plot(wells.x, wells.y, ".", color=MEASURED, markersize=3)
        axis.set(aspect=1, title=f"{label}, {view.unit('gas')}", xlabel="x, m", ylabel="y, m")
        axis.grid(False)
        for ticks in (axis.xaxis, axis.yaxis):
            ticks.set(major_locator=MaxNLocator(3), major_formatter=thousands)
        figure.colorbar(mesh, format=thousands, ticks=MaxNLocator(4), pad=0.01, shrink=0.75)
    return figure
