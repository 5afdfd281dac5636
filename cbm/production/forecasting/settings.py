"""The settings of the pipeline. conf/task/production.yaml explains each, and a run saves them all."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import pydantic

from cbm.production.data.field import Field
from cbm.production.data.step import ByStep
from cbm.production.forecasting.long_term import LongTermMethod
from cbm.production.forecasting.methods.analogues import AnalogueMethod
from cbm.production.forecasting.methods.blend import Blend
from cbm.production.forecasting.methods.history_match import HistoryMatchMethod
from cbm.production.forecasting.methods.life import INPUTS, LifeMethod
from cbm.production.forecasting.methods.material_balance import MaterialBalanceMethod
from cbm.production.forecasting.methods.pooled_arps import PooledArpsMethod
from cbm.production.forecasting.neighbours.kriging import NeighbourSettings
from cbm.production.forecasting.ranges import RangeSettings
from cbm.production.forecasting.rhythm import Rhythm
from cbm.production.forecasting.status import StatusRules
from cbm.production.forecasting.step import PipelineStep
from cbm.production.quality import Quality
from cbm.reservoir.decline import TERMINAL
from cbm.settings import Count, Positive, Settings, Whole

MethodName = Literal["life", "analogues", "pooled_arps", "material_balance", "history_match"]


@dataclass(frozen=True)
class LongTermSettings(Settings):
    """The keys under `tail`."""

    config_group = "tail"

    methods: Annotated[tuple[MethodName | LongTermMethod, ...], pydantic.Field(min_length=1)] = (
        "life",
        "analogues",
        "pooled_arps",
    )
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

    def blend(self) -> Blend:
        """Return the blend of `methods`, not yet fitted."""
        life = self.life_method()
        others = (AnalogueMethod, PooledArpsMethod, MaterialBalanceMethod, HistoryMatchMethod)
        named = {method.name: method for method in (life, *(other(self.seed) for other in others))}
        return Blend(tuple(named[each] if isinstance(each, str) else each for each in self.methods), life)


class ModelInputs(NamedTuple):
    """A field's records without what the quality rules exclude, and the rhythms that were divided out of them."""

    history: Field
    rhythm: Rhythm


@dataclass(frozen=True)
class PipelineSettings:
    """The config groups that the pipeline reads."""

    status: StatusRules = StatusRules()
    tail: LongTermSettings = LongTermSettings()
    ranges: RangeSettings = RangeSettings()
    neighbours: NeighbourSettings = NeighbourSettings()
    steps: tuple[PipelineStep, ...] = ()
    quality: Quality = Quality()

    def model_inputs(self, records: Field) -> ModelInputs:
        """Return the records as models read them."""
        history = self.quality.model_inputs(records)
        return ModelInputs(*Rhythm.divided_out(history)) if self.status.rhythms else ModelInputs(history, Rhythm())
