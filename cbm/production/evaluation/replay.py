"""Backtests of the whole stack, with its means and the ranges of its sums."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cbm.production.data.field import Field
from cbm.production.evaluation.backtest import Backtest, backtest
from cbm.production.fitted import Fitted
from cbm.production.forecaster import Holdout
from cbm.production.forecasting.forecast import Forecast, Part
from cbm.production.forecasting.paths import cases_of
from cbm.production.forecasting.planned import Planned
from cbm.production.scenarios.plans.realised import realised_plan
from cbm.production.sums import FieldRates


@dataclass(frozen=True)
class Replay:
    run: Backtest
    field_totals: pd.DataFrame
    """The scored wells' summed rates from each origin."""
    coverage: dict[str, float]
    """How often the range of each kind of sum held the gas that was made."""


def replay(fitted: Fitted, holdout: Holdout, label: str = "backtest", realised: bool = False) -> Replay:
    """With `realised`, each forecast is told the pressures that followed its origin."""
    if realised:  # the simulator takes over only after months, and a match at every origin would take minutes
        plans = replace(fitted.stack.plans, long_term="response")
        fitted = replace(fitted, stack=replace(fitted.stack, plans=plans))
    forecaster, field = fitted.forecaster(holdout.field), holdout.field
    totals: list[pd.DataFrame] = []
    held: dict[str, list[np.ndarray]] = {"well_month": [], "well_total": [], "field_month": [], "field_step": []}

    def forecasting(history: Field, wells: list[str]) -> dict[str, np.ndarray]:
        origin = np.array([len(history) - 1])
        ahead = Holdout(field, origin, np.ones((1, len(field.names)), bool), holdout.horizon)
        forecast, positions = forecaster(history, wells, holdout.horizon), field.positions(wells)
        parts = forecast.parts()
        if realised:
            plan = realised_plan(history, positions, forecast.statuses, ahead.actual(["bhp"])[0, positions, :, 0])
            parts = Planned(forecast, plan).parts()
        made, rates = _summed(forecast, parts, ahead.actual(fitted.targets)[0, positions], held)
        totals.append(rates.assign(origin=history.times[-1], time=field.times[origin[0] + rates.lead]))
        return made

    run = backtest(forecasting, holdout, fitted.targets, label)
    columns = ["origin", "time", "lead", "target", "actual", "forecast", "p90", "p50", "p10"]
    coverage = {f"coverage_{kind}": float(np.concatenate(each).mean()) for kind, each in held.items()}
    return Replay(run, pd.concat(totals, ignore_index=True)[columns], coverage)


def _summed(
    forecast: Forecast, parts: Iterator[Part], actual: np.ndarray, held: dict[str, list[np.ndarray]]
) -> tuple[dict[str, np.ndarray], pd.DataFrame]:
    """Sums run over the measured steps alone. Whether their ranges held is added to `held`."""
    measured, field = ~np.isnan(actual), FieldRates(forecast.history, forecast.stack.targets, forecast.horizon)
    firsts = field.months.edges[field.months.edges < forecast.horizon]
    by_month = np.add.reduceat(np.nan_to_num(actual[..., 0]), firsts, axis=1)
    scored = np.logical_or.reduceat(measured[..., 0], firsts, axis=1)
    made = np.zeros((4, *actual.shape), np.float32)
    field_months = np.zeros((len(firsts), forecast.stack.tail.paths))
    for paths, cases, _ in parts:
        rows = paths.rows
        made[:, rows] = [*cases, paths.mean]
        field.add(paths, measured[rows])
        gas = paths.volumes(firsts, measured[rows])[:, :, 0]
        field_months += gas.sum(axis=0)
        held["well_month"].append(_holds(gas, by_month[rows])[scored[rows]])
        held["well_total"].append(_holds(gas.sum(axis=1), by_month[rows].sum(axis=1)))
    held["field_month"].append(_holds(field_months, by_month.sum(axis=0))[scored.any(axis=0)])

    lead, target = cell = np.nonzero(measured.any(axis=0))
    columns = {"actual": np.nansum(actual, axis=0), "forecast": field.mean, **field.cases()._asdict()}
    rates = pd.DataFrame({name: values[cell] for name, values in columns.items()})
    held["field_step"].append(rates.actual.between(rates.p90, rates.p10).to_numpy()[target == 0])
    rates = rates.assign(lead=lead + 1, target=pd.Index(forecast.stack.targets)[target])
    return dict(zip(("p90", "forecast", "p10", "mean"), made, strict=True)), rates


def _holds(samples: np.ndarray, actual: np.ndarray) -> np.ndarray:
    p90, _, p10 = cases_of(samples)
    return (p90 - 1e-3 <= actual) & (actual <= p10 + 1e-3)
