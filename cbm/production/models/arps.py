"""Decline-curve analysis: each well's own hyperbolic curve, fitted again at every origin."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import pydantic

from cbm.production.data.field import TARGETS, Field
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.reservoir.decline import RECENT, TERMINAL, YEAR, DeclineFit, Prior, fit_decline
from cbm.words import some

CLOSED_AFTER = 60.0
"""Days shut in after which a well is taken to stay so. Until then it is taken to reopen at once."""
PRIOR_WELLS = (3, 300)
"""The fewest declining wells that give a prior, and about the most that are fitted for it."""
NOT_YET = "not yet declining"
PARAMETERS = ("peak", "initial_rate", "initial_decline", "b", "rate_now", "decline_now")


@dataclass(frozen=True)
class Record:
    """One well's steps, from its first record to the origin."""

    rates: np.ndarray
    """[step, (gas, water)] a day of flow; NaN where not measured."""
    flowing: np.ndarray
    """False where the well is known to have been shut in."""
    usual_uptime: float
    closed: bool

    @classmethod
    def of(cls, history: Field, well: int) -> "Record":
        gas, water, uptime = (history.channel(n)[history.start[well] :, well] for n in ("gas", "water", "uptime"))
        # A well that lifts water is open, and so is one whose water is unknown and whose gas has yet to come.
        dewatering = (water > 0) | (np.isnan(water) & ~np.logical_or.accumulate(gas > 0))
        shut = ((gas == 0) & ~dewatering) | (np.isnan(gas) & (water == 0))
        made = np.flatnonzero((gas > 0) | (water > 0))
        idle = shut[made[-1] + 1 :].sum() if len(made) else np.inf
        share = np.where(uptime > 0, uptime, 1.0).astype(float)
        usual = np.median(share[made][-round(YEAR / history.step.days) :]) if len(made) else 1.0
        rates = np.column_stack([gas, water]) / share[:, None]
        return cls(rates, ~shut, float(usual), bool(idle * history.step.days >= CLOSED_AFTER))


class PerWell(Forecaster):
    """A model that is fitted to each well at each origin, and so learns nothing from `fit` but the targets."""

    endless = True

    def fit(self, train: Field, validation: Holdout) -> None:
        self.require(train)
        self.targets = train.targets

    def save(self, folder: Path) -> None:
        (folder / "targets.txt").write_text(" ".join(self.targets))

    def load(self, folder: Path) -> None:
        self.targets = tuple((folder / "targets.txt").read_text().split())


@dataclass
class DeclineCurve(PerWell):
    terminal_decline: Annotated[float, pydantic.Field(ge=0, le=1)] = TERMINAL
    anchor: bool = True
    priors: dict[str, Prior] = field(default_factory=dict, init=False)
    """By target, where enough training wells have declined."""

    def fit(self, train: Field, validation: Holdout) -> None:
        super().fit(train, validation)
        self.priors, step = {}, train.step.days
        long_lived = np.flatnonzero((train.channel("gas") > 0).sum(axis=0) * step >= YEAR)
        records = [Record.of(train, well) for well in long_lived[:: max(len(long_lived) // PRIOR_WELLS[1], 1)]]
        for column, target in enumerate(self.targets):
            fits = [self._fit(record, column, step) for record in records]
            if len(curves := [fit.curve for fit in fits if fit.declining]) >= PRIOR_WELLS[0]:
                self.priors[target] = Prior.of(curves)

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "prior.json").write_text(json.dumps({target: asdict(prior) for target, prior in self.priors.items()}))

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.priors = {
            target: Prior(**prior) for target, prior in json.loads((folder / "prior.json").read_text()).items()
        }

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        forecast = np.zeros((len(wells), horizon, len(self.targets)))
        for row, well in enumerate(history.positions(wells)):
            if not (record := Record.of(history, well)).closed:
                forecast[row] = self.project(record, history.step.days, horizon)[:, : len(self.targets)]
        return forecast

    def project(self, record: Record, step: float, horizon: int) -> np.ndarray:
        """[lead, (gas, water)]."""
        days = (len(record.rates) + np.arange(horizon)) * step
        fits = [self._fit(record, column, step) for column in range(2)]
        return record.usual_uptime * np.column_stack([fit.curve.rate(days - fit.start) for fit in fits])

    def describe(self, history: Field, wells: Sequence[str]) -> dict[str, pd.DataFrame]:
        rows = []
        for name, well in zip(wells, history.positions(wells), strict=True):
            record, step = Record.of(history, well), history.step.days
            for column, target in enumerate(self.targets):
                fit = self._fit(record, column, step)
                now = fit.curve.after(max((len(record.rates) - 1) * step - fit.start, 0))
                row = {"well": name, "target": target, "status": status(record, fit), "rate_now": now.initial}
                if fit.declining:
                    row |= {"peak": history.label(history.start[well] + round(fit.start / step)), "b": fit.curve.b}
                    row |= {"initial_rate": fit.curve.initial, "initial_decline": fit.curve.decline}
                rows.append(row | {"decline_now": now.decline})
        return {"decline_curves.csv": pd.DataFrame(rows, columns=["well", "target", "status", *PARAMETERS])}

    def remarks(self, field: Field) -> list[str]:
        records = {name: Record.of(field, well) for well, name in enumerate(field.names)}
        states = {name: status(record, self._fit(record, 0, field.step.days)) for name, record in records.items()}
        waiting = [name for name, state in states.items() if state == NOT_YET]
        if waiting and "gas" in self.priors:
            return [
                f"Not yet declining, so given the other wells' usual decline from their present rate: {some(waiting)}."
            ]
        return not_yet_declining(waiting)

    def _fit(self, record: Record, column: int, step: float) -> DeclineFit:
        days, rates = np.arange(len(record.rates)) * step, record.rates[:, column]
        fit = fit_decline(days, rates, self.terminal_decline, self.priors.get(TARGETS[column]))
        open_steps = np.flatnonzero(record.flowing & np.isfinite(rates))
        if not fit.curve.initial or not (recent := open_steps[-max(round(RECENT / step), 3) :]).size:
            return fit
        # An open well whose water has dried up is at zero, though the fit leaves zeros out.
        on_curve = fit.curve.rate(np.maximum(days[recent] - fit.start, 0))
        factor = float(np.median(rates[recent] / np.maximum(on_curve, 1e-30)))
        if factor == 0 or (self.anchor and fit.declining):
            return replace(fit, curve=replace(fit.curve, initial=factor * fit.curve.initial))
        return fit


def not_yet_declining(wells: list[str]) -> list[str]:
    return [f"Not yet declining, so their decline curves stay nearly level: {some(wells)}."] if wells else []


def status(record: Record, fit: DeclineFit) -> str:
    if record.closed:
        return "shut in"
    return "declining" if fit.declining else NOT_YET
