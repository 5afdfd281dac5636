"""Every well's forecast from its own origin, side by side."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cbm.production.field import Field
from cbm.production.fitted import Fitted
from cbm.production.forecaster import Plan
from cbm.production.stack.forecast import Forecast
from cbm.production.stack.status import Status, last_records


@dataclass(frozen=True)
class Projection:
    """Arrays are [well, lead, target]."""

    field: Field
    fitted: Fitted
    origins: np.ndarray
    """[well]: steps counted from 0."""
    horizon: int
    forecasts: list[Forecast]
    """One for each origin."""

    def gather(self, part: Callable[[Forecast], np.ndarray]) -> np.ndarray:
        positions = np.concatenate([self.field.positions(forecast.wells) for forecast in self.forecasts])
        return np.concatenate([part(forecast) for forecast in self.forecasts])[np.argsort(positions)]

    @cached_property
    def rates(self) -> np.ndarray:
        return self.gather(lambda forecast: forecast.rates.values)

    @cached_property
    def methods(self) -> np.ndarray:
        return self.gather(lambda forecast: forecast.rates.methods)

    @cached_property
    def width(self) -> np.ndarray:
        return self.gather(lambda forecast: forecast.width)

    @cached_property
    def statuses(self) -> list[Status]:
        return list(self.gather(lambda forecast: np.array(forecast.rates.statuses)))

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.gather(lambda forecast: forecast.bounds[0]), self.gather(lambda forecast: forecast.bounds[1])

    def times(self) -> np.ndarray:
        """[well, lead]."""
        times = self.field.times.append(self.field.future_times(self.horizon)).to_numpy()
        return times[self.origins[:, None] + np.arange(1, self.horizon + 1)]


def origins_of(field: Field) -> np.ndarray:
    """[well]: the field's last step or, where steps are each well's own age, the well's own last."""
    return np.full(len(field.names), len(field) - 1) if field.calendar else np.maximum(last_records(field), 0)


def project(field: Field, fitted: Fitted, origins: np.ndarray, horizon: int, plan: Plan | None = None) -> Projection:
    """`plan` covers every well of the field."""
    forecasts = []
    for origin, wells in pd.Series(origins).groupby(origins).indices.items():
        own = plan and Plan(plan.bhp[wells], plan.shut_in[wells])
        forecasts.append(fitted.forecast(field.until(origin), list(field.wells.index[wells]), horizon, own))
    return Projection(field, fitted, origins, horizon, forecasts)
