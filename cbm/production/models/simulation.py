"""Forecasting by reservoir simulation: a radial coal model for each well, history-matched to that well.

It reads only rates and pressures. It ignores the wells table, which in a simulated field holds the true properties.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.data.notes import notes_naming
from cbm.production.forecaster import Plan
from cbm.production.models.arps import DeclineCurve, PerWellForecaster, WellHistory, status
from cbm.reservoir import isotherm
from cbm.reservoir.coal.fluids import HIGHEST_PRESSURE
from cbm.reservoir.coal.match import History, condense, match, misfit, project
from cbm.reservoir.coal.radial import RadialWell
from cbm.reservoir.decline import fit_decline
from cbm.reservoir.implicit import NotConverged

MAX_MISFIT = 0.3
"""A history match with a larger `misfit` is too poor to predict the effect of a plan."""
# Even the deepest and best coal wells stay below these. A well above either is taken for shale or conventional gas.
COAL_PRESSURE, COAL_RATE = 25.0, 300_000.0  # MPa, m³/d
NOT_COAL, POOR_MATCH, UNMATCHED = "not coal", "poor match", "no flowing pressures that could be matched"


@dataclass
class Simulation(PerWellForecaster):
    """`model=simulation`. conf/model/simulation.yaml explains the settings.

    A well that cannot be history-matched is forecast along a decline curve.
    """

    needs = ("bhp",)
    takes_plan = True

    bhp_basis: Literal["auto", "absolute", "gauge"] = "auto"
    langmuir_volume: float = 26.0
    langmuir_pressure: float = 1.78
    sorption_time: float = 10.0
    permeability_modulus: float = 0.0
    radius: float = 150.0

    def __post_init__(self) -> None:
        super().__post_init__()
        properties = {name: value for name, value in asdict(self).items() if name != "bhp_basis"}
        self.template = RadialWell(**properties)
        self.template.check()

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        self.require(history)
        shape = (len(wells), horizon)
        plan = plan or Plan(np.full(shape, np.nan), np.zeros(shape, bool))
        forecast = np.zeros((*shape, 2))
        for row, well in enumerate(history.positions(wells)):
            record = WellHistory.from_field(history, well)
            planned = plan.bhp[row, :horizon]
            last_planned = rolling.last_index(np.isfinite(planned))
            shut = plan.shut_in[row, :horizon] | (record.closed & (last_planned < 0))
            if shut.all() or not (record.rates > 0).any():
                continue
            if (last_planned >= 0).any() and (reason := self._why_no_plan(history, well)):
                raise UserError(
                    f"Well {wells[row]} cannot follow a planned pressure in the coal simulator: {reason}. "
                    "Plan the other wells by name."
                )
            if matched := self._match(history, well, record):
                model, past = matched
                bhp = np.where(
                    last_planned >= 0, planned[last_planned] + self._gauge_offset(history, well), past.bhp[-1]
                )
                # The matched history ends at the last flowing step, so simulate the shut-in from there to the origin.
                idle = np.full(record.flowing[::-1].argmax(), np.nan)
                future = np.where(shut, np.nan, bhp.clip(0.02, HIGHEST_PRESSURE))
                rates = project(model, past, np.r_[idle, future], history.step.days)
                forecast[row] = record.usual_uptime * rates[len(idle) :]
            else:
                forecast[row, ~shut] = DeclineCurve().project(record, history.step.days, horizon)[~shut]
        return forecast[:, :, : len(self.targets)]

    def follows(self, history: Field, wells: Sequence[str]) -> np.ndarray:
        """Return [well]: whether the well looks like coal and has a good history match."""
        return np.array([not self._why_no_plan(history, well) for well in history.positions(wells)], bool)

    def fitting_match(self, history: Field, well: int) -> tuple[RadialWell, History] | None:
        """History-match one well in both virgin and depleted coal, and return the better match.

        Args:
            history: The field, cut at the origin.
            well: The well's position.

        Returns:
            The matched model and the history that it was matched to. None if the well is not coal, has produced no gas
            yet, or matches too poorly to predict the effect of a plan.
        """
        if _not_coal(history, well) or not (history.channel("gas")[:, well] > 0).any():
            return None  # until first gas, the desorption pressure is a guess
        record = WellHistory.from_field(history, well)
        attempts = [self._match(history, well, record, infill) for infill in (False, True)]
        found = [attempt for attempt in attempts if attempt]
        errors = [misfit(model, past) for model, past in found]
        return found[np.argmin(errors)] if found and min(errors) <= MAX_MISFIT else None

    def describe(self, history: Field, wells: Sequence[str]) -> dict[str, pd.DataFrame]:
        """Return `history_match.csv`: each well's method, misfit and matched reservoir properties."""
        rows = []
        for name, well in zip(wells, history.positions(wells), strict=True):
            record = WellHistory.from_field(history, well)
            trend = fit_decline(np.arange(len(record.rates)) * history.step.days, record.rates[:, 0])
            row: dict[str, str | float] = {"well": name, "status": status(record, trend)}
            row["method"] = f"decline curve: {UNMATCHED}"
            if matched := self._match(history, well, record):
                model, past = matched
                langmuir = (model.langmuir_volume, model.langmuir_pressure)
                row |= {
                    "method": "history match",
                    "misfit": misfit(model, past),
                    "what_if": self._why_no_plan(history, well) or "yes",
                    "bhp_basis": "gauge" if self._gauge_offset(history, well) else "absolute",
                    "permeability_thickness_md_m": model.permeability * model.thickness,
                    "porosity": model.porosity,
                    "skin": model.skin,
                    "gas_content_m3t": model.gas_content,
                    "desorption_pressure_mpa": float(isotherm.desorption_pressure(model.gas_content, *langmuir)),
                    "initial_pressure_mpa": model.pressure,
                    "bhp_in_force_mpa": past.bhp[-1],
                    "gas_in_place_m3": float(
                        isotherm.gas_in_place(np.pi * model.radius**2, model.thickness, model.gas_content)
                    ),
                }
            rows.append(row)
        return {"history_match.csv": pd.DataFrame(rows)}

    def remarks(self, field: Field) -> list[str]:
        wells = range(len(field.wells))
        lacking = np.isnan(field.channel("bhp")).all(axis=0)
        not_coal = np.array([_not_coal(field, well) for well in wells])
        gauge = np.array([self.bhp_basis == "auto" and self._gauge_offset(field, well) > 0 for well in wells])
        conditions = {
            "With no bhp to match, and forecast along a decline curve": lacking,
            f"Above {COAL_PRESSURE:g} MPa or {COAL_RATE:,.0f} m³/d, so not coal, though coal physics forecasts them "
            "(choose another model)": not_coal,
            "Pressures go below one atmosphere, and are taken for gauge readings (see model.bhp_basis)": gauge,
        }
        return notes_naming(field.wells.index, conditions)

    def _why_no_plan(self, history: Field, well: int) -> str:
        """Return the reason why the well cannot follow a plan, or "" if it can."""
        if _not_coal(history, well):
            return NOT_COAL
        if (matched := self._match(history, well, WellHistory.from_field(history, well))) is None:
            return UNMATCHED
        return POOR_MATCH if misfit(*matched) > MAX_MISFIT else ""

    def _match(
        self, history: Field, well: int, record: WellHistory, infill: bool = False
    ) -> tuple[RadialWell, History] | None:
        """Return the matched model and the condensed history, or None if data are lacking or the simulator fails."""
        bhp = history.channel("bhp")[history.start[well] :, well].astype(float) + self._gauge_offset(history, well)
        if (record.flowing & np.isfinite(bhp)).any() and (record.rates > 0).any():
            past = condense(record.rates, bhp, record.flowing, history.step.days)
            records = np.column_stack([past.days, past.bhp, past.rates]).tobytes()
            with suppress(NotConverged):
                return _cached_match(records, self.template, infill), past
        return None

    def _gauge_offset(self, history: Field, well: int) -> float:
        """Return the MPa to add to the well's pressures to make them absolute.

        Under `bhp_basis=auto`, readings that are often below one atmosphere are taken for gauge pressures.
        """
        if self.bhp_basis == "auto":
            bhp = history.channel("bhp")[:, well]
            gauge = (bhp < isotherm.ATMOSPHERE).sum() > 0.02 * np.isfinite(bhp).sum()
        else:
            gauge = self.bhp_basis == "gauge"
        return isotherm.ATMOSPHERE if gauge else 0.0


def _not_coal(history: Field, well: int) -> bool:
    """Return whether the well's pressure or rate is too high for coal, on three days or in one month."""
    beyond = (history.channel("bhp")[:, well] > COAL_PRESSURE) | (history.channel("gas")[:, well] > COAL_RATE)
    return bool(beyond.sum() >= history.step.pick(day=3, month=1))


@lru_cache(maxsize=4096)
def _cached_match(records: bytes, template: RadialWell, infill: bool) -> RadialWell:
    """History-match a well, with a cache because one prediction needs the same match several times."""
    columns = np.frombuffer(records).reshape(-1, 4).copy()
    return match(History(columns[:, 0], columns[:, 1], columns[:, 2:]), template, infill)
