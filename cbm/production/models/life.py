"""The pre-trained model of a well's whole life, by itself. docs/life.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cbm.life import LifeModel
from cbm.production.data.field import Field
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.stack import Stack
from cbm.production.forecasting.status import StatusRules
from cbm.production.forecasting.tail import Tail


@dataclass
class Life(Forecaster):
    """In an ensemble it is a member like any other. Alone, the task forecasts with its paths and no other model."""

    tail: Tail = Tail()

    endless = True
    is_life = True

    def fit(self, train: Field, validation: Holdout) -> None:
        self.life, self.targets = self.tail.fit(train), train.targets

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        stack = Stack(None, self.life, StatusRules(), self.tail, 1, False, 1, self.targets)
        return Forecast(stack, None, history, wells, horizon).cases.p50

    def save(self, folder: Path) -> None:
        self.life.save(folder)
        (folder / "targets.txt").write_text(" ".join(self.targets))

    def load(self, folder: Path) -> None:
        self.life, self.targets = LifeModel.load(folder), tuple((folder / "targets.txt").read_text().split())
