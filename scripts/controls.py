"""`model=attention_bigru graph=learned` on made-up fields, beside a regression that is told each well's leader.

    python scripts/controls.py                  # about a minute
    python scripts/controls.py --reference      # the regression alone, in seconds

Figures are the test MAE as a ratio to persistence's. The regression shows what a field's noise and leaders allow.
"""

import sys

import numpy as np
import pandas as pd

import cbm
from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.data.pads import make_pads

# The settings of dataset=pads, and those of the run.
CASES: list[tuple[dict, dict]] = [
    ({"lag": 5, "noise": 0.02, "pad_size": 8, "pads": 5, "seed": 11}, {"horizon": 5}),
    ({"lag": 21, "pad_size": 3, "pads": 10, "layout": "scattered", "seed": 12}, {"horizon": 14}),
    (
        {"lag": 30, "pad_size": 6, "pads": 4, "days": 730, "layout": "unknown", "outages": 0.005, "seed": 13},
        {"horizon": 30},
    ),
    ({"lag": 14, "smoothing": 7, "noise": 0.005, "pad_size": 4, "seed": 14}, {"horizon": 1}),
    ({"seed": 15}, {"horizon": 10, "split": "wells"}),
    ({"lag": 0, "seed": 16}, {"horizon": 10}),
    ({}, {"horizon": 90}),
]
LEAN = {"tail": {"adapt": False, "paths": 20}, "ranges": {"recalibrate_from": 0}}
LAGS = 40


def told_the_leader(field: Field, rows: pd.DataFrame) -> float:
    """Least squares on a well's log changes and its leader's, fitted to the whole field and scored on `rows`."""
    gas, labels = field.channel("gas"), field.wells.label.to_numpy(str)
    logs = np.log(pd.DataFrame(rolling.carry(np.where(gas > 0, gas, np.nan))).bfill().to_numpy(float))
    changes = np.pad(np.diff(logs, axis=0), ((LAGS, 0), (0, 0)))
    past = np.lib.stride_tricks.sliding_window_view(changes, LAGS, axis=0)  # [time, well, lag]
    leaders = (np.char.replace(labels, "follower", "leader")[:, None] == labels).argmax(axis=1)
    inputs, horizon = np.concatenate([past, past[:, leaders]], axis=-1), rows.lead.max()
    later = np.stack([np.roll(logs, -lead, axis=0) - logs for lead in range(1, horizon + 1)], axis=-1)
    forecast = np.empty_like(later)
    for role in (np.char.endswith(labels, "leader"), np.char.endswith(labels, "follower")):
        known = [part[:-horizon, role].reshape(-1, part.shape[-1]) for part in (inputs, later)]
        forecast[:, role] = np.exp(logs[:, role, None] + inputs[:, role] @ np.linalg.lstsq(*known)[0])
    where = field.times.get_indexer(rows.origin), field.positions(list(rows.well))
    errors = forecast[*where, rows.lead - 1] - rows.actual, rolling.carry(gas)[where] - rows.actual
    return float(errors[0].abs().mean() / errors[1].abs().mean())


for settings, request in CASES:
    field, model = make_pads(**settings), "persistence" if "--reference" in sys.argv else "attention_bigru"
    run = cbm.train(field, model, graph="learned", **LEAN, **request)
    reference = told_the_leader(field, run.to_frame())
    print(settings, request, f"{model} {run.metrics['mae_ratio']:.2f}, told the leader {reference:.2f}", flush=True)
