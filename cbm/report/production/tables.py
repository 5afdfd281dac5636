"""A production result's tables, with the columns and headings that a reader sees."""

import re

import pandas as pd

from cbm.production.evaluation.assessment import Backtested
from cbm.production.outputs.results import Outlook
from cbm.report.production.view import View

# The warning stands beside the well's name, where no narrow screen hides it.
_RESERVES = [
    *("status", "check", "eur", "eur_p90", "eur_p50", "eur_p10", "years_left", "produced", "estimated_in_gaps"),
    *("remaining", "remaining_p90", "remaining_p50", "remaining_p10"),
]
_NPV = ["npv", "npv_p90", "npv_p50", "npv_p10"]


def headed(table: pd.DataFrame) -> pd.DataFrame:
    """Without its unit, which the text above it gives."""

    def heading(name: str) -> str:
        return re.sub(r"\b(eur|npv|p\d0)\b", lambda word: word[0].upper(), name.replace("_", " "))

    return table.drop(columns="unit", errors="ignore").rename(columns=heading)


def forecast_wells(view: View[Outlook]) -> pd.DataFrame:
    """The largest comes first."""
    result, unit = view.result, view.unit("gas")
    reserves = result.reserves.set_index("well")
    totals = {
        target: rows.set_index("well").reindex(reserves.index) for target, rows in result.totals.groupby("target")
    }
    columns = _zones(view) | {"status": reserves.status, f"mean gas ({unit})": totals["gas"].forecast}
    columns |= {f"gas {case.upper()}": totals["gas"][case] for case in ("p90", "p50", "p10")}
    if "water" in totals:
        columns[f"mean water ({view.unit('water')})"] = totals["water"].forecast
    columns |= {
        f"produced ({unit})": reserves.produced,
        f"EUR ({unit})": reserves.eur,
        "years left": reserves.years_left,
    }
    table = pd.DataFrame(columns, reserves.index).reset_index()
    return table.sort_values(f"mean gas ({unit})", ascending=False, kind="stable")


def scored_wells(view: View[Backtested]) -> pd.DataFrame:
    """The worst comes first."""
    scores = view.result.by_well.set_index("well").sort_values("mae", ascending=False, kind="stable")
    errors = {"MAE": "mae", "persistence MAE": "persistence_mae", "RMSE": "rmse", "bias": "bias"}
    rates = {f"{name} ({view.unit('gas')}/d)": scores[key] / view.size("gas") for name, key in errors.items()}
    shares = {"ratio": scores.mae_ratio, "R²": scores.r2, "in P90-P10 (%)": (100 * scores.coverage).round().astype(int)}
    return pd.DataFrame(_zones(view) | rates | shares, scores.index).reset_index()


def reserves(view: View[Outlook]) -> pd.DataFrame:
    return headed(view.result.reserves.filter(["well", *_RESERVES]))


def npv(view: View[Outlook]) -> pd.DataFrame:
    """The most valuable well comes first."""
    table = view.result.reserves[["well", "status", *_NPV, "years_left"]]
    return headed(table.sort_values("npv", ascending=False, kind="stable"))


def group_reserves(view: View[Outlook]) -> pd.DataFrame:
    return headed(view.result.group_reserves.drop(columns=_NPV, errors="ignore"))


def group_npv(view: View[Outlook]) -> pd.DataFrame:
    return headed(view.result.group_reserves[["by", "group", "wells", *_NPV]])


def basis(view: View[Outlook]) -> pd.DataFrame:
    """The rest of the reserves' columns. One table of them all is too wide to read on paper."""
    table = view.result.reserves.drop(columns=[*_RESERVES, *_NPV, "decline_is"], errors="ignore")
    return headed(table.rename(columns={"decline": "nominal_decline"}))


def _zones(view: View) -> dict[str, pd.Series]:
    wells = view.result.field.wells
    return {"zone": wells.zone} if "zone" in wells else {}
