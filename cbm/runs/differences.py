"""Paired differences of error between arms, with their intervals over wells or cases."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from cbm.learning.intervals import mean_interval
from cbm.report.fits import Fit
from cbm.report.numbers import number

METRICS = ("mae", "rmse")
COLUMNS = ["arm", "versus", "metric", "unit", "difference", "low", "high", "reads", "pairs", "seeds"]
INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Difference:
    reads: str
    difference: float = np.nan
    low: float = np.nan
    high: float = np.nan
    pairs: int = 0
    seeds: int = 0


def differences(fits: list[Fit], rivals: dict[str, str | None], baseline: str | None, unit: str) -> pd.DataFrame:
    """The rows of differences.csv. `rivals` has each arm's, and `unit` is the task's: well or case."""
    rows = []
    for arm, rival in rivals.items():
        own = [fit for fit in fits if fit.arm == arm]
        for metric in METRICS:
            mine, others = _errors(own, unit, metric), {}
            if baseline is not None and baseline != arm:
                others[baseline] = _errors(own, unit, metric, f"{baseline}_{metric}")
            if rival is not None and rival != arm:
                others[rival] = _errors([fit for fit in fits if fit.arm == rival], unit, metric)
            for name, theirs in others.items():
                if mine is not None and theirs is not None:
                    found = paired(mine, theirs, unit)
                    rows.append({"arm": arm, "versus": name, "metric": metric, "unit": own[0].unit} | asdict(found))
    return pd.DataFrame(rows, columns=COLUMNS)


def paired(mine: pd.DataFrame, theirs: pd.DataFrame, unit: str) -> Difference:
    """Both are as `_errors` gives them. A seed that only one of them finished is left out."""
    mine, theirs = mine[mine.seed.isin(theirs.seed)], theirs[theirs.seed.isin(mine.seed)]
    if mine.empty:
        return Difference("other seeds")
    pairs = mine.merge(theirs, on=["seed", unit], suffixes=("", "_theirs"))
    if not len(pairs) == len(mine) == len(theirs):
        return Difference(f"other test {unit}s")
    if (pairs.n != pairs.n_theirs).any():
        return Difference("other test rows")
    pairs["excess"] = (pairs.error - pairs.error_theirs) * pairs.n
    by_unit, by_seed = pairs.groupby(unit)[["excess", "n"]].sum(), pairs.groupby("seed").excess.sum()
    mean, low, high = mean_interval(by_unit.excess / by_unit.n, by_unit.n)
    if (pairs.cut_short | pairs.cut_short_theirs).any():
        reads = INCONCLUSIVE
    elif not pairs.excess.any():
        reads = "the same"
    else:
        reads = _direction(low, high, by_seed)
    return Difference(reads, mean, low, high, len(by_unit), len(by_seed))


def side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """For people: a row for each pair of arms, and a column for each metric."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for row in table.itertuples():
        cells = rows.setdefault((row.arm, row.versus), {"arm": row.arm, "minus": row.versus})
        interval = "" if np.isnan(row.low) else f"[{number(row.low)}, {number(row.high)}] "
        figures = "" if np.isnan(row.difference) or row.reads == "the same" else f"{number(row.difference)} {interval}"
        cells[row.metric] = figures + row.reads
    return pd.DataFrame(rows.values()).fillna("–")


def explanation(table: pd.DataFrame, unit: str) -> str:
    text = f"A difference is paired by {unit}, with its 95% interval over {unit}s."
    if (table.seeds > 1).any():
        text += " It reads lower or higher only if the interval leaves out zero and every seed agrees."
    if (table.seeds == 1).any():
        text += " With one seed, nothing is known of how much another fit would differ."
    if (table.reads == INCONCLUSIVE).any():
        text += " It is inconclusive where a fit on either side did not converge."
    return text


def _direction(low: float, high: float, by_seed: pd.Series) -> str:
    if high < 0 and (by_seed < 0).all():
        word = "lower"
    elif low > 0 and (by_seed > 0).all():
        word = "higher"
    else:
        return "unclear"
    return word if len(by_seed) > 1 else f"{word} on one seed"


def _errors(fits: list[Fit], unit: str, metric: str, baseline_column: str | None = None) -> pd.DataFrame | None:
    """A row for each seed and unit. The mean of a fit's `error`, weighted by `n`, is its `metric`."""
    tables, column = [], baseline_column or metric
    for fit in fits:
        if (table := fit.errors_by(unit)) is None or column not in table:
            return None
        error = table[column] if metric == "mae" else _shares_of_rmse(table[column], table.n)
        tables.append(table[[unit, "n"]].assign(seed=fit.seed, error=error, cut_short=not fit.converged))
    return pd.concat(tables) if tables else None


def _shares_of_rmse(rmse: pd.Series, counts: pd.Series) -> pd.Series:
    """The delta method: the root of each unit's mean square, taken along its tangent at the pooled value."""
    pooled = np.sqrt(np.average(rmse**2, weights=counts))
    return (rmse**2 / pooled + pooled) / 2 if pooled else rmse
