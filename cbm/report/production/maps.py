"""The wells on a map, where the wells table has coordinates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from cbm.production.evaluation import Backtested
from cbm.production.outlook.results import Outlook
from cbm.report.production.view import View
from cbm.report.style import ALERT, BASELINE, MEASURED, WIDTH, legend, panels, thousands

MOST_NAMES = 12
AXES_WIDTH = WIDTH - 1.8  # inches, less the labels and the colour bar


@dataclass(frozen=True)
class Map:
    figure: Figure
    caption: str


def forecast_map(view: View[Outlook], watched: list[str]) -> Map | None:
    if (wells := _placed(view.result.field.wells.rename_axis("well").reset_index())) is None:
        return None
    rows = view.result.rates
    rates = rows[rows.target == "gas"].groupby("well").forecast.mean()
    figure, axis = _canvas(wells)
    dots = _dots(axis, wells, rates[rates > 0], "forecast at zero", cmap="Oranges", vmin=0)
    figure.colorbar(dots, label=view.rate_label("gas"), format=thousands, pad=0.01, aspect=25)
    _mark(figure, axis, wells, watched)
    return Map(figure, "Each well's mean gas rate over the forecast.")


def backtest_map(view: View[Backtested], watched: list[str]) -> Map | None:
    if (wells := _placed(view.result.wells)) is None:
        return None
    figure, axis = _canvas(wells)
    caption = "Each scored well's gas error as a ratio to that of persistence: the model is ahead where it is blue."
    if (edges := view.result.edges) is not None and len(edges):
        ends = np.stack([wells.reindex(edges[end])[["x", "y"]] for end in ("source", "target")], axis=1)
        widths = 0.2 + 1.3 * edges.weight.to_numpy()
        axis.add_collection(LineCollection(list(ends), color=BASELINE, linewidths=widths, label="graph edge", zorder=1))
        caption += " Lines are the edges of the well graph, thicker where their weight is greater."
    ratios = view.result.by_well.set_index("well").mae_ratio.dropna().clip(0.5, 2)
    dots = _dots(axis, wells, ratios, "not scored", cmap="RdBu_r", norm=LogNorm(0.5, 2))
    ticks = [0.5, 0.7, 1, 1.4, 2]
    figure.colorbar(
        dots, label="MAE over persistence's", ticks=ticks, format="%g", pad=0.01, aspect=25
    ).minorticks_off()
    _mark(figure, axis, wells, watched)
    return Map(figure, caption)


def _placed(wells: pd.DataFrame) -> pd.DataFrame | None:
    placed = wells.set_index("well").reindex(columns=["x", "y"]).dropna()
    return placed if len(placed) > 1 else None


def _canvas(wells: pd.DataFrame) -> tuple[Figure, Any]:
    across, up = np.ptp(wells.to_numpy(), axis=0) + 1
    # A long, narrow field is drawn wider than it is, so that its wells stay apart.
    stretch = np.clip([2 * up / across if up > 1.5 * across else 1, across / up / 6], 1, 10).astype(int)
    drawn = np.array([1.1 * across, 1.35 * up]) * stretch
    inches = np.array([AXES_WIDTH, np.clip(AXES_WIDTH * drawn[1] / drawn[0], 1.9, 4.5)])
    figure, axis = panels(1, 1, WIDTH, inches[1] + 1.1)
    middle, half = (wells.min() + wells.max()) / 2, max(drawn / inches) * inches / stretch / 2
    xlim, ylim = zip(middle - half, middle + half, strict=True)
    xlabel, ylabel = (
        f"{name}, m (stretched {n} times)" if n > 1 else f"{name}, m" for name, n in zip("xy", stretch, strict=True)
    )
    axis.set(xlim=xlim, ylim=ylim, xlabel=xlabel, ylabel=ylabel, aspect=stretch[1] / stretch[0])
    axis.xaxis.set_major_formatter(thousands)
    axis.yaxis.set_major_formatter(thousands)
    return figure, axis


def _dots(axis: Any, wells: pd.DataFrame, values: pd.Series, others: str, **colours: Any) -> Any:
    values = values.reindex(wells.index)
    known, size = values.notna(), _size(wells)
    if not known.all():
        axis.scatter(*wells[~known].to_numpy().T, s=size / 2, marker="x", color=MEASURED, linewidth=0.8, label=others)
    return axis.scatter(
        *wells[known].to_numpy().T, s=size, c=values[known], edgecolor=MEASURED, linewidth=0.4, **colours
    )


def _mark(figure: Figure, axis: Any, wells: pd.DataFrame, watched: list[str]) -> None:
    ringed = wells.reindex(watched).dropna()
    if len(ringed):
        style = {"facecolor": "none", "edgecolor": ALERT, "linewidth": 1.1, "label": "on the watch list"}
        axis.scatter(ringed.x, ringed.y, s=3.2 * _size(wells), **style)
    backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}
    room = np.ptp([axis.get_xlim(), axis.get_ylim()], axis=1) * [0.05, 0.04]
    named: list[tuple[float, float]] = []
    for name, x, y in (wells if len(wells) <= MOST_NAMES else ringed[:MOST_NAMES]).itertuples():
        if any((np.abs(np.subtract(other, (x, y))) < room).all() for other in named):
            continue  # one name is read more easily than two on top of each other
        named.append((x, y))
        label = axis.annotate(name, (x, y), (0, 10), textcoords="offset points", ha="center", fontsize=8, bbox=backing)
        label.set_in_layout(False)
    legend(figure, axis)


def _size(wells: pd.DataFrame) -> float:
    return float(np.clip(5000 / len(wells), 8, 70))
