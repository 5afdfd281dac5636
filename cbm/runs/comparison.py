"""An experiment's tables: a row for each fit, and a row for each arm with its paired intervals."""

import numpy as np
import pandas as pd

from cbm.learning.intervals import mean_interval
from cbm.report.fits import Fit
from cbm.report.numbers import number
from cbm.runs.arms import Job
from cbm.stored.documents import Config
from cbm.stored.folder import read_metrics

TIMING = "seconds_per_forecast"  # differs from run to run, so it is kept out of metrics.json


def gather(jobs: list[Job], columns: list[str]) -> tuple[pd.DataFrame, list[Fit]]:
    rows, fits = [], []
    for job in jobs:
        status, reason = job.status()
        metrics = read_metrics(job.folder) if status == "finished" else {}
        if status == "finished":
            fits.append(Fit(job.arm, job.seed, metrics, job.folder))
            if TIMING in columns and (seconds := fits[-1].seconds_per_forecast) is not None:
                metrics[TIMING] = seconds
        fold = {} if job.fold is None else {"fold": job.fold}
        rows.append({"arm": job.arm, "seed": job.seed, **metrics, **fold, "status": status, "reason": reason})
    table = pd.DataFrame(rows)
    last = [name for name in ("fold", "status", "reason") if name in table]
    return table[[*table.columns.drop(last), *last]], fits


def summarise(results: pd.DataFrame, fits: list[Fit], experiment: Config, unit: str) -> tuple[pd.DataFrame, list[str]]:
    """The table of results.md, and the notes that explain it."""
    arms = {str(name): arm or {} for name, arm in experiment["arms"].items()}
    errors = {name: _errors([fit for fit in fits if fit.arm == name], unit) for name in arms}
    baseline, rows, notes = experiment["baseline"], [], []
    for name, arm in arms.items():
        own = results[results.arm == name]
        done = own[own.status == "finished"]
        spent = int(done.out_of_budget.sum()) if "out_of_budget" in done else 0
        row = {"arm": name + (f" †{spent}/{len(done)}" if spent else "")}
        row |= {column: _mean_and_spread(done[column]) for column in experiment["columns"] if column in done}
        mine, versus = errors[name], arm.get("versus", experiment["versus"])
        if mine is not None and f"{baseline}_mae" in mine and name != baseline:
            row[f"mae − {baseline}"] = paired(mine, mine.assign(mae=mine[f"{baseline}_mae"]), unit)
        if mine is not None and versus not in (None, name) and (theirs := errors[versus]) is not None:
            if versus == experiment["versus"]:
                row[f"mae − {versus}"] = paired(mine, theirs, unit)
            else:
                row["mae − other arm"] = f"{versus}: {paired(mine, theirs, unit)}"
        for (status, reason), group in own[own.status != "finished"].groupby(["status", "reason"]):
            notes.append(f"{name}: {status} ({len(group)} of {len(own)} fits). {reason}")
            if done.empty:
                row |= {"arm": f"{name} ({status})"}
        rows.append(row | ({"published (the paper's own data)": arm["published"]} if "published" in arm else {}))
    table = pd.DataFrame(rows)
    table = table[sorted(table, key=lambda column: (column.startswith("published"), column.startswith("mae −")))]
    notes.append(
        f"± is the standard deviation over an arm's fits. A difference of MAE is paired by {unit}, with its 95% "
        f"interval over {unit}s. It reads lower or higher only if the interval leaves out zero and every seed agrees."
    )
    if "one_minus_wape" in table:
        notes.append(
            "r2 is pooled over wells, and one_minus_wape is 1 − Σ|error| / Σ measured: the two readings of the "
            'paper\'s "accuracy", which it does not define.'
        )
    if table.arm.str.contains("†").any():
        notes.append("† How many of an arm's fits ran out of budget before early stopping ended them.")
    return table.fillna("–"), notes


def paired(mine: pd.DataFrame, theirs: pd.DataFrame, unit: str) -> str:
    """Both have a row for each seed and unit, with `n` and `mae`."""
    pairs = mine.merge(theirs, on=["seed", unit], suffixes=("", "_theirs"))
    if not len(pairs) == len(mine) == len(theirs):
        return f"other test {unit}s"
    pairs["excess"] = (pairs.mae - pairs.mae_theirs) * pairs.n
    by_unit, by_seed = pairs.groupby(unit)[["excess", "n"]].sum(), pairs.groupby("seed").excess.sum()
    mean, low, high = mean_interval(by_unit.excess / by_unit.n, by_unit.n)
    if not pairs.excess.any():
        return "the same"
    if np.isnan(low):
        return f"{number(mean)} (one {unit}) unclear"
    word = "lower" if high < 0 and (by_seed < 0).all() else "higher" if low > 0 and (by_seed > 0).all() else "unclear"
    return f"{number(mean)} [{number(low)}, {number(high)}] {word}"


def _errors(fits: list[Fit], unit: str) -> pd.DataFrame | None:
    tables = [table.assign(seed=fit.seed) for fit in fits if (table := fit.errors_by(unit)) is not None]
    return pd.concat(tables) if tables else None


def _mean_and_spread(values: pd.Series) -> str:
    if values.isna().all():
        return "–"
    mean = number(float(values.mean()))
    if np.ptp(values.dropna()) == 0:
        return f"{values.mean():,.0f}" if values.mean() % 1 == 0 else mean
    return f"{mean} ± {values.std():,.{len(mean.partition('.')[2])}f}"
