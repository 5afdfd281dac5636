"""A production result, with the units and the kind of time that it is to be shown in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from cbm.production.evaluation import Backtested
from cbm.production.outlook.results import Outlook
from cbm.production.reading.steps import step_numbers
from cbm.production.step import Step
from cbm.production.units import unit
from cbm.report.style import MODEL, WATER

COLOURS = {"gas": MODEL, "water": WATER}
R = TypeVar("R", Backtested, Outlook)


@dataclass(frozen=True)
class View(Generic[R]):
    result: R

    @property
    def units(self) -> str:
        return self.result.units

    @property
    def targets(self) -> tuple[str, ...]:
        return self.result.targets

    @property
    def step(self) -> Step:
        return self.result.field.step

    @property
    def calendar(self) -> bool:
        return self.result.field.calendar

    @property
    def dated(self) -> bool:
        return self.result.field.dated

    @cached_property
    def history(self) -> pd.DataFrame:
        """`well, time` and the targets, in m³/d."""
        return self.result.field.to_frame()[["well", "time", *self.targets]]

    @property
    def time_label(self) -> str:
        if self.dated:
            return ""
        return self.step if self.calendar else f"age, {self.step}s"

    def unit(self, target: str) -> str:
        return unit(self.units, target)[0]

    def size(self, target: str) -> float:
        return unit(self.units, target)[1]

    def rate_label(self, target: str) -> str:
        return f"{target}, {self.unit(target)}/d"

    def label(self, time: Any) -> str:
        return time.strftime(self.step.date_format) if self.dated else f"{self.step} {time}"

    def steps(self, times: pd.Series) -> np.ndarray:
        """Whole numbers: for dates, days or months from 1970."""
        return step_numbers(times.to_numpy(), self.step)

    def end_to_end(self: "View[Backtested]", rows: pd.DataFrame) -> list[pd.DataFrame]:
        """Of one series' backtest rows, the forecasts that do not overlap, counting back from the last."""
        return [rows.iloc[each] for each in end_to_end(self.steps(rows.origin), self.result.horizon)]


def end_to_end(origins: np.ndarray, horizon: int) -> list[np.ndarray]:
    """The positions of the rows of each origin that is kept, earliest first."""
    kept: list[int] = []
    for origin in np.unique(origins)[::-1]:
        if not kept or origin + horizon <= kept[-1]:
            kept.append(origin)
    return [np.flatnonzero(origins == origin) for origin in reversed(kept)]
