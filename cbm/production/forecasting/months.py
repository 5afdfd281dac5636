"""The months after an origin, in which sample paths are drawn, and the steps that make them up."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from cbm.production.data.step import DAYS_A_MONTH, Step

MOST_MONTHS = 600


@dataclass(frozen=True)
class Months:
    """Arrays are [well, lead or month, ...]."""

    edges: np.ndarray
    """The first lead of each month, counted from 0, and then the number of leads."""

    @classmethod
    def covering(cls, step: Step, horizon: int) -> Self:
        """Daily curves run between the middles of months, so they take one month more: then no horizon bends them."""
        steps_a_month = DAYS_A_MONTH / step.days
        count = min(math.ceil(horizon / steps_a_month) + step.pick(day=1, month=0), MOST_MONTHS)
        return cls(np.ceil(np.arange(count + 1) * steps_a_month).astype(int))

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def leads(self) -> int:
        return int(self.edges[-1])

    @property
    def are_steps(self) -> bool:
        return self.leads == len(self)

    def mean(self, by_lead: np.ndarray) -> np.ndarray:
        lengths = np.diff(self.edges).astype(np.float32)
        return np.add.reduceat(by_lead, self.edges[:-1], axis=1) / lengths[:, None]

    def repeat(self, by_month: np.ndarray) -> np.ndarray:
        return by_month.repeat(np.diff(self.edges), axis=1)

    def smooth(self, by_month: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
        """Straight lines between the middles of the months, from `start` at the origin or else level at first."""
        if self.are_steps:
            return by_month
        places = np.append(-1, (self.edges[:-1] + self.edges[1:] - 1) / 2)
        values = np.hstack([by_month[:, :1] if start is None else start[:, None], by_month])
        position = np.interp(np.arange(self.leads), places, np.arange(len(places)))
        before = np.minimum(position.astype(int), len(places) - 2)
        share = (position - before).astype(np.float32)[:, None]
        return values[:, before] * (1 - share) + values[:, before + 1] * share
