"""The periods of a forecast, and how monthly sample paths are laid onto them."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH, Step, days_in_step, step_numbers
from cbm.production.forecasting.quantiles import quantiles_of, ratio

MAX_YEARS = 50
MAX_MONTHS = 12 * MAX_YEARS


@dataclass(frozen=True)
class Timeline:
    """The time after a forecast's origin, divided into periods. A lead is a step after the origin, counted from 0.

    A period is normally one step of the data. Reserves of a daily field use months, to keep 50 years small.

    Attributes:
        step: The length of a step.
        times: [lead], each step's date or step number.
        edges: [period + 1], the first lead of each period, and then the number of leads.
    """

    step: Step
    times: np.ndarray
    edges: np.ndarray

    @classmethod
    def after(cls, history: Field, horizon: int) -> Self:
        """Return the `horizon` steps that follow `history`, with one period for each."""
        return cls(history.step, history.future_times(horizon).to_numpy(), np.arange(horizon + 1))

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def horizon(self) -> int:
        """The number of steps."""
        return len(self.times)

    @property
    def days(self) -> np.ndarray:
        """[period]: the length of each period in days."""
        return np.diff(self.day_edges)

    @property
    def day_edges(self) -> np.ndarray:
        """[period + 1]: the days from the origin to the start of each period, and to the end of the last."""
        return np.append(0, step_lengths(self.times, self.step).cumsum())[self.edges]

    @property
    def months(self) -> int:
        """How many months of sample paths cover it. Daily rates are interpolated, and so need one month more."""
        covering = math.ceil(self.horizon * self.step.days / DAYS_A_MONTH - 1e-6)
        return min(covering + (self.step is Step.DAY), MAX_MONTHS)

    @property
    def month_firsts(self) -> np.ndarray:
        """The first period of each month, with months counted from the origin. A longer step counts as one month."""
        if self.step is not Step.DAY:
            return np.arange(len(self))
        month_edges = _month_edges(self.months)
        return self.edges.searchsorted(month_edges[month_edges < self.horizon])

    def first_steps(self, leads: int) -> Self:
        """Return its first `leads` steps, or all if it has fewer. A period must end there."""
        return replace(self, times=self.times[:leads], edges=self.edges[self.edges <= leads])

    def monthly_after(self, leads: int) -> Self:
        """Return it with the steps after the first `leads` merged into months."""
        merged = np.union1d(self.edges[self.edges <= leads], self.edges[self.month_firsts])
        return replace(self, edges=np.union1d(merged, self.horizon))

    def period_means(self, by_lead: np.ndarray) -> np.ndarray:
        """Average [well, lead, ...] to [well, period, ...]."""
        if len(self) == self.horizon:
            return by_lead[:, : self.horizon]
        lengths = np.diff(self.edges).reshape(-1, *[1] * (by_lead.ndim - 2)).astype(np.float32)
        return np.add.reduceat(by_lead[:, : self.horizon], self.edges[:-1], axis=1, dtype=np.float32) / lengths

    def by_lead(self, by_period: np.ndarray) -> np.ndarray:
        """Repeat [well, period, ...] to [well, lead, ...]."""
        return by_period.repeat(np.diff(self.edges), axis=1)

    def share_after(self, day: float) -> np.ndarray:
        """[period]: the share of each period that lies more than `day` days after the origin."""
        return np.clip((self.day_edges[1:] - day) / self.days, 0, 1).astype(np.float32)


def step_lengths(times: np.ndarray, step: Step) -> np.ndarray:
    """Return the length in days of the step at each of `times`."""
    lengths = days_in_step(step_numbers(times, step), step, times.dtype.kind == "M")
    return np.broadcast_to(lengths, times.shape)


def from_months(monthly: np.ndarray, timeline: Timeline, present: np.ndarray | None = None) -> np.ndarray:
    """Lay monthly sample paths onto the periods of a timeline.

    For daily data, every quantile runs in a straight line from the middle of one month to the middle of the next.
    Each path keeps its rank throughout a month.

    Args:
        monthly: Rates, [well, month, target, path], for at least `timeline.months` months.
        timeline: The periods wanted.
        present: [well, target], the rate at the origin, from which the daily median starts. Without it, the first half
            month is level.

    Returns:
        Rates, [well, period, target, path].
    """
    monthly = monthly[:, : timeline.months]
    if timeline.step is not Step.DAY:
        wells, months, *rest = monthly.shape
        return monthly if months == len(timeline) else monthly.reshape(wells, len(timeline), -1, *rest).mean(axis=2)

    month_edges = _month_edges(timeline.months)
    month_middles = np.append(-1, (month_edges[:-1] + month_edges[1:] - 1) / 2)
    period_middles = (timeline.edges[:-1] + timeline.edges[1:] - 1) / 2
    # Where each period lies between the middles of its month's neighbours: from -1 to 1, and 0 at its own middle.
    month_of = month_edges.searchsorted(timeline.edges[:-1], side="right") - 1
    offsets = np.interp(period_middles, month_middles, np.arange(len(month_middles))) - 1 - month_of

    paths = monthly[:, month_of]
    for month in np.unique(month_of[offsets != 0]):
        periods = slice(*month_of.searchsorted([month, month + 1]))
        weights = np.maximum(np.outer(offsets[periods], [-1, 1]), 0).astype(np.float32)  # [period, neighbour]
        changes = _changes_to_neighbours(monthly, month, present)
        paths[:, periods] += (weights @ changes.reshape(len(paths), 2, -1)).reshape(paths[:, periods].shape)
    return paths


def _changes_to_neighbours(monthly: np.ndarray, month: int, present: np.ndarray | None) -> np.ndarray:
    """[well, 2, target, path]: from each path in `month` to the path of the same rank in the month before and after."""
    own = monthly[:, month]
    ranks = own.argsort(axis=-1, kind="stable").argsort(axis=-1)
    neighbours = monthly[:, [max(month - 1, 0), min(month + 1, monthly.shape[1] - 1)]]
    same_rank = np.take_along_axis(np.sort(neighbours, axis=-1), ranks[:, None], axis=-1)
    if month == 0 and present is not None:
        median, start = quantiles_of(own).p50[..., None], present[..., None]
        same_rank[:, 0] = np.where(start < median, own * ratio(start, median), own + start - median)
    return same_rank - own[:, None]


def _month_edges(months: int) -> np.ndarray:
    """The first day of each month after the origin, counted from 0, and the day after the last."""
    return np.ceil(np.arange(months + 1) * DAYS_A_MONTH).astype(int)
