"""What the map of the wells shows, where the wells table has coordinates. templates/scripts/map.js draws it."""

import numpy as np
import pandas as pd

from cbm.production.evaluation.assessment import Backtested
from cbm.production.outputs.results import Outlook
from cbm.report.page import Json
from cbm.report.production.view import View
from cbm.report.tables import listed

STRIP = 4  # a field that is this many times as wide as it is tall gets the page's whole width
MOST_RINGED = 200  # more would hide the colours
BRIGHTEST = 0.98  # the quantile that gets the darkest colour, so that one great well does not pale the rest


def of_outlook(view: View[Outlook]) -> Json | None:
    result, names = view.result, view.result.field.wells.index
    if (places := _places(result.field.wells)) is None:
        return None
    totals = result.totals[result.totals.target == "gas"]
    gas = totals.set_index("well").forecast.reindex(names)
    gas = gas.where(gas > 0)
    caption = f"The colour is each well's mean forecast gas, in {view.unit('gas')}."
    if len(result.watch_list) > MOST_RINGED:
        caption += f" Of the watch list, the {MOST_RINGED} largest losses are ringed."
    return places | {
        "scale": "volume",
        "values": listed(gas),
        "highest": float(np.nan_to_num(gas.quantile(BRIGHTEST), nan=1)),
        "without": "forecast at zero",
        "ringed": names.get_indexer(result.watch_list.well[:MOST_RINGED]).tolist(),
        "edges": [],
        "caption": caption,
    }


def of_backtest(view: View[Backtested]) -> Json | None:
    result, names = view.result, view.result.field.wells.index
    if (places := _places(result.field.wells)) is None:
        return None
    edges, caption = [], "The colour is each well's MAE over persistence's: the model is ahead where it is blue."
    if result.edges is not None and len(result.edges):
        ends = np.sort([names.get_indexer(result.edges[end]) for end in ("source", "target")], axis=0)
        pairs = result.edges.weight.groupby(list(ends)).max()
        edges = [[*pair, round(weight, 2)] for pair, weight in pairs.items() if min(pair) >= 0]
        caption += " Lines are the edges of the well graph, thicker where their weight is greater."
    return places | {
        "scale": "ratio",
        "values": listed(result.by_well.set_index("well").mae_ratio.reindex(names)),
        "without": "no ratio",
        "ringed": [],
        "edges": edges,
        "caption": caption,
    }


def _places(wells: pd.DataFrame) -> Json | None:
    places = wells.reindex(columns=["x", "y"])
    placed = places.notna().all(axis=1)
    if placed.sum() < 2:
        return None
    width, height = places[placed].max() - places[placed].min()
    return {axis: listed(places[axis].where(placed)) for axis in places} | {"strip": bool(width > STRIP * height)}
