"""The pre-trained model of a well's whole life, by itself. docs/life.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cbm.life import LifeModel
from cbm.production.data.field import Field
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.production.forecasting.calibration import Calibration
from cbm.production.forecasting.long_term import LongTerm
from cbm.production.forecasting.near_term import NearTerm
from cbm.production.forecasting.pipeline import Pipeline
from cbm.production.forecasting.settings import LongTermSettings, PipelineSettings
from cbm.production.forecasting.timeline import Timeline


@dataclass
class Life(Forecaster):
    """As the run's model, it leaves every lead to the pipeline's long term. In an ensemble it gives its median."""

    tail: LongTermSettings = LongTermSettings()

    endless = True
    is_life = True

    def fit(self, train: Field, validation: Holdout) -> None:
        self.method, self.targets = self.tail.life_method().fit(train), train.targets

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        near_term = NearTerm(None, 0, self.targets, 1, PipelineSettings(tail=self.tail))
        pipeline = Pipeline(near_term, Calibration(), LongTerm(self.method))
        forecasts = pipeline.forecast(pipeline.origin(history, wells, horizon), Timeline.after(history, horizon))
        return np.concatenate([forecast.quantiles().p50 for forecast in forecasts])

    def save(self, folder: Path) -> None:
        self.method.model.save(folder)
        (folder / "targets.txt").write_text(" ".join(self.targets))

    def load(self, folder: Path) -> None:
        self.method = replace(self.tail.life_method(), adapted=LifeModel.load(folder))
        self.targets = tuple((folder / "targets.txt").read_text().split())
