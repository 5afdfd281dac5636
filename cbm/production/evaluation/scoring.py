"""From a backtest to its long table and its scores, each beside persistence on the same rows."""

import numpy as np
import pandas as pd

from cbm.learning.metrics import pinball, prefixed, scores
from cbm.production.data.step import Step
from cbm.production.evaluation.backtest import Backtest


def long_table(run: Backtest) -> pd.DataFrame:
    """A row for each measured value, with the run's forecasts and `persistence`."""
    field = run.holdout.field
    target, well, origin, lead = np.nonzero(~np.isnan(run.actual).transpose(3, 1, 0, 2))
    cell, steps = (origin, well, lead, target), run.holdout.origins[origin]
    forecasts = {name: run.made[name][cell] for name in ("forecast", "p90", "p10", "mean")}
    return pd.DataFrame(
        {
            "well": field.wells.index[well],
            "origin": field.times[steps],
            "time": field.times[steps + lead + 1],
            "lead": lead + 1,
            "target": pd.Index(run.targets)[target],
            "actual": run.actual[cell],
            **forecasts,
            "persistence": run.persistence[cell],
        }
    )


def row_scores(rows: pd.DataFrame) -> dict[str, float]:
    return _scores(*_columns(rows))


def _columns(rows: pd.DataFrame) -> list[np.ndarray]:
    return [rows[name].to_numpy(float) for name in ("actual", "forecast", "p90", "p10", "persistence")]


def _scores(
    actual: np.ndarray, forecast: np.ndarray, p90: np.ndarray, p10: np.ndarray, persistence: np.ndarray
) -> dict[str, float]:
    model, naive = scores(actual, forecast), scores(actual, persistence)
    losses = [pinball(actual, p90, 0.1), pinball(actual, forecast, 0.5), pinball(actual, p10, 0.9)]
    return {
        **model,
        **prefixed("persistence_", naive),
        "mae_ratio": model["mae"] / naive["mae"] if naive["mae"] else np.nan,
        "coverage": float(np.mean((p90 <= actual) & (actual <= p10))),
        "pinball": float(np.mean(losses)),
    }


def scores_by(rows: pd.DataFrame, key: str | list[str]) -> pd.DataFrame:
    """Groups are cut from arrays, since a frame for each of 20,000 wells is slow."""
    groups, columns = rows.groupby(key), _columns(rows)
    counts = groups.size().reset_index(name="n")
    members = np.split(groups.ngroup().to_numpy().argsort(kind="stable"), counts.n.to_numpy().cumsum()[:-1])
    return counts.join(pd.DataFrame(_scores(*(column[each] for column in columns)) for each in members))


def by_span(table: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Scores over leads 1 to each of a few spans, for each target."""
    longest = int(table.lead.max())
    usual = step.pick(day=(1, 30, 90, 365), month=(1, 3, 6, 12))
    spans = [*(span for span in usual if span < longest), longest]
    return pd.DataFrame(
        {"target": target, "span": span, **row_scores(rows[rows.lead <= span])}
        for target, rows in table.groupby("target")
        for span in spans
        if (rows.lead <= span).any()
    )


def metrics(table: pd.DataFrame, spans: pd.DataFrame) -> dict[str, float]:
    """Gas under the plain names and water under `water_`; `mae_30` is over leads 1 to 30."""
    found: dict[str, float] = {}
    for target, rows in table.groupby("target"):
        own = spans[spans.target == target].drop(columns="target").set_index("span")
        named = own.iloc[-1].to_dict()
        for name in ("mae", "persistence_mae", "mae_ratio"):
            named |= {f"{name}_{span}": value for span, value in own[name].items()}
        # The second reading of the paper's "accuracy", beside R².
        rate = float(rows.actual.mean())
        named["one_minus_wape"] = 1 - named["mae"] / rate if rate else np.nan
        found |= prefixed("" if target == "gas" else f"{target}_", named)
    return found
