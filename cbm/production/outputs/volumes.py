"""One pass over a projection's paths, for its rates and for every volume by well and by group."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecasting.paths import cases_of
from cbm.production.outputs.groups import Groups
from cbm.production.outputs.projection import Projection
from cbm.production.sums import FieldRates

MEASURES = ("forecast", "p90", "p50", "p10")


def measures_of(samples: np.ndarray) -> np.ndarray:
    """[measure, ...] over the last axis: the mean, which adds up, and the three cases, which do not."""
    return np.array([samples.mean(axis=-1, dtype=float), *cases_of(samples)])


@dataclass(frozen=True)
class Periods:
    """Calendar months or years. With no dates they are counted from the origin, in months of 30 days."""

    column: str
    labels: np.ndarray
    firsts: np.ndarray
    """The first lead of each, counted from 0."""

    @classmethod
    def of(cls, field: Field, times: np.ndarray, name: str) -> Self:
        """`times` is [lead], and `name` is "month" or "year"."""
        if field.dated:
            dates = np.datetime_as_string(times, "M" if name == "month" else "Y")
            return cls(name, *np.unique(dates, return_index=True))
        steps = field.step.per_month * (1 if name == "month" else 12)
        return cls(f"{name}_ahead", *np.unique(np.arange(len(times)) // steps + 1, return_index=True))


@dataclass(frozen=True)
class Summed:
    """Each is [measure, well or group, period, target], in m³."""

    monthly: np.ndarray
    yearly: np.ndarray
    total: np.ndarray


@dataclass(frozen=True)
class Volumes:
    months: Periods
    years: Periods
    groups: Groups
    by_well: Summed
    by_group: Summed
    rates: np.ndarray
    """[measure, well, lead, target], m³/d."""
    methods: np.ndarray
    """[well, lead, target]"""
    field_rates: np.ndarray
    """[measure, lead, target]"""

    @classmethod
    def of(cls, projection: Projection) -> Self:
        field, targets = projection.field, projection.targets
        months, years = Periods.of(field, projection.times[0], "month"), Periods.of(field, projection.times[0], "year")
        groups, whole = Groups.of(field, projection.statuses), FieldRates(field, targets, projection.horizon)

        def by_well(periods: int) -> np.ndarray:
            return np.zeros((len(MEASURES), len(field.names), periods, len(targets)), np.float32)

        def summed(monthly: np.ndarray) -> list[np.ndarray]:
            yearly = np.add.reduceat(monthly, months.firsts.searchsorted(years.firsts), axis=1)
            return [measures_of(each) for each in (monthly, yearly, yearly.sum(axis=1, keepdims=True))]

        rates = by_well(projection.horizon)
        wells = [by_well(len(months.firsts)), by_well(len(years.firsts)), by_well(1)]
        methods = np.zeros(rates.shape[1:], np.int8)
        path_count = projection.forecaster.stack.tail.paths
        by_group = np.zeros((len(groups.names), len(months.firsts), len(targets), path_count))
        for paths, cases, how in projection.parts():
            rates[:, paths.rows], methods[paths.rows] = [paths.mean, *cases], how
            monthly = paths.volumes(months.firsts, projection.days)
            for table, values in zip(wells, summed(monthly), strict=True):
                table[:, paths.rows] = values
            by_group += groups.sums(paths.rows, monthly)
            whole.add(paths)
        field_rates = np.array([whole.mean, *whole.cases()])
        return cls(months, years, groups, Summed(*wells), Summed(*summed(by_group)), rates, methods, field_rates)
