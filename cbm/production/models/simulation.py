"""Numerical simulation as an engineer would use it: one radial model a well, matched to that well's history.

It reads rates and pressures only. The wells table is left alone, since a simulated field's holds the true rock.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.field import Field
from cbm.production.forecaster import Plan
from cbm.production.models.arps import DeclineCurve, PerWell, Record, status
from cbm.production.reading.channels import some
from cbm.reservoir import isotherm
from cbm.reservoir.coal.fluids import HIGHEST_PRESSURE
from cbm.reservoir.coal.match import History, condense, match, project
from cbm.reservoir.coal.radial import RadialWell
from cbm.reservoir.decline import fit_decline
from cbm.reservoir.implicit import NotConverged

BASES = ("auto", "absolute", "gauge")


class Simulation(PerWell):
    needs = ("bhp",)
    takes_plan = True

    def __init__(self, bhp_basis: str = "auto", **assumed: float) -> None:
        """`assumed` are the properties of `RadialWell` that the match leaves alone."""
        if bhp_basis not in BASES:
            raise UserError(f"model.bhp_basis is {bhp_basis!r}. Choose from: {', '.join(BASES)}.")
        self.bhp_basis, self.template = bhp_basis, RadialWell(**assumed)
        self.template.check()

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        self.require(history)
        shape = (len(wells), horizon)
        plan = plan or Plan(np.full(shape, np.nan), np.zeros(shape, bool))
        forecast = np.zeros((*shape, 2))
        for row, well in enumerate(history.positions(wells)):
            record, planned = Record.of(history, well), plan.bhp[row, :horizon]
            last_set = np.maximum.accumulate(np.where(np.isfinite(planned), np.arange(horizon), -1))
            shut = plan.shut_in[row, :horizon] | (record.closed & (last_set < 0))
            if shut.all() or not (record.rates > 0).any():
                continue
            if matched := self._match(history, well, record):
                model, past = matched
                bhp = np.where(last_set >= 0, planned[last_set] + self._offset(history, well), past.bhp[-1])
                # The history ends on the last flowing step, and the seam builds up from there to the origin.
                idle = np.full(record.flowing[::-1].argmax(), np.nan)
                schedule = np.r_[idle, np.where(shut, np.nan, bhp.clip(0.02, HIGHEST_PRESSURE))]
                forecast[row] = record.usual_uptime * project(model, past, schedule, history.step.days)[len(idle) :]
            elif (last_set >= 0).any():
                raise UserError(
                    f"Well {wells[row]} has no flowing pressures that could be matched, so it cannot follow a planned "
                    "pressure. Add its bhp to the production table, or plan the other wells by name."
                )
            else:
                forecast[row] = DeclineCurve().project(record, history.step.days, horizon) * ~shut[:, None]
        return forecast[:, :, : len(self.targets)]

    def describe(self, history: Field, wells: Sequence[str]) -> dict[str, pd.DataFrame]:
        rows = []
        for name, well in zip(wells, history.positions(wells), strict=True):
            record = Record.of(history, well)
            trend = fit_decline(np.arange(len(record.rates)) * history.step.days, record.rates[:, 0])
            row: dict[str, str | float] = {"well": name, "status": status(record, trend)}
            row["method"] = "decline curve: no flowing pressures that could be matched"
            if matched := self._match(history, well, record):
                model, past = matched
                langmuir = (model.langmuir_volume, model.langmuir_pressure)
                row |= {
                    "method": "history match",
                    "bhp_basis": "gauge" if self._offset(history, well) else "absolute",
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
        lacking = np.isnan(field.channel("bhp")).all(axis=0)
        gauge = np.array([self.bhp_basis == "auto" and self._offset(field, well) > 0 for well in range(len(lacking))])
        said = {
            "With no bhp to match, and forecast along a decline curve": lacking,
            "Pressures go below one atmosphere, and are taken for gauge readings (see model.bhp_basis)": gauge,
        }
        return [f"{text}: {some(list(field.wells.index[wells]))}." for text, wells in said.items() if wells.any()]

    def _match(self, history: Field, well: int, record: Record) -> tuple[RadialWell, History] | None:
        bhp = history.channel("bhp")[history.start[well] :, well].astype(float) + self._offset(history, well)
        if (record.flowing & np.isfinite(bhp)).any() and (record.rates > 0).any():
            past = condense(record.rates, bhp, record.flowing, history.step.days)
            with suppress(NotConverged):
                return match(past, self.template), past
        return None

    def _offset(self, history: Field, well: int) -> float:
        """What makes the well's pressures absolute. A pumped well does not stay below one atmosphere."""
        if self.bhp_basis == "auto":
            bhp = history.channel("bhp")[:, well]
            return isotherm.ATMOSPHERE * bool((bhp < isotherm.ATMOSPHERE).sum() > 0.02 * np.isfinite(bhp).sum())
        return isotherm.ATMOSPHERE * (self.bhp_basis == "gauge")
