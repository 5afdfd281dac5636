"""A fitted model with all that wraps it, and what it was fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pydantic

from cbm.errors import UserError
from cbm.production.backtest import Backtest, backtest
from cbm.production.field import Field
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.production.outline import Outline
from cbm.production.seen import SeenWell
from cbm.production.stack.decline import DeclineTail
from cbm.production.stack.forecast import Forecast, Stack
from cbm.production.stack.ranges import Ranges
from cbm.production.stack.status import StatusRules


class _Saved(pydantic.BaseModel):
    """fitted.json"""

    horizon: int
    endless: bool
    targets: tuple[str, ...]
    status: StatusRules
    tail: DeclineTail
    outline: Outline
    seen: list[SeenWell]


@dataclass(frozen=True)
class Fitted:
    stack: Stack
    ranges: Ranges
    outline: Outline
    seen: list[SeenWell]
    """Here, or in the run that was fine-tuned."""

    @property
    def model(self) -> Forecaster:
        return self.stack.model

    @property
    def horizon(self) -> int:
        return self.stack.horizon

    @property
    def targets(self) -> tuple[str, ...]:
        return self.stack.targets

    def on(self, field: Field) -> tuple[Self, list[str]]:
        """Narrowed to the targets that `field` has, with notes on what it lacks. Refuses a field it cannot use."""
        if field.step != self.outline.step:
            raise UserError(
                f"The model was trained on {self.outline.step.adjective} data, and {field.name} is "
                f"{field.step.adjective}. Train a model on {field.step.adjective} data."
            )
        self.model.require(field)
        kept = [column for column, target in enumerate(self.targets) if target in field.channels]
        stack = replace(self.stack, targets=tuple(self.targets[column] for column in kept))
        gone = ", ".join(name for name in self.outline.channels if name not in field.channels)
        notes = [f"The model was trained with {gone}, which these data lack: it treats that as not measured."]
        return replace(self, stack=stack, ranges=self.ranges.of_targets(kept)), notes if gone else []

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> Forecast:
        """What `cbm predict` delivers, and what a backtest scores."""
        return Forecast(self.stack, self.ranges, history, wells, horizon, plan)

    def backtest(self, holdout: Holdout, label: str = "backtest") -> Backtest:
        def forecasting(history: Field, wells: list[str]) -> dict[str, np.ndarray]:
            forecast = self.forecast(history, wells, holdout.horizon)
            p90, p10 = forecast.bounds
            return {"forecast": forecast.rates.values, "p90": p90, "p10": p10, "width": forecast.width}

        return backtest(forecasting, holdout, self.targets, label)

    def save(self, folder: Path) -> None:
        (folder / "forecaster").mkdir()
        self.model.save(folder / "forecaster")
        self.ranges.save(folder)
        stack = self.stack
        saved = _Saved(
            horizon=stack.horizon,
            endless=stack.endless,
            targets=stack.targets,
            status=stack.status,
            tail=stack.tail,
            outline=self.outline,
            seen=self.seen,
        )
        (folder / "fitted.json").write_text(saved.model_dump_json(), "utf-8")

    @classmethod
    def load(cls, model: Forecaster, folder: Path) -> Self:
        model.load(folder / "forecaster")
        saved = _Saved.model_validate_json((folder / "fitted.json").read_bytes())
        stack = Stack(model, saved.status, saved.tail, saved.horizon, saved.endless, saved.targets)
        return cls(stack, Ranges.load(folder), saved.outline, saved.seen)
