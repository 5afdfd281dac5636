"""The production task: Field -> split -> fit -> backtest -> one long table -> metrics."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from cbm.errors import Unsuitable, UserError
from cbm.learning.metrics import prefixed
from cbm.learning.splits import Split
from cbm.production import checking, reading
from cbm.production.data.field import Field
from cbm.production.data.partition import Partition
from cbm.production.data.sampling import Sample
from cbm.production.data.splits import divide
from cbm.production.data.step import ByStep
from cbm.production.evaluation import assessment
from cbm.production.evaluation.origins import Backtesting, Schedule
from cbm.production.fitted import Fitted
from cbm.production.fitting import Fitting
from cbm.production.forecaster import Forecaster
from cbm.production.forecasting.ranges import Calibration
from cbm.production.forecasting.status import StatusRules
from cbm.production.forecasting.tail import Tail
from cbm.production.imputation import cross_validate
from cbm.production.quality import Quality
from cbm.production.scenarios.drilling.neighbours import Neighbours
from cbm.production.scenarios.plans.response import Plans
from cbm.settings import Count
from cbm.task import Result, Scores, Task, Training


@dataclass(frozen=True)
class Production(Task):
    """conf/task/production.yaml explains each setting."""

    name = "production"
    contract = Forecaster
    fixed = ("status", "tail", "ranges", "plans", "neighbours")

    horizon: Count | None = None
    units: Literal["metric", "field"] = "metric"
    backtest: Backtesting = Backtesting()
    sample: Sample = Sample()
    status: StatusRules = StatusRules()
    tail: Tail = Tail()
    ranges: Calibration = Calibration()
    plans: Plans = Plans()
    neighbours: Neighbours = Neighbours()
    quality: Quality = Quality()

    def check(self, data: Field) -> Result:
        return checking.check(data, self.units, self.quality)

    def fit(self, data: Field, model: Forecaster, split: Split) -> Training:
        # A horizon that the user names is the model's own throughout.
        tail = replace(self.tail, hands_over=ByStep(None, None)) if self.horizon else self.tail
        schedule, partition = self._divide(data, model, split)
        fitting = Fitting(self.status, tail, self.ranges, self.plans, self.neighbours, self.units, schedule, partition)
        return fitting.fit(model)

    def validate(self, data: Field, model: Forecaster, split: Split) -> dict[str, float]:
        """A trial is of the model alone, and its validation forecasts need no adapted life model."""
        tail, plans = replace(self.tail, takes_over=False, adapt=False), replace(self.plans, adapt=False)
        alone = replace(self, tail=tail, plans=plans)
        return Task.validate(alone, data, model, split)

    def _divide(self, data: Field, model: Forecaster, split: Split) -> tuple[Schedule, Partition]:
        model.require(data)
        schedule = self.backtest.schedule(data, self.horizon or model.horizon)
        if model.horizon and schedule.horizon > model.horizon:
            raise UserError(f"horizon={self.horizon} is past the {model.horizon} that was trained for. Lower it.")
        return schedule, schedule.validated(self.sample.divide(data, split, schedule.min_history), split)

    def validate_imputer(self, data: Field, model: Any, split: Split) -> dict[str, float]:
        """The model's imputer alone, on hidden blocks of the training part."""
        if not hasattr(model, "imputer"):
            raise UserError("This model has no imputer to tune. Use model=gcn_bigru.")
        partition = divide(split, data, min_history=1)
        return prefixed("val_", cross_validate(model.imputer, partition.records(partition.train)))

    def score(self, data: Field, fitted: Fitted, split: Split) -> Scores:
        fitted, notes = fitted.on(data)
        schedule = self.backtest.schedule(data, self.horizon or fitted.horizon)
        partition = self.sample.divide(data, split, schedule.min_history)
        if not partition.test.used.any():
            raise UserError("split=all has no test part to score. Add split=time or split=wells.")
        scores = assessment.assess(fitted, schedule.test(partition), partition, self.units, "test", schedule.realised)
        scores.notes += notes
        return scores

    def predict(self, data: Field, fitted: Fitted, folder: Path, **request: Any) -> Result:
        from cbm.production.outputs.prediction import predict
        from cbm.production.outputs.request import Request

        return predict(data, fitted, self.units, Request(**request))

    def answer(self, fitted: Fitted, frame: pd.DataFrame, kept: Field | None) -> pd.DataFrame:
        from cbm.production.outputs.prediction import answer

        like = fitted.outline.blank(None if kept is None else kept.wells)
        return answer(reading.field_from_frame(frame, like), fitted)

    def load(self, model: Forecaster, folder: Path) -> Fitted:
        return Fitted.load(model, folder)

    def load_data(self, folder: Path) -> Field:
        return Field.load(folder)

    def resume(self, data: Field, fitted: Fitted, trainer: Any) -> Forecaster:
        if (source := fitted.on(data)[0].model) is None:
            raise Unsuitable("That run has the life model alone, which adapts to any field by itself. Leave out init.")
        model = source.resumed(trainer)
        model.inherited = fitted.seen
        return model
