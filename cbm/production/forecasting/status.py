"""What each well is doing at an origin: flowing, dewatering, down, shut in, or with no more records."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cbm.production.data.field import Field
from cbm.production.data.step import ByStep, Step
from cbm.settings import Count, NotNegative, ProperShare, Settings

FLOWING, DEWATERING, DOWN, SHUT_IN, ENDED = "flowing", "dewatering", "down", "shut in", "records ended"
UNDRILLED = "undrilled"
STOPPED = (DOWN, SHUT_IN, ENDED)


@dataclass(frozen=True)
class Status:
    """One well's status.

    Attributes:
        name: One of the names above.
        stream: The target that shows whether the well is running. It is water for a well that makes no gas.
        idle: For a well that is down, the steps since it last ran.
    """

    name: str
    stream: str = "gas"
    idle: int = 0


@dataclass(frozen=True)
class StatusRules(Settings):
    """The keys under `status`, which conf/task/production.yaml explains."""

    config_group = "status"

    shut_in_after: ByStep[Count] = ByStep(day=30, month=2, quarter=1, year=1)
    ended_after: ByStep[Count] = ByStep(day=30, month=3, quarter=2, year=2)
    trickle: ProperShare = 0.1
    stays_down: NotNegative = 3.0
    may_stay_down: NotNegative = 9.0
    rhythms: bool = True

    def of(self, history: Field) -> list[Status]:
        """Return the status of every well at the last step of `history`."""
        gas, water, step = history.channel("gas"), history.channel("water"), history.step
        ended = self.records_ended(history)
        plainly_flowing = gas[-1] > self.trickle * np.fmax.reduce(gas)
        statuses = [Status(ENDED) if has_ended else Status(FLOWING) for has_ended in ended]
        for well in np.flatnonzero(~ended & ~plainly_flowing):
            start = history.start[well]
            statuses[well] = self._status(gas[start:, well], water[start:, well], step)
        return statuses

    def records_ended(self, history: Field) -> np.ndarray:
        """Return whether each well has been without a record for `ended_after` steps, [well]."""
        last = last_records(history)
        return (last < 0) | (len(history) - 1 - last >= self.ended_after[history.step])

    def _status(self, gas: np.ndarray, water: np.ndarray, step: Step) -> Status:
        longest = self.shut_in_after[step]
        for stream, rates, running in (("gas", gas, FLOWING), ("water", water, DEWATERING)):
            ran_lately = (rates[-self.ended_after[step] :] > 0).any()
            if ran_lately and (idle := self._idle(rates, 2 * longest)) < longest:
                return Status(DOWN if idle else running, stream, idle)
        # With no water on record, a new well's zeros are taken for the wait before first gas.
        return Status(DEWATERING if len(gas) < longest and np.isnan(water).all() else SHUT_IN)

    def _idle(self, rates: np.ndarray, span: int) -> int:
        """The steps since the rate was last above a trickle; 0 if nothing has been measured since."""
        usual = np.median(rates[rates > 0][-span:])
        last_usual = int(np.flatnonzero(rates >= self.trickle * usual)[-1])
        return 0 if np.isnan(rates[last_usual + 1 :]).all() else len(rates) - 1 - last_usual


def last_records(field: Field) -> np.ndarray:
    """Return the step of each well's last gas or water record, [well], with -1 for a well that has none."""
    recorded = ~np.isnan(field.channel("gas"))
    if "water" in field.channels:
        recorded |= ~np.isnan(field.channel("water"))
    return np.where(recorded.any(axis=0), len(field) - 1 - recorded[::-1].argmax(axis=0), -1)


def as_if_running(history: Field, statuses: list[Status], chosen: Sequence[bool] | np.ndarray) -> Field:
    """Return the history as if some stopped wells had run on, at their rates just before they stopped.

    Args:
        history: The field at the origin.
        statuses: [well], of all its wells.
        chosen: [well], which of them to change.
    """
    values = history.values.copy()
    for well in np.flatnonzero(chosen):
        rates, idle = history.channel(statuses[well].stream)[:, well], statuses[well].idle
        ran = np.flatnonzero(rates[: len(rates) - idle] > 0)[-history.step.recent :]
        if len(ran):
            stopped = len(rates) - idle if idle else ran[-1] + 1
            values[stopped:, well] = np.ma.median(np.ma.masked_invalid(values[ran, well]), axis=0).filled(np.nan)
    return replace(history, values=values)
