"""The settings of the pipeline. conf/task/production.yaml explains each, and a run saves them all."""

from dataclasses import dataclass
from typing import Annotated, Literal

import pydantic

from cbm.production.data.step import ByStep
from cbm.production.forecasting.life_method import INPUTS, LifeMethod
from cbm.production.forecasting.long_term import LongTermMethod
from cbm.production.forecasting.neighbours.kriging import NeighbourSettings
from cbm.production.forecasting.ranges import RangeSettings
from cbm.production.forecasting.status import StatusRules
from cbm.production.forecasting.step import PipelineStep
from cbm.production.quality import Quality
from cbm.reservoir.decline import TERMINAL
from cbm.settings import Count, Positive, Settings, Whole


@dataclass(frozen=True)
class LongTermSettings(Settings):
    """The keys under `tail`."""

    config_group = "tail"

    method: LongTermMethod | None = None
    follows: Literal["life", "decline"] = "life"
    terminal_decline: Annotated[float, pydantic.Field(ge=0, le=1)] = TERMINAL
    takes_over: bool = True
    adapt: bool = True
    max_steps: Whole | None = None
    inputs: tuple[Literal["water", "bhp", "uptime", "gas_in_place"], ...] = INPUTS  # type: ignore[assignment]
    hands_over: ByStep[Count | None] = ByStep(day=None, month=3, quarter=1, year=1)
    level_fades: ByStep[Positive] = ByStep(day=12.0, month=3.0, year=12.0)
    width_fades: Positive = 3.0
    paths: Annotated[int, pydantic.Field(ge=20, le=2000)] = 200
    seed: Whole = 0

    def life_method(self) -> LifeMethod:
        """Return the pre-trained life model with these settings."""
        return LifeMethod(self.adapt, self.max_steps, tuple(self.inputs), self.seed)


@dataclass(frozen=True)
class PipelineSettings:
    """The config groups that the pipeline reads."""

    status: StatusRules = StatusRules()
    tail: LongTermSettings = LongTermSettings()
    ranges: RangeSettings = RangeSettings()
    neighbours: NeighbourSettings = NeighbourSettings()
    steps: tuple[PipelineStep, ...] = ()
    quality: Quality = Quality()
