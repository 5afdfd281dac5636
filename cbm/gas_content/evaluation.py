"""Scores from one table: `well, depth, actual, predicted, baseline`."""

import numpy as np
import pandas as pd

from cbm.gas_content.fitted import FittedRegressors
from cbm.gas_content.logs import GAS_CONTENT
from cbm.gas_content.results import CoreScores
from cbm.learning.intervals import mean_interval
from cbm.learning.metrics import prefixed, scores
from cbm.words import counted

TOLERANCE = 3.0  # m³/t


def by_well(rows: pd.DataFrame, column: str = "predicted") -> pd.DataFrame:
    """The paper's Table 2, whose absolute error is that of the well's means. `mae` is over its samples."""
    error = rows[column] - rows["actual"]
    wells = rows.assign(absolute=error.abs(), squared=error**2).groupby("well")
    table = wells.agg(n=("actual", "size"), measured=("actual", "mean"), predicted=(column, "mean"))
    return table.assign(
        absolute_error=(table["predicted"] - table["measured"]).abs(),
        rmse=wells["squared"].mean() ** 0.5,
        mae=wells["absolute"].mean(),
    ).reset_index()


def metrics(rows: pd.DataFrame, target: str, column: str = "predicted") -> dict[str, float]:
    wells = by_well(rows, column)
    found = scores(rows["actual"], rows[column]) | {
        "well_mae": wells["absolute_error"].mean(),
        "well_r2": scores(wells["measured"], wells["predicted"])["r2"],
        "mean_well_rmse": wells["rmse"].mean(),
    }
    if target == GAS_CONTENT:
        found["within_3"] = ((rows[column] - rows["actual"]).abs() <= TOLERANCE).mean()
        found["wells_within_3"] = (wells["absolute_error"] <= TOLERANCE).mean()
    return {name: float(value) for name, value in found.items()}


def assess(rows: pd.DataFrame, fitted: FittedRegressors, kind: str) -> CoreScores:
    """`kind` says what the wells are: blind or validation."""
    rows = fitted.with_range(rows)
    ours, trivial = metrics(rows, fitted.target), metrics(rows, fitted.target, "baseline")
    wells = by_well(rows).join(by_well(rows, "baseline")[["mae", "rmse"]].add_prefix("baseline_"))
    gain, low, high = mean_interval(wells["baseline_mae"] - wells["mae"], wells["n"])
    error = f"{ours['mae']:.3g} {fitted.unit}".rstrip()
    verdict = (
        f"MAE of {fitted.label} on {counted(len(wells), f'{kind} well')} ({len(rows):,} samples): {error}, "
        f"against {trivial['mae']:.3g} for the training mean."
    )
    if gain <= 1e-9:
        verdict += " The model does no better than the training mean."
    elif np.isfinite(low):
        doubt = ", which includes none" if low <= 0 else ""
        verdict += f" The gain's 95% interval over wells is {low:.2g} to {high:.2g}{doubt}."
    summary = pd.DataFrame([ours, trivial]).drop(columns=["well_r2", "mean_well_rmse"])
    summary.insert(0, "", ["model", "training mean"])
    coverage = float(rows["actual"].between(rows["p90"], rows["p10"]).mean())
    return CoreScores(
        metrics=ours | prefixed("baseline_", trivial) | {"coverage": coverage},
        label=fitted.axis_label,
        rows=rows,
        by_well=wells,
        summary=summary,
        verdict=verdict,
    )
