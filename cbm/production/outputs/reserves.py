"""Remaining gas and estimated ultimate recovery (EUR), from sample paths, with a check against the gas in place."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import ndimage

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.data.step import Step
from cbm.production.data.units import unit
from cbm.production.forecasting.paths import cases_of
from cbm.production.forecasting.status import last_records
from cbm.production.outputs.groups import Groups
from cbm.production.outputs.projection import Projection, days_of
from cbm.production.outputs.request import MAX_YEARS
from cbm.production.outputs.tables import DECIMALS, METHODS
from cbm.production.outputs.volumes import measures_of
from cbm.reservoir.decline import secant_of
from cbm.reservoir.isotherm import gas_in_place

TOO_MUCH = "EUR exceeds gas in place"
STEADY_MONTHS = 5  # a well is abandoned by its mean rate over this long, and not by one good or bad month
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
        """Each path runs until its rate is last above `abandonment`, in m³/d."""
        field, stack = projection.field, projection.forecaster.stack
        lighter = replace(stack, tail=stack.tail.thinned(len(field.names)), targets=("gas",))
        horizon = math.ceil(MAX_YEARS * field.step.per_year)
        life = replace(projection, forecaster=replace(projection.forecaster, stack=lighter), horizon=horizon)
        by_well, by_group = np.zeros((4, len(field.names))), np.zeros((len(groups.names), lighter.tail.paths))
        months_left, basis = np.zeros(len(field.names)), np.zeros(len(field.names), np.int8)
        curves = np.zeros((3, len(field.names), MAX_YEARS * 12), np.float32)
        for paths, _, methods in life.parts():
            firsts = paths.months.edges[:-1]
            gas = paths.volumes(firsts, life.days)[:, :, 0]  # [well, month, path]
            rates = gas / np.add.reduceat(life.days, firsts).astype(np.float32)
            economic = ndimage.uniform_filter1d(rates, STEADY_MONTHS, axis=1, mode="nearest") >= abandonment
            alive = until_last(economic)
            remaining = np.where(alive, gas, 0).sum(axis=1, dtype=float)
            by_well[:, paths.rows] = measures_of(remaining)
            by_group += groups.sums(paths.rows, remaining)
            months_left[paths.rows], basis[paths.rows] = np.median(alive.sum(axis=1), axis=1), methods[:, -1, 0]
            curves[:, paths.rows] = cases_of(rates)
        return cls(field, groups, by_well, measures_of(by_group), months_left, curves, basis, abandonment)

    def table(self, statuses: np.ndarray, area: float, units: str) -> pd.DataFrame:
        """`area` is m² a well, or NaN."""
        name, size = unit(units, "gas")
        table = _volumes(*produced(self.field), self.by_well) / size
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
        measured, estimated = (self.groups.members @ part for part in produced(self.field))
        table = (_volumes(measured, estimated, self.by_group) / size).round(DECIMALS)
        names = self.groups.names.assign(wells=self.groups.members.sum(axis=1))
        return pd.concat([names, table], axis=1).assign(unit=name)


def until_last(economic: np.ndarray) -> np.ndarray:
    """[well, month, ...]: whether this month or a later one is economic, so that the well is not yet abandoned."""
    return np.logical_or.accumulate(economic[:, ::-1], axis=1)[:, ::-1]


def produced(field: Field) -> tuple[np.ndarray, np.ndarray]:
    """[well] twice: the m³ on record, and those estimated for the rest of a partly reported last month, or for gaps
    in daily records, at the rate before each."""
    gas = field.channel("gas")
    days = days_of(field.times.to_numpy(), field.step)
    measured = days @ np.nan_to_num(gas)
    if field.step is Step.MONTH:
        unreported = (1 - field.last_reported) * days[-1] * np.nan_to_num(gas[-1])
        return measured - unreported, unreported
    gaps = np.isnan(gas) & (np.arange(len(field))[:, None] <= last_records(field))
    return measured, np.where(gaps, np.nan_to_num(rolling.carry(gas)), 0).sum(axis=0, dtype=float)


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
