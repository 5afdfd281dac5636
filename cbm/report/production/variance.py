"""The sections that set the newer records, and the reserves, against an earlier prediction."""

import pandas as pd

from cbm.production.data.units import fitting_multiple
from cbm.production.outputs.results import Outlook
from cbm.production.outputs.variance import CAUSES
from cbm.report.page import Json, Section
from cbm.report.production.tables import headed
from cbm.report.production.view import View
from cbm.report.tables import listed


def sections(view: View[Outlook]) -> list[Section]:
    variance, months, moved = view.result.variance, view.result.variance_monthly, view.result.reconciliation
    if variance is None or months is None or moved is None:
        return []
    gas, unit = variance[variance.target == "gas"].drop(columns="target"), view.unit("gas")
    gas.insert(3, "difference", gas.actual - gas.forecast)
    made = gas[gas.well.isna()].iloc[0][["forecast", *CAUSES, "actual"]]
    reserves = moved.iloc[-1][["opening", "produced", "revised", "added", "closing"]] * [1, -1, 1, 1, 1]
    return [
        Section(
            "Variance",
            "The gas made since the earlier forecast, against its mean. The causes add up to the difference. "
            f"The table is in {unit}, with the largest shortfall first. variance.csv has any water too.",
            headed(gas.sort_values("difference", kind="stable")),
            charts=[_bridge(view, made, "gas"), _causes(view, months[months.target == "gas"])],
        ),
        Section(
            "Change in reserves",
            "The mean remaining gas: opening − produced + revised + added = closing. "
            f"The table is in {unit}, with the largest cut first.",
            headed(moved.sort_values("revised", kind="stable")),
            charts=[_bridge(view, reserves, "remaining gas")],
            minor=True,
        ),
    ]


def _bridge(view: View, volumes: pd.Series, what: str) -> Json:
    """From the first volume to the last, by the changes between them."""
    unit, size = fitting_multiple(volumes.abs().max(), view.units)
    names = [name.replace("_", " ") for name in volumes.index]
    return {"kind": "bridge", "label": f"{what}, {unit}", "names": names, "values": listed(volumes / size)}


def _causes(view: View, months: pd.DataFrame) -> Json:
    unit, size = fitting_multiple(months[list(CAUSES)].abs().to_numpy().max(), view.units)
    return {
        "kind": "causes",
        "label": f"actual less forecast, {unit}",
        "period": months.columns[0].replace("_", " "),
        "months": months.iloc[:, 0].astype("str").tolist(),
        "causes": {cause.replace("_", " "): listed(months[cause] / size) for cause in CAUSES},
    }
