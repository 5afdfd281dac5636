"""The forecast of wells that are still to be drilled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cbm.life import MonthlyHistories
from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.forecast import VALUES_AT_ONCE, Part
from cbm.production.forecasting.in_place import gas_left, within
from cbm.production.forecasting.months import Months
from cbm.production.forecasting.paths import Cases, Paths, cases_of
from cbm.production.forecasting.rates import Method
from cbm.production.forecasting.stack import Stack
from cbm.production.lives import spacing_area
from cbm.production.scenarios.drilling import curves
from cbm.production.scenarios.drilling.ages import by_age, seen_from_start, shape_of
from cbm.production.scenarios.drilling.experience import Experience
from cbm.production.scenarios.drilling.interference import Interference

UNDRILLED = "undrilled"
MOST_LOST = 0.9  # of a drilled well's gas in a month
ONE_BY_ONE = 500  # new wells that each go into the graph alone; more go in a few at a time


@dataclass(frozen=True)
class Undrilled:
    stack: Stack
    field: Field
    """With the new wells, which have no records."""
    drilled: Field
    starts: pd.Series
    """By name: the first lead on line, counted from 0."""
    horizon: int
    drainage_area: float | None = None

    @cached_property
    def wells(self) -> pd.DataFrame:
        return self.field.wells.loc[self.starts.index]

    @cached_property
    def experience(self) -> Experience | None:
        """None where too few wells have made gas, so that the life model's own curve stands."""
        return Experience.of(self.drilled, self.stack.graph, self.stack.neighbours)

    @cached_property
    def interference(self) -> Interference:
        past = self.experience
        rate = float(past.curve[: past.months].mean()) if past else np.nan
        return Interference.of(self.wells, self.drilled.wells, self._area, rate, self.stack.neighbours.half_taken)

    def parts(self) -> Iterator[Part]:
        """Their rows are positions in `field`."""
        size = max(self._ages * self.stack.tail.paths, 10 * self._months.leads)
        at_once = max(VALUES_AT_ONCE // size, 1)
        for first in range(0, len(self.wells), at_once):
            rows = np.arange(first, min(first + at_once, len(self.wells)))
            yield self._started(rows, self._by_age(rows))

    def takings(self, paths: Paths) -> np.ndarray:
        """[well of `field`, month]: the mean m³/d that these new wells take from the drilled ones."""
        rows, lost = self._positions.searchsorted(paths.rows), np.zeros((len(self.field.names), len(paths.months)))
        made = paths.monthly[:, :, 0].mean(axis=-1).cumsum(axis=1) * DAYS_A_MONTH
        years = (paths.months.edges[1:] - self.starts.to_numpy()[rows, None]) / self.field.step.per_year
        rates = np.diff(made * self.interference.taken(rows, years), axis=1, prepend=0) / DAYS_A_MONTH
        lost[self.field.positions(self.drilled.names)] = self.interference.shares[rows].T @ rates
        return lost

    def _by_age(self, rows: np.ndarray) -> np.ndarray:
        """[well, month of age, target, path]"""
        stack, past, positions = self.stack, self.experience, self._positions[rows]
        paths = stack.tail.sample(stack.life, self._lives, positions, self._ages, stack.targets)
        if past is None:
            return paths
        gas = curves.sized(paths[:, :, 0], past.curve, past.months, self._sizes[rows])
        paths[:, :, 0] = within(gas_left(self._lives)[positions] / DAYS_A_MONTH, paths[:, :, 0], gas)
        if "water" in stack.targets and len(self._water):
            paths[:, :, 1] = curves.shaped(paths[:, :, 1], self._water)
        return paths

    def _started(self, rows: np.ndarray, aged: np.ndarray) -> Part:
        """From months of age to the months after the origin."""
        months, starts, aged = self._months, self.starts.to_numpy()[rows, None], aged[:, : len(self._months)]
        wells, lengths = np.arange(len(rows))[:, None], np.diff(months.edges).astype(np.float32)[:, None, None]
        age = np.interp(months.edges - starts, months.edges, np.arange(len(months) + 1))  # [well, edge], in months
        whole = np.minimum(age.astype(int), len(months) - 1)
        volumes = aged * lengths
        so_far = volumes.cumsum(axis=1, dtype=float)[wells, whole]
        so_far -= volumes[wells, whole] * (1 - (age - whole))[..., None, None]
        monthly = (np.maximum(np.diff(so_far, axis=1), 0) / lengths).astype(np.float32)

        def by_lead(by_month: np.ndarray) -> np.ndarray:
            lead = np.arange(months.leads) - starts
            return np.where(lead[..., None] >= 0, months.smooth(by_month)[wells, np.maximum(lead, 0)], 0)

        mean = by_lead(aged.mean(axis=-1) + np.float32(1e-9))
        shape = mean / np.maximum(months.repeat(months.mean(mean)), 1e-30)
        cases = Cases(*(by_lead(case)[:, : self.horizon] for case in cases_of(aged)))
        methods = np.full(cases.p50.shape, Method.LIFE_MODEL, np.int8)
        return Part(Paths(self._positions[rows], months, monthly, shape[:, : self.horizon]), cases, methods)

    @cached_property
    def _sizes(self) -> np.ndarray:
        assert self.experience is not None
        return self.experience.sizes_at(self.wells, self.stack.tail.paths, 1 + len(self.wells) // ONE_BY_ONE)

    @cached_property
    def _water(self) -> np.ndarray:
        curve = shape_of(by_age(self.drilled, "water")[:, seen_from_start(self.drilled)])
        return curve[~np.isnan(curve)]

    @cached_property
    def _ages(self) -> int:
        """The field's whole curve is drawn, so that no horizon changes the paths."""
        return max(len(self._months), len(self.experience.curve) if self.experience else 0, len(self._water))

    @cached_property
    def _months(self) -> Months:
        return Months.covering(self.field.step, self.horizon)

    @cached_property
    def _positions(self) -> np.ndarray:
        return self.field.positions(list(self.starts.index))

    @cached_property
    def _area(self) -> float:
        return self.drainage_area or spacing_area(self.drilled.wells)

    @cached_property
    def _lives(self) -> MonthlyHistories:
        return self.stack.tail.lives(self.field, self._area)


def less(part: Part, lost: np.ndarray) -> Part:
    """Without the gas that new wells take: `lost` is [well, month] of m³/d."""
    if not lost.any():
        return part
    paths = part.paths
    kept = np.ones(paths.monthly.shape[:3], np.float32)
    kept[..., 0] -= np.minimum(lost / np.maximum(paths.monthly[:, :, 0].mean(axis=-1), 1e-9), MOST_LOST)
    by_lead = paths.months.repeat(kept)[:, : paths.shape.shape[1]]
    cases = Cases(*(case * by_lead for case in part.cases))
    return Part(replace(paths, monthly=paths.monthly * kept[..., None]), cases, part.methods)
