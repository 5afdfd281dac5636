"""Rolling-origin forecasts. A model is handed the field cut at the origin, so it cannot see past it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cbm.learning.progress import shown
from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.forecaster import Holdout

Forecasting = Callable[[Field, list[str]], dict[str, np.ndarray]]
"""From a history and some of its wells to arrays by name, each [well, ...]. `forecast` is [well, lead, target]."""


@dataclass(frozen=True)
class Backtest:
    """Arrays are [origin, well, ...], and NaN for a well that takes no part."""

    holdout: Holdout
    targets: tuple[str, ...]
    actual: np.ndarray
    made: dict[str, np.ndarray]
    seconds: float
    """Spent on forecasting."""

    @property
    def forecast(self) -> np.ndarray:
        return self.made["forecast"]

    @property
    def persistence(self) -> np.ndarray:
        last = np.nan_to_num(rolling.carry(self.holdout.field.stack(self.targets))[self.holdout.origins])
        return np.broadcast_to(last[:, :, None], self.actual.shape)


def backtest(forecasting: Forecasting, holdout: Holdout, targets: Sequence[str], label: str = "backtest") -> Backtest:
    field, seconds = holdout.field, 0.0
    made: dict[str, np.ndarray] = {}
    for i, origin in enumerate(shown(holdout.origins, label, "origin")):
        active = holdout.active[i]
        started = time.perf_counter()
        arrays = forecasting(field.until(origin), list(field.wells.index[active]))
        seconds += time.perf_counter() - started
        for name, values in arrays.items():
            if name not in made:
                made[name] = np.full((*holdout.active.shape, *values.shape[1:]), np.nan, np.float32)
            made[name][i, active] = values
    return Backtest(holdout, tuple(targets), holdout.actual(targets), made, seconds)
