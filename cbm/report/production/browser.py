"""Every well's history and forecasts, packed for the page's well browser (templates/well_browser.js)."""

import base64
import math
from typing import Any

import numpy as np

from cbm.production.evaluation import Backtested
from cbm.production.outlook.results import Outlook
from cbm.production.stack.rates import Method
from cbm.report.numbers import number
from cbm.report.production.view import COLOURS, View, end_to_end

EXTENDED = (Method.LIFE_MODEL.label, Method.DECLINE_CURVE.label, Method.HELD_LEVEL.label)
MISSING = 65535
MOST_POINTS = 400
"""Of one forecast. A longer one is thinned, which a smooth line bears; a history never is."""
_BAND = ("forecast", "p90", "p10")

Json = dict[str, Any]


def forecasts(view: View[Outlook]) -> Json:
    rows, found = view.result.rates, {}
    steps, band = view.steps(rows.time), rows[list(_BAND)].to_numpy()
    extended = rows.method.isin(EXTENDED).to_numpy()
    for key, own in rows.groupby(["well", "target"]).indices.items():
        joint = int(extended[own].argmax()) or len(own)
        found[key] = [_forecast(steps[own[:joint]], band[own[:joint]], steps[own[0]] - 1)]
        if joint < len(own):
            found[key].append(_forecast(steps[own[joint - 1 :]], band[own[joint - 1 :]], None))
    captions = {}
    for well in view.result.reserves.itertuples():
        eur = "" if np.isnan(well.eur) else f" EUR {number(well.eur)} {well.unit}."
        captions[well.well] = f"{well.status.capitalize()}. Produced {number(well.produced)} {well.unit} of gas.{eur}"
    return _series(view, found, captions, list(view.result.watch_list.well))


def backtests(view: View[Backtested]) -> Json:
    rows, found = view.result.rows, {}
    steps, origins, band = view.steps(rows.time), view.steps(rows.origin), rows[list(_BAND)].to_numpy()
    for (well, target), own in rows.groupby(["well", "target"]).indices.items():
        chain = [own[each] for each in end_to_end(origins[own], view.result.horizon)]
        found[well, target] = [_forecast(steps[at], band[at] / view.size(target), origins[at[0]]) for at in chain]
    captions = dict.fromkeys(view.result.wells.well, "Not scored.")
    for well in view.result.by_well.itertuples():
        model, naive = (number(mae / view.size("gas")) for mae in (well.mae, well.persistence_mae))
        captions[well.well] = f"Gas MAE {model} {view.unit('gas')}/d, against {naive} for persistence."
    return _series(view, found, captions, list(view.result.by_well.well))


def _series(view: View, found: dict[Any, list[Json]], captions: dict[str, str], first: list[str]) -> Json:
    history = view.history
    steps, rows = view.steps(history.time), history.groupby("well").indices
    rates = {target: history[target].to_numpy() / view.size(target) for target in view.targets}
    wells = [
        {
            "name": well,
            "caption": caption,
            "panels": [
                {
                    "measured": _line(steps[rows[well]], rates[target][rows[well]]) if well in rows else None,
                    "forecasts": found.get((well, target), []),
                }
                for target in view.targets
            ],
        }
        for well, caption in captions.items()
    ]
    panels = [{"label": view.rate_label(target), "colour": COLOURS[target]} for target in view.targets]
    shown = list(captions).index(first[0]) if first else 0
    return {"step": view.step, "dated": view.dated, "panels": panels, "wells": wells, "first": shown}


def _forecast(steps: np.ndarray, band: np.ndarray, origin: int | None) -> Json:
    """One with no origin goes on from the one before it."""
    stride = math.ceil((steps[-1] - steps[0] + 1) / MOST_POINTS)
    lines = {name: _line(steps, band[:, column], stride) for column, name in enumerate(_BAND)}
    return lines | {"origin": None if origin is None else int(origin)}


def _line(steps: np.ndarray, values: np.ndarray, stride: int = 1) -> Json:
    """Evenly spaced values as little-endian 16-bit codes of their square roots, which keeps low rates' figures."""
    measured, roots = ~np.isnan(values), np.sqrt(values)
    scale = float(roots[measured].max(initial=0)) / (MISSING - 1) or 1.0
    codes = np.full(steps[-1] - steps[0] + 1, MISSING, "<u2")
    codes[steps[measured] - steps[0]] = np.rint(roots[measured].astype(float) / scale)
    data = base64.b64encode(codes[::stride].tobytes()).decode()
    return {"start": int(steps[0]), "stride": stride, "scale": scale, "data": data}
