"""The production task: Field -> split -> fit -> backtest -> one long table -> metrics."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.learning.metrics import prefixed
from cbm.learning.splits import Split
from cbm.production import evaluation, reading
from cbm.production.backtest import Backtest, backtest
from cbm.production.field import Field
from cbm.production.fitted import Fitted
from cbm.production.forecaster import Forecaster, Holdout
from cbm.production.imputation import cross_validate
from cbm.production.origins import Backtesting
from cbm.production.outline import Outline
from cbm.production.sampling import Sample
from cbm.production.seen import seen_wells
from cbm.production.splits import divide
from cbm.production.stack.decline import DeclineTail
from cbm.production.stack.forecast import Stack
from cbm.production.stack.ranges import Calibration, Ranges
from cbm.production.stack.status import StatusRules
from cbm.production.stack.steadiness import steadiness_of
from cbm.settings import Count
from cbm.task import Result, Scores, Task, Training


@dataclass(frozen=True)
class Production(Task):
    """conf/task/production.yaml explains each setting."""

    name = "production"
    contract = Forecaster
    fixed = ("status", "tail", "ranges")

    horizon: Count | None = None
    units: Literal["metric", "field"] = "metric"
    backtest: Backtesting = Backtesting()
    sample: Sample = Sample()
    status: StatusRules = StatusRules()
    tail: DeclineTail = DeclineTail()
    ranges: Calibration = Calibration()

    def check(self, data: Field) -> Result:
        return reading.check(data)

    def fit(self, data: Field, model: Forecaster, split: Split) -> Training:
        model.require(data)
        schedule = self.backtest.schedule(data, self.horizon or model.horizon)
        if model.horizon and schedule.horizon > model.horizon:
            raise UserError(f"horizon={self.horizon} is past the {model.horizon} that was trained for. Lower it.")
        partition = schedule.validated(self.sample.divide(data, split, schedule.min_history), split)
        test = schedule.test(partition) if partition.test.used.any() else None
        train, validation = schedule.training(partition)
        model.fit(train, validation)

        targets = tuple(target for target in model.targets if target in data.channels)
        stack = Stack(model, self.status, self.tail, schedule.horizon, model.endless, targets)
        ranges, validated = self._calibrate(stack, validation)
        seen = [*model.inherited, *seen_wells(validation.field, partition.known.end[partition.known.used])]
        fitted = Fitted(stack, ranges, Outline.of(partition.field), seen)

        def annotate(scores: Scores) -> None:
            scores.metrics["training_wells"] = int(partition.known.used.sum())
            if (calibrated := int(ranges.leads[-1])) < fitted.horizon:
                scores.notes.append(f"The validation data reach lead {calibrated}: ranges past it are not calibrated.")

        def tested() -> Scores:
            assert test is not None
            return evaluation.assess(fitted, fitted.backtest(test), partition, self.units, "test")

        return Training(
            fitted,
            evaluation.metrics_of(fitted, validated),
            lambda: evaluation.assess(fitted, validated, partition, self.units, "validation"),
            tested if test else None,
            annotate,
        )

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
        scores = evaluation.assess(fitted, fitted.backtest(schedule.test(partition)), partition, self.units, "test")
        scores.notes += notes
        return scores

    def predict(self, data: Field, fitted: Fitted, folder: Path, **request: Any) -> Result:
        from cbm.production.outlook.prediction import predict

        return predict(data, fitted, self.units, **request)

    def answer(self, fitted: Fitted, frame: pd.DataFrame, kept: Field | None) -> pd.DataFrame:
        from cbm.production.outlook.prediction import answer

        return answer(
            reading.field_from_frame(frame, fitted.outline.blank(None if kept is None else kept.wells)), fitted
        )

    def load(self, model: Forecaster, folder: Path) -> Fitted:
        return Fitted.load(model, folder)

    def load_data(self, folder: Path) -> Field:
        return Field.load(folder)

    def resume(self, data: Field, fitted: Fitted, trainer: Any) -> Forecaster:
        model = fitted.on(data)[0].model.resumed(trainer)
        model.inherited = fitted.seen
        return model

    def _calibrate(self, stack: Stack, validation: Holdout) -> tuple[Ranges, Backtest]:
        """The ranges, and the validation forecasts with them."""
        spans = self.ranges.spans[validation.field.step]

        def forecasting(history: Field, wells: list[str]) -> dict[str, np.ndarray]:
            rates = stack.rates(history, wells, validation.horizon)
            return {"forecast": rates.values, "steadiness": steadiness_of(history, wells, stack.targets, spans)}

        run = backtest(forecasting, validation, stack.targets, "validation")
        ranges = self.ranges.calibrate(run)
        below, above = ranges.widths(run.forecast, run.made["steadiness"])
        bounds = {"p90": np.maximum(run.forecast - below, 0), "p10": run.forecast + above, "width": below + above}
        return ranges, replace(run, made=run.made | bounds)
