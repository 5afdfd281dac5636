"""Remaining gas and estimated ultimate recovery (EUR), from sample paths, with a check against the gas in place."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.data.field import Field
from cbm.production.data.units import unit
from cbm.production.forecasting.abandonment import MONTHS_LEFT, Abandonment
from cbm.production.forecasting.timeline import MAX_MONTHS, MAX_YEARS
from cbm.production.outputs.groups import Groups
from cbm.production.outputs.tables import DECIMALS, METHODS
from cbm.production.outputs.volumes import measures_of
from cbm.production.scenarios.projection import Projection
from cbm.reservoir.decline import secant_of
from cbm.reservoir.isotherm import gas_in_place

TOO_MUCH = "EUR exceeds gas in place"
MAX_WELL_PATHS = 100_000  # wells x paths. A larger field gets fewer paths for its fifty years, down to a quarter.
_CASES = ("_p90", "_p50", "_p10")


@dataclass(frozen=True)
class Reserves:
    """In m³."""

    field: Field
    groups: Groups
    by_well: np.ndarray
    """[measure, well] of the remaining gas."""
    by_group: np.ndarray
    months_left: np.ndarray
    """[well]: the median."""
    curves: np.ndarray
    """[case, well, month] of the gas rate, for fifty years."""
    basis: np.ndarray
    """[well]: the method of its last month."""
    abandonment: float
    """m³/d"""

    @classmethod
    def of(cls, projection: Projection, groups: Groups, abandonment: float) -> Self:
        """Forecast gas for fifty years, and end each path at the `abandonment` rate, in m³/d."""
        field, wells, paths = projection.field, len(projection.field.names), projection.pipeline.settings.tail.paths
        paths = int(np.clip(MAX_WELL_PATHS // wells, max(paths // 4, 20), paths))
        horizon = math.ceil(MAX_YEARS * field.step.per_year)
        life = replace(projection, pipeline=projection.pipeline.gas_only(paths), horizon=horizon, by_month=True)
        by_well, by_group = np.zeros((4, wells)), np.zeros((len(groups.names), paths))
        months_left, basis = np.zeros(wells), np.zeros(wells, np.int8)
        curves = np.zeros((3, wells, MAX_MONTHS), np.float32)
        for rows, forecast in life.forecasts():
            forecast = forecast.by_month()
            curves[:, rows] = np.array(forecast.quantiles())[..., 0].repeat(
                MAX_MONTHS // len(forecast.timeline), axis=2
            )
            ended = Abandonment(abandonment)(forecast)
            remaining = ended.volumes(np.array([0]))[:, 0, 0].astype(float)
            by_well[:, rows] = measures_of(remaining)
            by_group += groups.sums(rows, remaining)
            months_left[rows], basis[rows] = ended.details[MONTHS_LEFT], forecast.methods[:, -1, 0]
        return cls(field, groups, by_well, measures_of(by_group), months_left, curves, basis, abandonment)

    def table(self, statuses: np.ndarray, area: float, units: str) -> pd.DataFrame:
        """`area` is m² a well, or NaN."""
        name, size = unit(units, "gas")
        table = _volumes(*self.field.produced(), self.by_well) / size
        table["years_left"] = self.months_left / 12
        nominal, b = decline_of(self.curves[1])
        secant = secant_of(nominal, np.nan_to_num(b))
        table = table.assign(decline=nominal, decline_is="nominal, a year", secant_decline=secant, b=b)
        table["basis"] = METHODS[self.basis]
        rock = self.field.wells.reindex(columns=["thickness", "gas_content"]).to_numpy(float)
        if np.isfinite(in_place := gas_in_place(area, *rock.T)).any():
            table["gas_in_place"] = np.where(in_place > 0, in_place / size, np.nan)
            table["recovery"] = table.eur / table.gas_in_place
            table["check"] = np.where(table.recovery > 1, TOO_MUCH, "")
        wells = pd.DataFrame({"well": self.field.names, "status": statuses})
        return pd.concat([wells, table.round(DECIMALS)], axis=1).assign(unit=name)

    def rolled_up(self, units: str) -> pd.DataFrame:
        name, size = unit(units, "gas")
        measured, estimated = (self.groups.members @ part for part in self.field.produced())
        table = (_volumes(measured, estimated, self.by_group) / size).round(DECIMALS)
        names = self.groups.names.assign(wells=self.groups.members.sum(axis=1))
        return pd.concat([names, table], axis=1).assign(unit=name)


def decline_of(curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nominal decline a year and Arps's b that monthly curves show, from their first and their fifth year."""
    years = curves[:, :72].reshape(len(curves), 6, 12).mean(axis=2)
    with np.errstate(divide="ignore", invalid="ignore"):
        first, fifth = np.log(years[:, 0] / years[:, 1]), np.log(years[:, 4] / years[:, 5])
        b = (1 / fifth - 1 / first) / 4
    declining = np.isfinite(first) & (first > 0)
    return np.where(declining, first, np.nan), np.where(declining & (fifth > 0), np.maximum(b, 0), np.nan)


def _volumes(measured: np.ndarray, estimated: np.ndarray, remaining: np.ndarray) -> pd.DataFrame:
    columns = {"produced": measured, "remaining": remaining[0], "eur": measured + estimated + remaining[0]}
    columns["estimated_in_gaps"] = estimated
    for name, past in (("remaining", 0), ("eur", measured + estimated)):
        columns |= {name + suffix: past + case for suffix, case in zip(_CASES, remaining[1:], strict=True)}
    return pd.DataFrame(columns)
