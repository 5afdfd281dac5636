"""What each well is doing at an origin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cbm.production.data.field import Field
from cbm.production.data.step import ByStep, Step
from cbm.settings import Count, NotNegative, ProperShare, Settings

FLOWING, DEWATERING, DOWN, SHUT_IN, ENDED = "flowing", "dewatering", "down", "shut in", "records ended"
STOPPED = (DOWN, SHUT_IN, ENDED)


@dataclass(frozen=True)
class Status:
    name: str
    stream: str = "gas"
    """The target that shows whether the well is running: water, for one that makes no gas."""
    idle: int = 0
    """Steps since it last ran."""


@dataclass(frozen=True)
class StatusRules(Settings):
    """conf/task/production.yaml explains each setting."""

    config_group = "status"

    shut_in_after: ByStep[Count] = ByStep(day=30, month=2)
    ended_after: ByStep[Count] = ByStep(day=30, month=3)
    learned_until: ByStep[Count] = ByStep(day=90, month=1)
    trickle: ProperShare = 0.1
    stays_down: NotNegative = 3.0
    may_stay_down: NotNegative = 9.0

    def of(self, history: Field) -> list[Status]:
        """Of each well, at the last step of `history`."""
        gas, water, step = history.channel("gas"), history.channel("water"), history.step
        last = last_records(history)
        ended = (last < 0) | (len(history) - 1 - last >= self.ended_after[step])
        plainly_flowing = gas[-1] > self.trickle * np.fmax.reduce(gas)
        found = [Status(ENDED) if silent else Status(FLOWING) for silent in ended]
        for well in np.flatnonzero(~ended & ~plainly_flowing):
            start = history.start[well]
            found[well] = self._status(gas[start:, well], water[start:, well], step)
        return found

    def _status(self, gas: np.ndarray, water: np.ndarray, step: Step) -> Status:
        longest = self.shut_in_after[step]
        for stream, rates, running in (("gas", gas, FLOWING), ("water", water, DEWATERING)):
            ran_lately = (rates[-self.ended_after[step] :] > 0).any()
            if ran_lately and (idle := self._idle(rates, 2 * longest)) < longest:
                return Status(DOWN if idle else running, stream, idle)
        # With no water on record, a new well's zeros are taken for the wait before first gas.
        return Status(DEWATERING if len(gas) < longest and np.isnan(water).all() else SHUT_IN)

    def _idle(self, rates: np.ndarray, span: int) -> int:
        """Steps since the rate was last a usual one; 0 if nothing has been measured since."""
        usual = np.median(rates[rates > 0][-span:])
        last_usual = int(np.flatnonzero(rates >= self.trickle * usual)[-1])
        return 0 if np.isnan(rates[last_usual + 1 :]).all() else len(rates) - 1 - last_usual


def last_records(field: Field) -> np.ndarray:
    """[well]: the step of the last gas or water record; -1 for a well with none."""
    recorded = ~np.isnan(field.channel("gas"))
    if "water" in field.channels:
        recorded |= ~np.isnan(field.channel("water"))
    return np.where(recorded.any(axis=0), len(field) - 1 - recorded[::-1].argmax(axis=0), -1)


def restarted(history: Field, statuses: list[Status], which: Sequence[bool] | np.ndarray) -> Field:
    """The history as if these wells had run on, as they did just before they stopped."""
    values = history.values.copy()
    for well in np.flatnonzero(which):
        rates = history.channel(statuses[well].stream)[:, well]
        ran = np.flatnonzero(rates[: len(rates) - statuses[well].idle] > 0)[-history.step.recent :]
        if len(ran):
            stopped = len(rates) - statuses[well].idle if statuses[well].idle else ran[-1] + 1
            values[stopped:, well] = np.ma.median(np.ma.masked_invalid(values[ran, well]), axis=0).filled(np.nan)
    return replace(history, values=values)
