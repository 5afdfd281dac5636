"""The CGAN paper's figures in an experiment. They are of the first fit of the arm `cgan`, or of the last arm."""

from matplotlib.figure import Figure

from cbm.report.fits import Fit
from cbm.report.gas_content import attributes, wells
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
    text = f"Of {fit.arm} with seed {fit.seed}: {_label(fit)}. The absolute error is that of a well's means."
    return Section("Blind wells", text, table[["well", "measured", "predicted", "absolute_error", "rmse"]])


def _shown(fits: list[Fit]) -> Fit:
    arm = "cgan" if any(fit.arm == "cgan" for fit in fits) else fits[-1].arm
    return next(fit for fit in fits if fit.arm == arm)


def _label(fit: Fit) -> str:
    return fit.label(fit.data.target.replace("_", " "))
