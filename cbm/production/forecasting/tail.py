"""The long tail: the life model, adapted to a field, and how a model's own near leads are joined to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
import pydantic

from cbm.life import MonthlyHistories
from cbm.production.data.field import TARGETS, Field
from cbm.production.data.step import DAYS_A_MONTH, ByStep, Step
from cbm.production.forecasting.paths import Cases
from cbm.production.lives import lives_of
from cbm.reservoir.decline import TERMINAL
from cbm.settings import Count, Positive, Settings, Whole

if TYPE_CHECKING:
    from cbm.life import LifeModel

INPUTS = ("water", "bhp", "uptime", "gas_in_place")
MOST_LIVES = 100_000  # wells x paths of fifty years, past which the paths are thinned


@dataclass(frozen=True)
class Tail(Settings):
    """conf/task/production.yaml explains each setting."""

    config_group = "tail"

    follows: Literal["life", "decline"] = "life"
    terminal_decline: Annotated[float, pydantic.Field(ge=0, le=1)] = TERMINAL
    takes_over: bool = True
    adapt: bool = True
    max_steps: Whole | None = None
    inputs: tuple[Literal["water", "bhp", "uptime", "gas_in_place"], ...] = INPUTS  # type: ignore[assignment]
    hands_over: ByStep[Count | None] = ByStep(day=None, month=3)
    level_fades: ByStep[Positive] = ByStep(day=12.0, month=3.0)
    width_fades: Positive = 3.0
    paths: Annotated[int, pydantic.Field(ge=20, le=2000)] = 200
    seed: Whole = 0

    def fit(self, known: Field | None) -> "LifeModel":
        """The pre-trained model, adapted to these records if there are any."""
        from cbm.life import LifeModel

        if known is None or not self.adapt:
            return LifeModel.pretrained()
        return LifeModel.pretrained().adapted(self.lives(known), self.seed, self.max_steps)

    def lives(self, history: Field, drainage_area: float | None = None) -> MonthlyHistories:
        lives = lives_of(history, drainage_area)
        unread = [name for name in INPUTS if name not in self.inputs]
        return lives.without(*unread) if unread else lives

    def sample(
        self, life: "LifeModel", lives: MonthlyHistories, positions: np.ndarray, months: int, targets: Sequence[str]
    ) -> np.ndarray:
        """[well, month, target, path]"""
        drawn = life.paths(lives, positions, months, self.paths, self.seed)
        return np.ascontiguousarray(drawn.transpose(1, 2, 3, 0)[:, :, [TARGETS.index(name) for name in targets]])

    def joined(self, near: np.ndarray, median: np.ndarray, mean: np.ndarray, step: Step) -> np.ndarray:
        """A model's `near` leads and then the life model's `median`, to which its last level fades.

        All are [well, lead, target]. `mean` is the life model's too.
        """
        reach = near.shape[1]
        if reach >= median.shape[1]:
            return near[:, : median.shape[1]]
        last, later = np.s_[:, reach - 1 : reach], np.s_[:, reach:]
        fade = _fade(median.shape[1] - reach, self.level_fades[step], step)
        gap = near[last] - median[last]
        # Below the median the gap is a share of it. Above, it declines as the well does, even if the median is zero.
        lower = median[later] * _ratio(np.minimum(gap, 0), median[last])
        higher = np.maximum(gap, 0) * np.minimum(_ratio(mean[later], mean[last]), 1)
        return np.hstack([near, np.maximum(median[later] + fade * (lower + higher), 0)])

    def with_range(self, cases: Cases, p90: np.ndarray, p10: np.ndarray, step: Step) -> Cases:
        """With a calibrated P90 and P10 at the first leads, whose width then fades to that of `cases`."""
        reach = min(p90.shape[1], cases.p50.shape[1])
        last, later = np.s_[:, reach - 1 : reach], np.s_[:, reach:]
        fade = _fade(cases.p50.shape[1] - reach, self.width_fades, step)
        fade = fade * np.minimum(_ratio(cases.p10[later], cases.p10[last]), 1)
        low = (cases.p90[later] + fade * (p90[last] - cases.p90[last])).clip(0, cases.p50[later])
        high = np.maximum(cases.p10[later] + fade * (p10[last] - cases.p10[last]), cases.p50[later])
        return Cases(np.hstack([p90[:, :reach], low]), cases.p50, np.hstack([p10[:, :reach], high]))

    def thinned(self, wells: int) -> "Tail":
        """For fifty years of every well."""
        return replace(self, paths=int(np.clip(MOST_LIVES // wells, max(self.paths // 4, 20), self.paths)))


def around(median: np.ndarray, life: Cases) -> Cases:
    """The life model's range about another median. Where the two disagree either may be right, so it spans both."""
    # Two medians near zero, of a well that may have stopped, say nothing of its rate if it runs.
    ratio = np.minimum(1 + _ratio(median - life.p50, np.maximum(life.p50, life.p10 / 5)), 2)
    moved_high = life.p10 * ratio + np.maximum(median - life.p50 * ratio, 0)
    return Cases(life.p90 * np.minimum(_ratio(median, life.p50), 1), median, np.maximum(life.p10, moved_high))


def _fade(leads: int, months: float, step: Step) -> np.ndarray:
    """[lead, 1]"""
    return np.exp(-np.arange(1, leads + 1, dtype=np.float32) * np.float32(step.days / DAYS_A_MONTH / months))[:, None]


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.maximum(below, np.float32(1e-6))
