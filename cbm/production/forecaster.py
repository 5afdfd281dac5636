"""The contract that every production model keeps."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from cbm.errors import Diverged, Unsuitable, UserError
from cbm.production.data.field import Field
from cbm.production.data.training_wells import SeenWell
from cbm.settings import Settings


@dataclass(frozen=True)
class Holdout:
    """Forecasts to be made and scored: from each origin, for the wells that take part there."""

    field: Field
    """Everything that these forecasts may see (up to their origins) or be scored on."""
    origins: np.ndarray
    """[origin]: steps counted from 0."""
    active: np.ndarray
    """[origin, well]: whether the well is forecast from that origin."""
    horizon: int

    def actual(self, targets: Sequence[str]) -> np.ndarray:
        """[origin, well, lead, target]: measured values, NaN where there are none or the well takes no part."""
        steps = self.origins[:, None] + np.arange(1, self.horizon + 1)
        recorded = np.minimum(steps, len(self.field) - 1)
        values = np.stack([self.field.channel(name)[recorded] for name in targets], axis=-1).transpose(0, 2, 1, 3)
        scored = self.active[:, :, None] & (steps < len(self.field))[:, None, :]
        return np.where(scored[..., None], values, np.nan)

    def thinned(self, most: int | None) -> "Holdout":
        """With at most so many of its origins, evenly spread."""
        if most is None or len(self.origins) <= most:
            return self
        kept = np.linspace(0, len(self.origins) - 1, most).round().astype(int)
        return replace(self, origins=self.origins[kept], active=self.active[kept])


@dataclass(frozen=True)
class Plan:
    """How the wells will be run. The arrays are [well, lead], in the order of the wells asked for."""

    bhp: np.ndarray
    """MPa, on the same basis as the field's `bhp`; NaN keeps the pressure in force."""
    shut_in: np.ndarray
    """True where the well is shut in for the whole step."""
    restarts: np.ndarray | None = None
    """[well]: stopped at the origin, and brought back by the plan at the end of its first shut-in."""
    downtime: np.ndarray | None = None
    """The share of each step that the well is shut in, which is 1 where `shut_in`. None: only whole steps."""

    def of(self, rows: np.ndarray, leads: int) -> "Plan":
        """For some of its wells. Past its end, its last row holds."""
        cells = rows[:, None], np.minimum(np.arange(leads), self.bhp.shape[1] - 1)
        restarts = None if self.restarts is None else self.restarts[rows]
        downtime = None
        if self.downtime is not None:  # a part of a step is not repeated past the end
            downtime = np.where(np.arange(leads) < self.bhp.shape[1], self.downtime[cells], self.shut_in[cells])
        return Plan(self.bhp[cells], self.shut_in[cells], restarts, downtime)


class Forecaster(Settings, ABC):
    """Built from its YAML file. It then either fits, or loads what a fit saved."""

    config_group = "model"

    needs: ClassVar[tuple[str, ...]] = ()
    """Channels without which it cannot work, besides gas."""
    takes_plan: ClassVar[bool] = False
    """Whether it works out a plan's effect itself. Any other model is given none, and has the response added."""
    endless: ClassVar[bool] = False
    """Whether it forecasts any horizon by itself. Any other model hands over to the long tail."""
    near_term: ClassVar[bool] = False
    """Whether it is at its best over a few months, so that by default the life model takes over from there."""
    is_life: ClassVar[bool] = False
    """Whether it is the life model, which needs no other beside it."""
    cheap: ClassVar[bool] = False
    """Whether a forecast costs so little that `describe` is asked at several origins, and not only at the last."""
    horizon: int | None = None
    """The longest lead that it can forecast, where what it has learned sets one."""
    targets: tuple[str, ...] = ("gas",)
    """What `forecast` returns, gas first. `fit` and `load` may set it."""
    inherited: Sequence[SeenWell] = ()
    """In a model that is being fine-tuned, what its source was fitted on."""

    @abstractmethod
    def fit(self, train: Field, validation: Holdout) -> None:
        """Learn from `train` for leads up to `validation.horizon`. `validation` may only stop, choose and blend."""

    @abstractmethod
    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        """[well, lead, target] from the last step of `history`: finite, and not negative.

        `horizon` is at most the one fitted, unless the model is `endless`.
        Wells may be new to the model, and may have as little as one record.
        """

    def follows(self, history: Field, wells: Sequence[str]) -> np.ndarray:
        """[well]: where a model that `takes_plan` can be believed under one. The others get the field's response."""
        return np.ones(len(wells), bool)

    def save(self, folder: Path) -> None:
        """Write what `fit` learned into an existing folder, with no pickle."""

    def load(self, folder: Path) -> None:
        """Take up what `save` wrote."""

    def describe(self, history: Field, wells: Sequence[str]) -> dict[str, pd.DataFrame]:
        """Tables about the forecast from the end of `history`, such as fitted parameters, by file name."""
        return {}

    def remarks(self, field: Field) -> list[str]:
        """What the user should know of how it works on this field."""
        return []

    def resumed(self, trainer: Any) -> "Forecaster":
        """A copy whose `fit` fine-tunes what this one has learned."""
        raise Unsuitable("Only a network can be fine-tuned. Leave out init, or give a run of a network.")

    def require(self, field: Field) -> None:
        if lacking := [name for name in self.needs if name not in field.channels]:
            raise Unsuitable(
                f"This model needs {' and '.join(lacking)}, which {field.name} lacks. "
                "Add that to the production table, or choose another model."
            )


def checked_forecast(
    model: Forecaster,
    history: Field,
    wells: Sequence[str],
    horizon: int,
    targets: Sequence[str],
    plan: Plan | None = None,
) -> np.ndarray:
    """The given targets of a model's forecast, which must keep the contract."""
    rates = np.asarray(model.forecast(history, wells, horizon, plan))
    if rates.shape != (shape := (len(wells), horizon, len(model.targets))):
        raise UserError(
            f"{type(model).__name__}.forecast gave an array of shape {rates.shape}. "
            f"It must be [well, lead, target], which is {shape} here."
        )
    if not np.isfinite(rates).all():
        raise Diverged("The model's forecasts are not finite. Lower trainer.learning_rate, or check the data.")
    return np.maximum(rates[..., [model.targets.index(target) for target in targets]], 0)
