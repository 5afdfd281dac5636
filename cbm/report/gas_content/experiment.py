"""The CGAN paper's figures in an experiment. They are of the first fit of the arm `cgan`, or of the last arm."""

import pandas as pd
from matplotlib.figure import Figure

from cbm.report.fits import Fit
from cbm.report.gas_content import attributes, wells
from cbm.report.names import with_unit
from cbm.report.page import Section


def selection(fits: list[Fit]) -> Figure:
    """Figure 5."""
    fit = _shown(fits)
    return attributes.selection(fit.table("selection.csv"), _label(fit))


def training_wells(fits: list[Fit]) -> Figure:
    """Figure 6."""
    fit = _shown(fits)
    return wells.logs(fit.table("training_fit.csv"), _label(fit), fit.table("coal.csv"))


def blind_wells(fits: list[Fit]) -> Figure:
    """Figure 7."""
    fit = _shown(fits)
    return wells.logs(fit.predictions, _label(fit), fit.table("coal.csv"))


def by_well(fits: list[Fit]) -> Section:
    """Table 2."""
    fit = _shown(fits)
    table = fit.errors_by("well")
    assert table is not None
    text = f"Of {fit.arm_label} with seed {fit.seed}: {_label(fit)}. The absolute error is that of a well's means."
    headings = {"measured": "Measured", "predicted": "Predicted", "absolute_error": "Absolute error", "rmse": "RMSE"}
    return Section("Blind wells", text, _with_headings(table, {"well": "Well"}, headings, fit.unit))


def chosen_attributes(fits: list[Fit]) -> Section:
    """Table 1."""
    fit = _shown(fits)
    table = fit.table("selection.csv")
    assert table is not None
    text = f"In the order that stepwise selection adds them, with seed {fit.seed}."
    headings = {"train_mae": "Training MAE", "val_mae": "Validation MAE"}
    return Section("Attributes", text, _with_headings(table, {"attribute": "Attribute"}, headings, fit.unit))


def _with_headings(table: pd.DataFrame, first: dict[str, str], amounts: dict[str, str], unit: str) -> pd.DataFrame:
    headings = first | {column: with_unit(name, unit) for column, name in amounts.items()}
    return table[list(headings)].rename(columns=headings)


def _shown(fits: list[Fit]) -> Fit:
    arm = "cgan" if any(fit.arm == "cgan" for fit in fits) else fits[-1].arm
    return next(fit for fit in fits if fit.arm == arm)


def _label(fit: Fit) -> str:
    return fit.label(fit.data.target.replace("_", " "))
