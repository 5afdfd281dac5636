"""A production result, with the units and the kind of time that it is to be shown in."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from cbm.production.data.step import Step, step_numbers
from cbm.production.data.units import unit
from cbm.production.evaluation.assessment import Backtested
from cbm.production.outputs.results import Outlook
from cbm.report.page import Json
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

    def steps(self, times: pd.Series | pd.Index) -> np.ndarray:
        """Whole numbers: for dates, days or months from 1970."""
        return step_numbers(times.to_numpy(), self.step)

    @property
    def clock(self) -> Json:
        """What the page needs to turn those numbers into times."""
        return {"step": self.step, "days": self.step.days, "dated": self.dated, "label": self.time_label}

    def end_to_end(self: "View[Backtested]", rows: pd.DataFrame) -> list[pd.DataFrame]:
        """Of one series' backtest rows, the forecasts that do not overlap, counting back from the last."""
        kept = end_to_end(np.zeros(len(rows), int), self.steps(rows.origin), self.result.horizon)
        return [forecast for _, forecast in rows[kept].groupby("origin")]


def end_to_end(wells: np.ndarray, origins: np.ndarray, horizon: int) -> np.ndarray:
    """[row]: whether its origin is kept, so that none of a well's forecasts overlap. `wells` are positions."""
    origin, distinct = pd.factorize(origins, sort=True)
    kept = np.zeros((len(distinct), wells.max(initial=0) + 1), bool)
    kept[origin, wells] = True
    following = np.full(kept.shape[1], np.inf)
    for at in reversed(range(len(distinct))):
        kept[at] &= distinct[at] + horizon <= following
        following[kept[at]] = distinct[at]
    return kept[origin, wells]
