"""The facts of a step of time."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

import numpy as np

from cbm.life.histories import DAYS_A_MONTH, DAYS_A_YEAR

T = TypeVar("T")


class Step(StrEnum):
    DAY = "day"
    MONTH = "month"

    def pick(self, day: T, month: T) -> T:
        return day if self is Step.DAY else month

    @property
    def days(self) -> float:
        """Its mean length."""
        return self.pick(1.0, DAYS_A_MONTH)

    @property
    def per_year(self) -> float:
        return self.pick(DAYS_A_YEAR, 12.0)

    @property
    def per_month(self) -> int:
        """Whole steps, for where a month is a rule of thumb."""
        return self.pick(30, 1)

    @property
    def recent(self) -> int:
        """How many of a well's last records show its present rate."""
        return self.pick(7, 3)

    @property
    def adjective(self) -> str:
        return self.pick("daily", "monthly")

    @property
    def frequency(self) -> str:
        """For pandas."""
        return self.pick("D", "MS")

    @property
    def date_type(self) -> str:
        """For NumPy."""
        return self.pick("M8[D]", "M8[M]")

    @property
    def date_format(self) -> str:
        return self.pick("%Y-%m-%d", "%Y-%m")


@dataclass(frozen=True)
class ByStep(Generic[T]):
    """A setting that has one value for daily data, and another for monthly."""

    day: T
    month: T

    def __getitem__(self, step: Step) -> T:
        return step.pick(self.day, self.month)


def step_numbers(times: np.ndarray, step: str) -> np.ndarray:
    """Return each time as a whole number of steps: since 1970 for dates, and as it is for step numbers."""
    if times.dtype.kind == "M":
        times = times.astype(Step(step).date_type)
    return times.astype(np.int64)


def days_in_step(number: np.ndarray, step: str, dated: bool) -> np.ndarray | float:
    """Return the length in days of the steps with these `step_numbers`. Undated months have the mean length."""
    if step == "day":
        return 1.0
    if not dated:
        return DAYS_A_MONTH
    month = number.astype("M8[M]")
    return ((month + 1).astype("M8[D]") - month.astype("M8[D]")).astype(float)
