"""The report of a production run: its backtest after train and eval, or its forecast after predict."""

import pandas as pd

from cbm.production.evaluation import Backtested
from cbm.production.outlook.prediction import side_by_side
from cbm.production.outlook.results import Outlook
from cbm.report.page import Section
from cbm.report.production import browser, curves, decisions, diagnostics, maps
from cbm.report.production.view import View
from cbm.report.transfer import run as transfer

_RANGE = "The band runs from P90, the low case, to P10, the high one, and should hold 80% of outcomes."
_GATES = "Gate openings describe the network, and are no measure of the reservoir."
_SUMS = {
    "coverage": "a well's gas rate",
    "coverage_well_month": "a well's gas in a month",
    "coverage_well_total": "a well's gas over the horizon",
    "coverage_field_step": "the field's gas rate",
    "coverage_field_month": "the field's gas in a month",
    "water_coverage": "a well's water rate",
}


def of_outlook(result: Outlook) -> list[Section | None]:
    view, watched, reserves = View(result), result.watch_list, result.reserves
    totals = f"{_RANGE} It comes from the sum of the wells' sample paths, and not of their ranges."
    wells = f"{_RANGE} A dashed line is where the long tail takes over from the model."
    names = {name: name.replace("_", " ").replace("eur", "EUR").replace(" p", " P") for name in reserves}
    return [
        Section(
            "Field totals", totals, side_by_side(result.field_monthly), {"field_totals": curves.field_forecast(view)}
        ),
        *decisions.asked(view),
        _figure("Map", "map", maps.forecast_map(view, list(watched.well))),
        Section("Watch list", "The largest loss comes first.", watched),
        Section("Wells", wells, series=browser.forecasts(view)),
        Section(
            "Reserves",
            "Estimated ultimate recovery (EUR) is the gas produced plus the forecast down to the abandonment rate. "
            f"Volumes are in {view.unit('gas')}, and the decline is nominal, a year.",
            reserves.drop(columns="unit").rename(columns=names),
        ),
        *decisions.where_to_drill(view),
    ]


def of_backtest(result: Backtested) -> list[Section | None]:
    view = View(result)
    held = {name: f"{result.metrics[key]:.0%}" for key, name in _SUMS.items() if key in result.metrics}
    if alone := len(view.result.by_well) == 1:
        held = {name: share for name, share in held.items() if "field" not in name}
    same = "" if view.calendar else f" at the same age in {view.step}s"
    totals = (
        f"The sum over the scored wells that were measured{same}, with forecasts from successive origins. "
        f"Both dip where a well has a gap. {_RANGE}"
    )
    gates = diagnostics.gates(view)
    return [
        None if alone else Section("Field totals", totals, figures={"field_totals": curves.field_backtest(view)}),
        _figure("Map", "map", maps.backtest_map(view, [])),
        Section(
            "Wells",
            f"Each forecast starts at a dot, and saw nothing after it. {_RANGE}",
            series=browser.backtests(view),
        ),
        Section(
            "Accuracy",
            "The error at each lead, forecasts against measurements, and up to six wells, spread evenly from the best "
            "to the worst against persistence.",
            figures={
                "error_by_lead": diagnostics.error_by_lead(view),
                "predicted_against_measured": diagnostics.cross_plot(view),
                "test_wells": curves.test_wells(view),
            },
        ),
        Section(
            "Ranges",
            "How often the range from P90 to P10 held what was measured. The aim is 80%.",
            pd.DataFrame({"range of": list(held), "coverage": list(held.values())}),
            {"coverage": diagnostics.coverage(view)},
        ),
        Section("Error by well", "Of gas, over all leads. A ratio under 1 beats persistence.", _by_well(view)),
        None if gates is None else Section("Gates", _GATES, figures={"gates": gates}),
        *transfer.sections(result.tables),
    ]


def _figure(title: str, name: str, drawn: maps.Map | None) -> Section | None:
    return Section(title, drawn.caption, figures={name: drawn.figure}) if drawn else None


def _by_well(view: View[Backtested]) -> pd.DataFrame:
    scores, rate = view.result.by_well, f"({view.unit('gas')}/d)"
    errors = {"MAE": "mae", "persistence MAE": "persistence_mae", "RMSE": "rmse", "bias": "bias"}
    columns = {f"{name} {rate}": scores[key] / view.size("gas") for name, key in errors.items()}
    held = scores.coverage.map("{:.0%}".format)
    return pd.DataFrame(
        {"well": scores.well, "ratio": scores.mae_ratio, **columns, "R²": scores.r2, "in P90-P10": held}
    )
