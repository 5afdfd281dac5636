"""What has gone wrong with one well, from its records beside a forecast made before them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cbm.production.data.step import ByStep, Step

STOPPED, DROPPED, SLIDING = "stopped", "sudden drop", "gradual fall"
SILENT, STUCK = "no gas reading", "meter stuck"

LATELY = ByStep(day=7, month=1)  # records whose median is the present rate
LEAST_STOP = ByStep(day=3, month=1)  # one or two lost days are no fault
LEAST_SILENCE = ByStep(day=10, month=2)  # readings and monthly returns come in late
LEAST_STUCK = ByStep(day=10, month=4)
SHORTFALL = 0.15
LEAST_FALL = 0.05  # from its own rate before: a well that only fails to rise has not fallen
SUDDEN = 0.6  # share of a fall that came at once
USUAL_REPEATS = 0.2  # share of readings that equal the one before; with more, a well is allocated and not metered


class Fault(NamedTuple):
    what: str
    since: int
    """The first lead with it, counted from 0."""
    rate: float
    """The present one. NaN where the meter does not give it."""
    forecast: float
    p90: float
    lost: float
    """Since it began. For a meter's fault, the forecast gas that it has not measured."""


@dataclass(frozen=True)
class Review:
    """One well's gas from an earlier origin to the end of the data. Arrays are [lead]."""

    actual: np.ndarray
    forecast: np.ndarray
    p90: np.ndarray
    days: np.ndarray
    before: np.ndarray
    """Its records of the months up to that origin."""
    step: Step
    trickle: float
    """Under this share of its forecast, a well has stopped."""

    def fault(self) -> Fault | None:
        return self._meter() or self._stop() or self._fall()

    def _meter(self) -> Fault | None:
        silent = _last_run(np.isnan(self.actual))
        if silent >= LEAST_SILENCE[self.step]:
            return self._unmeasured(SILENT, silent)
        measured = np.flatnonzero(self.actual > 0)
        repeats = _last_run(self.actual[measured] == self.actual[-1])
        earlier = np.append(self.before[self.before > 0], self.actual[measured[: len(measured) - repeats]])
        # The first of the equal readings may come before the origin, as it must where a review is of three months.
        readings = repeats + int(len(earlier) > 0 and earlier[-1] == self.actual[-1])
        if readings < LEAST_STUCK[self.step]:
            return None
        if len(earlier) < 2 or np.mean(np.diff(earlier) == 0) > USUAL_REPEATS:
            return None
        return self._unmeasured(STUCK, len(self.actual) - measured[-repeats])

    def _unmeasured(self, what: str, steps: int) -> Fault | None:
        if not self._ran_before(len(self.actual) - steps):
            return None
        lost = float((self.forecast * self.days)[-steps:].sum())
        return Fault(what, len(self.actual) - steps, np.nan, self.forecast[-1], self.p90[-1], lost)

    def _stop(self) -> Fault | None:
        measured = np.flatnonzero(~np.isnan(self.actual))
        idle = _last_run(self._idle[measured])
        if not idle or len(self.actual) - measured[-idle] < LEAST_STOP[self.step]:
            return None
        if idle == len(measured) and not self._ran_before(0):
            return None
        return self._losing(STOPPED, measured[-idle], measured[-idle:][-LATELY[self.step] :])

    def _fall(self) -> Fault | None:
        running = np.flatnonzero(~np.isnan(self.actual) & ~self._idle & (self.forecast > 0))
        lately = running[-LATELY[self.step] :]
        if len(lately) < LATELY[self.step] or self._restarting(lately):
            return None
        shares = self.actual[running] / self.forecast[running]
        now = float(np.median(shares[-len(lately) :]))
        halfway = (1 + now) / 2
        recovered = (shares[-min(len(lately), 2) :] > halfway).all()
        if recovered or now >= 1 - SHORTFALL or np.median(self.actual[lately]) > np.median(self.p90[lately]):
            return None
        earlier = self.before[self.before > 0][-len(lately) :]
        if len(earlier) and np.median(self.actual[lately]) > (1 - LEAST_FALL) * np.median(earlier):
            return None

        # It began where the records from then on lie nearest to the present share, and those before to the forecast.
        below = np.clip(halfway - shares, now - halfway, halfway - now)
        first = int(below[::-1].cumsum()[::-1].argmax())
        few = self.step.pick(day=3, month=1)
        was = np.median(shares[:first][-few:]) if first else 1.0
        if was - np.median(shares[first:][:few]) >= SUDDEN * (1 - now):
            return self._losing(DROPPED, running[first], lately)
        as_forecast = np.flatnonzero(shares[:first] >= 1 - (1 - now) / 10)
        return self._losing(SLIDING, running[as_forecast[-1] + 1 if len(as_forecast) else 0], lately)

    def _ran_before(self, lead: int) -> bool:
        """By its last record. A well that had stopped already has no gas to lose."""
        records = np.append(self.before, self.actual[:lead])
        return bool((records[~np.isnan(records)][-1:] > 0).any())

    def _restarting(self, lately: np.ndarray) -> bool:
        """A well takes some days to regain its rate after a stop."""
        return bool(self._idle[lately[0] :].sum() >= LEAST_STOP[self.step])

    def _losing(self, what: str, since: int, lately: np.ndarray) -> Fault:
        lost = float(np.nansum(((self.forecast - self.actual) * self.days)[since:]))
        rate, forecast, p90 = (float(np.median(each[lately])) for each in (self.actual, self.forecast, self.p90))
        return Fault(what, int(since), rate, forecast, p90, lost)

    @property
    def _idle(self) -> np.ndarray:
        return self.actual <= self.trickle * self.forecast


def _last_run(flags: np.ndarray) -> int:
    """How many of the last are all true."""
    return len(flags) if flags.all() else int(flags[::-1].argmin())
