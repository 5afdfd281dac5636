"""Fitting a model, the life model beside it, and the ranges."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cbm.errors import TooShort
from cbm.production.data.field import Field
from cbm.production.data.outline import Outline
from cbm.production.data.partition import Partition
from cbm.production.data.training_wells import SeenWell, seen_wells
from cbm.production.evaluation import assessment
from cbm.production.evaluation.backtest import Backtest, backtest
from cbm.production.evaluation.origins import Schedule
from cbm.production.fitted import Fitted, Latest
from cbm.production.forecaster import Forecaster, Holdout
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.ranges import Calibration, Ranges
from cbm.production.forecasting.stack import Stack
from cbm.production.forecasting.status import StatusRules
from cbm.production.forecasting.steadiness import steadiness_of
from cbm.production.forecasting.tail import Tail
from cbm.production.scenarios.drilling.neighbours import Neighbours
from cbm.production.scenarios.plans.learning import learn
from cbm.production.scenarios.plans.response import Plans
from cbm.task import Scores, Training


@dataclass(frozen=True)
class Fitting:
    status: StatusRules
    tail: Tail
    calibration: Calibration
    plans: Plans
    neighbours: Neighbours
    units: str
    schedule: Schedule
    partition: Partition

    def fit(self, model: Any) -> Training:
        try:
            test = self._test()
            train, validation = self.schedule.training(self.partition)
            model.fit(train, validation)
        except TooShort:
            if not (self.tail.takes_over or model.is_life):
                raise
            return self._life_alone(model)
        if model.is_life:
            stack = self._stack_of_life(model.tail, model.life)
        else:
            stack = self._stack(model, self.tail, self.tail.fit(None))
        ranges, validated = self._calibrate(stack, validation)
        if model.near_term and (own := self.tail.hands_over[train.step]) and own < stack.horizon:
            stack = replace(stack, horizon=own, trained_horizon=stack.horizon)
        if self.plans.adapt:
            stack = replace(stack, response=learn(validated))
        honest = self._fitted(stack, ranges, list(model.inherited))
        # Validation is forecast by a life model that has not seen it. What is kept has learned from that too.
        adapted = replace(stack, life=stack.tail.fit(validation.field))
        fitted = self._up_to_date(replace(honest, stack=adapted))

        def annotate(scores: Scores) -> None:
            known, field = self.partition.known, self.partition.field
            scores.metrics["training_wells"] = learned = int((known.used & (field.start <= known.end)).sum())
            if learned < known.used.sum() / 2:
                scores.notes.append(
                    f"Only {learned} of {known.used.sum()} wells were on line by {field.label(known.end.min())}, where "
                    "training and validation end. For a model of the newer wells, set a later split.cutoff."
                )
            if ranges and (calibrated := int(ranges.leads[-1])) < stack.horizon:
                scores.notes.append(
                    f"The validation data reach lead {calibrated}: ranges past it are the life model's."
                )

        return Training(
            fitted,
            assessment.metrics_of(validated),
            lambda: self._assess(honest, validation, "validation"),
            None if test is None else lambda: self._assess(fitted, test, "test"),
            annotate,
        )

    def _test(self) -> Holdout | None:
        return self.schedule.test(self.partition) if self.partition.test.used.any() else None

    def _life_alone(self, model: Any) -> Training:
        """For a field that is too young to learn from. It is still tested, if any of it can be."""
        field = self.partition.field
        tail = model.tail if model.is_life else self.tail
        life = tail.fit(self.partition.records(self.partition.known))
        fitted = self._up_to_date(self._fitted(self._stack_of_life(tail, life), None, []))
        length = f"{field.name} has {len(field)} {field.step}s of records, too few"
        try:
            test = self._test()
        except TooShort:
            test = None

        def annotate(scores: Scores) -> None:
            if not model.is_life:
                scores.verdict = (
                    f"{length} to train {type(model).__name__} for horizon={self.schedule.horizon}, so the "
                    f"pre-trained life model forecasts in its place. {scores.verdict}"
                )

        def tested() -> Scores:
            if test is None:
                return Scores(verdict="No part of the history could be held out, so the forecast has no score here.")
            return self._assess(fitted, test, "test")

        return Training(fitted, {}, tested, tested, annotate)

    def _up_to_date(self, fitted: Fitted) -> Fitted:
        """The newest records say most about the years to come, and the test part holds them."""
        field, tail = self.partition.field, fitted.stack.tail
        if not (tail.adapt and self.partition.test.used.any()):
            return fitted
        return replace(fitted, latest=Latest(tail.fit(field), field.times.astype(str)[-1]))

    def _assess(self, fitted: Fitted, holdout: Holdout, part: str) -> Scores:
        return assessment.assess(fitted, holdout, self.partition, self.units, part, self.schedule.realised)

    def _stack_of_life(self, tail: Tail, life: Any) -> Stack:
        return self._stack(None, replace(tail, follows="life"), life)

    def _stack(self, model: Forecaster | None, tail: Tail, life: Any) -> Stack:
        field, schedule = self.partition.field, self.schedule
        targets = tuple(name for name in (model.targets if model else field.targets) if name in field.channels)
        # A longer backtest.min_history chooses what is scored, and does not make a well too young for the model.
        min_history = min(schedule.min_history, field.step.pick(day=30, month=3))
        endless = bool(model and model.endless)
        facts = (schedule.horizon, endless, min_history, targets)
        return Stack(model, life, self.status, tail, *facts, plans=self.plans, neighbours=self.neighbours)

    def _fitted(self, stack: Stack, ranges: Ranges | None, inherited: list[SeenWell]) -> Fitted:
        known = self.partition.known
        seen = seen_wells(self.partition.records(known), known.end[known.used])
        return Fitted(stack, ranges, Outline.of(self.partition.field), inherited + seen)

    def _calibrate(self, stack: Stack, validation: Holdout) -> tuple[Ranges | None, Backtest]:
        """The ranges, and the validation forecasts with them."""
        spans, horizon = self.calibration.spans[validation.field.step], validation.horizon

        def forecasting(history: Field, wells: list[str]) -> dict[str, np.ndarray]:
            forecast = Forecast(stack, None, history, wells, horizon)
            left = forecast.left_to_life
            cases = np.repeat(forecast.near.values[None, :, :horizon], 3, axis=0)
            for part in forecast.parts(np.flatnonzero(left.any(axis=1))):
                cases[:, part.paths.rows] = part.cases
            made = dict(zip(("p90", "forecast", "p10"), cases, strict=True))
            return made | {"steadiness": steadiness_of(history, wells, stack.targets, spans), "by_model": ~left[:, 0]}

        run = backtest(forecasting, validation.thinned(self.calibration.origins), stack.targets, "validation")
        if stack.model is None:
            return None, run
        ranges = self.calibration.calibrate(run)
        p90, p10 = ranges.bounds(run.forecast, run.made["steadiness"])
        by_model = run.made["by_model"][..., None, None] == 1
        bounds = {"p90": np.where(by_model, p90, run.made["p90"]), "p10": np.where(by_model, p10, run.made["p10"])}
        return ranges, replace(run, made=run.made | bounds)
