"""A fitted model with all that wraps it, and what it was fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pydantic

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.data.outline import Outline
from cbm.production.data.training_wells import SeenWell, last_seen, load_fingerprints, save_fingerprints
from cbm.production.forecaster import Forecaster
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.ranges import Ranges
from cbm.production.forecasting.recalibration import Recalibration
from cbm.production.forecasting.stack import Stack
from cbm.production.forecasting.status import StatusRules
from cbm.production.forecasting.tail import Tail
from cbm.production.scenarios.drilling.neighbours import Neighbours
from cbm.production.scenarios.plans.response import Plans, Response

if TYPE_CHECKING:
    from cbm.life import LifeModel


_STACK_FACTS = [each.name for each in fields(Stack) if each.name not in ("model", "life")]


class Latest(NamedTuple):
    """The life model adapted to the test part too. It makes no forecast from before `time`, so none that is scored."""

    life: "LifeModel"
    time: str
    """The last date or step number of the data."""


class _Saved(pydantic.BaseModel):
    """fitted.json"""

    life_alone: bool
    own_life: bool
    """False for a run of format 1, whose ranges of volumes come from the shipped life model."""
    horizon: int
    endless: bool
    min_history: int
    targets: tuple[str, ...]
    trained_horizon: int | None = None
    status: StatusRules
    tail: Tail
    plans: Plans
    response: Response
    neighbours: Neighbours
    outline: Outline
    seen: list[SeenWell]
    latest: str | None = None


@dataclass(frozen=True)
class Fitted:
    stack: Stack
    ranges: Ranges | None
    """None where the life model forecasts alone."""
    outline: Outline
    seen: list[SeenWell]
    """Here, or in the run that was fine-tuned."""
    latest: Latest | None = None

    @property
    def model(self) -> Forecaster | None:
        return self.stack.model

    @property
    def horizon(self) -> int:
        """The trained one, which is the default of a backtest and of a prediction."""
        return self.stack.trained_horizon or self.stack.horizon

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
        if self.model:
            self.model.require(field)
        kept = [column for column, target in enumerate(self.targets) if target in field.channels]
        stack = replace(self.stack, targets=tuple(self.targets[column] for column in kept))
        gone = ", ".join(name for name in self.outline.channels if name not in field.channels)
        note = f"The model was trained with {gone}, which these data lack: it treats that as not measured."
        narrowed = replace(self, stack=stack, ranges=self.ranges and self.ranges.of_targets(kept))
        return narrowed, [note] if gone else []

    def remarks(self, field: Field) -> list[str]:
        return self.model.remarks(field) if self.model else []

    def first_unseen(self, field: Field) -> np.ndarray:
        """[well]: the first origin from which a forecast of it is held-out."""
        seen = last_seen(self.seen, field)
        return np.where(seen.isna(), 0, field.times.searchsorted(seen.fillna(field.times[0])))

    def forecaster(self, field: Field, drainage_area: float | None = None) -> "Forecasting":
        """For any origins of one field."""
        first_unseen = cache(lambda: self.first_unseen(field))
        recalibration = Recalibration(self.stack, self.ranges, first_unseen) if self.ranges else None
        return Forecasting(self.stack, recalibration, drainage_area, self.latest)

    def save(self, folder: Path) -> None:
        stack = self.stack
        stack.life.save(folder / "life")
        if self.model and self.ranges:
            (folder / "forecaster").mkdir()
            self.model.save(folder / "forecaster")
            self.ranges.save(folder)
        facts = {name: getattr(stack, name) for name in _STACK_FACTS}
        seen = save_fingerprints(self.seen, folder)
        saved = _Saved(**facts, life_alone=self.model is None, own_life=True, outline=self.outline, seen=seen)
        if self.latest:
            self.latest.life.save(folder / "life_latest")
            saved.latest = self.latest.time
        (folder / "fitted.json").write_text(saved.model_dump_json(), "utf-8")

    @classmethod
    def load(cls, model: Forecaster, folder: Path) -> Self:
        from cbm.life import LifeModel

        saved = _Saved.model_validate_json((folder / "fitted.json").read_bytes())
        saved.seen = load_fingerprints(saved.seen, folder)
        life = LifeModel.load(folder / "life") if saved.own_life else LifeModel.pretrained()
        facts = {name: getattr(saved, name) for name in _STACK_FACTS}
        latest = None if saved.latest is None else Latest(LifeModel.load(folder / "life_latest"), saved.latest)
        if saved.life_alone:
            return cls(Stack(None, life, **facts), None, saved.outline, saved.seen, latest)
        model.load(folder / "forecaster")
        return cls(Stack(model, life, **facts), Ranges.load(folder), saved.outline, saved.seen, latest)


@dataclass(frozen=True)
class Forecasting:
    """The one way to a forecast, for `cbm predict` and for backtests."""

    stack: Stack
    recalibration: Recalibration | None
    drainage_area: float | None
    latest: Latest | None = None

    def __call__(self, history: Field, wells: Sequence[str], horizon: int) -> Forecast:
        ranges = self.recalibration.at(history) if self.recalibration else None
        if ranges and self.stack.targets == ("gas",):  # as for reserves, though the model forecasts water too
            ranges = ranges.of_targets([0])
        return Forecast(self.stack_at(history), ranges, history, wells, horizon, self.drainage_area)

    def stack_at(self, history: Field) -> Stack:
        if self.latest and self.latest.time in history.times.astype(str):
            return replace(self.stack, life=self.latest.life)
        return self.stack
