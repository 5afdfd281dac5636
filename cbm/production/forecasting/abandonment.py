"""The last step: where a rate is stated, each path ends once its gas has fallen below that rate for good."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import ndimage

from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.step import PipelineStep

AVERAGED_MONTHS = 5  # so that one good or bad month does not decide when a well is abandoned


@dataclass(frozen=True)
class Abandonment(PipelineStep):
    """Ends each path, gas and water, after the last month in which its mean gas rate is at least `rate`.

    That takes a look at the path's whole life, so a well that is still dewatering, or is shut in for a time, runs on.

    Attributes:
        rate: In m³/d.
        lives: For a forecast of less than 50 years: what `steps_left` gave for the same paths over 50 years, with a
            row for each well by name and a column for each path.
    """

    name = "abandonment"

    rate: float
    lives: pd.DataFrame | None = None

    def __call__(self, forecast: Forecast, origin: Origin | None = None) -> Forecast:
        lives = self.steps_left(forecast) if self.lives is None else self.lives.loc[forecast.wells].to_numpy()
        alive = forecast.timeline.edges[:-1, None] < lives[:, None]  # [well, period, path]
        return forecast if alive.all() else replace(forecast, paths=forecast.paths * alive[:, :, None])

    def steps_left(self, forecast: Forecast) -> np.ndarray:
        """Return how many steps each path of a 50-year forecast runs until it is abandoned, [well, path]."""
        monthly = forecast.by_month()
        months_a_period = round(monthly.timeline.days.mean() / DAYS_A_MONTH)
        window = max(AVERAGED_MONTHS // months_a_period, 1)
        economic = ndimage.uniform_filter1d(monthly.paths[:, :, 0], window, axis=1, mode="nearest") >= self.rate
        periods = np.where(economic.any(axis=1), economic.shape[1] - economic[:, ::-1].argmax(axis=1), 0)
        return monthly.timeline.edges[periods].astype(np.int16)


def remaining_gas(forecast: Forecast, abandonment: float | None = None) -> np.ndarray:
    """Return each path's remaining gas in m³, [well, path].

    Args:
        forecast: Over 50 years.
        abandonment: The gas rate at which each path ends, in m³/d. With none, the paths are summed as they are.
    """
    if abandonment is not None:
        forecast = Abandonment(abandonment)(forecast)
    return forecast.volumes(np.array([0]))[:, 0, 0].astype(float)
