"""Widening or narrowing the ranges at an origin, by the errors that were known by then."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.ranges import SIDE, Ranges
from cbm.production.forecasting.stack import Stack

MOST_WELLS = 200
LIMITS = (0.25, 4.0)


@dataclass(frozen=True)
class Recalibration:
    """It forecasts again from earlier origins. They are fixed steps, so a backtest's origins share them."""

    stack: Stack
    ranges: Ranges
    first_unseen: Callable[[], np.ndarray]
    """[well]: the first origin from which a forecast of it is held-out."""
    _earlier: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def at(self, history: Field) -> Ranges:
        every, count = self.ranges.recalibration[:2].astype(int)
        latest = (len(history) - 2) // every * every
        origins = [origin for origin in range(latest, latest - count * every, -every) if origin >= 0]
        scores = [self._scores(history, origin) for origin in origins if (self.first_unseen() <= origin).any()]
        if not scores:
            return self.ranges
        factors = [self._factor([each[..., column] for each in scores]) for column in range(len(self.stack.targets))]
        return replace(self.ranges, mix=self.ranges.mix * np.array(factors)[:, None])

    def _factor(self, scores: list[np.ndarray]) -> float:
        """The multiple that would have held 80% of them, drawn towards 1 where they are few."""
        known = np.concatenate([each[np.isfinite(each)] for each in scores])
        forecasts = sum(int(np.isfinite(each).any(axis=1).sum()) for each in scores)
        if not forecasts:
            return 1.0
        trust = forecasts / (forecasts + self.ranges.recalibration[2])
        return float(np.clip(np.quantile(known, 2 * SIDE - 1), *LIMITS) ** trust)

    def _scores(self, history: Field, origin: int) -> np.ndarray:
        """[well, lead, target]: each error known by now, as a multiple of the width on its side."""
        if origin not in self._earlier:
            self._earlier[origin] = self._forecast(history.until(origin))
        positions, (p90, p50, p10) = self._earlier[origin]
        later = history.values[origin + 1 : origin + 1 + p50.shape[1]][:, positions]
        actual = later[..., [history.channels.index(target) for target in self.stack.targets]].transpose(1, 0, 2)
        error = actual - p50[:, : actual.shape[1]]
        width = np.where(error < 0, (p50 - p90)[:, : actual.shape[1]], (p10 - p50)[:, : actual.shape[1]])
        return np.abs(error) / np.maximum(width, 1e-9)

    def _forecast(self, past: Field) -> tuple[np.ndarray, np.ndarray]:
        unseen = np.flatnonzero((self.first_unseen() < len(past)) & (past.channel("gas")[-1] > 0))
        unseen = unseen[len(past) - past.start[unseen] >= self.stack.min_history]
        positions = unseen[np.unique(np.linspace(0, len(unseen) - 1, min(len(unseen), MOST_WELLS)).astype(int))]
        leads = min(int(self.ranges.leads[-1]), self.stack.horizon)
        if not len(positions):
            return positions, np.empty((3, 0, leads, len(self.stack.targets)))
        return positions, np.array(
            Forecast(self.stack, self.ranges, past, list(past.wells.index[positions]), leads).cases
        )
