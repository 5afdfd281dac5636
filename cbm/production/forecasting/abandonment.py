"""The last step: where a rate is stated, each path ends once its gas has fallen below that rate for good."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import ndimage

from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.step import PipelineStep

AVERAGED_MONTHS = 5  # so that one good or bad month does not decide when a well is abandoned
LIVES = "lives"  # the key in `Forecast.details` of the steps that each path runs, [well, path]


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
    lives: pd.DataFrame | None = field(default=None, kw_only=True)

    def __call__(self, forecast: Forecast, origin: Origin | None = None) -> Forecast:
        lives = self.steps_left(forecast) if self.lives is None else self.lives.loc[forecast.wells].to_numpy()
        alive = forecast.timeline.edges[:-1, None] < lives[:, None]  # [well, period, path]
        return replace(forecast, paths=forecast.paths * alive[:, :, None], details={**forecast.details, LIVES: lives})

    def steps_left(self, forecast: Forecast) -> np.ndarray:
        """Return how many steps each path of a 50-year forecast runs until it is abandoned, [well, path]."""
        monthly = forecast.by_month()
        return monthly.timeline.edges[self.periods_left(monthly)].astype(np.int16)

    def periods_left(self, monthly: Forecast) -> np.ndarray:
        """Return how many periods each path runs, [well, path], of a forecast with no period under a month."""
        months_a_period = round(monthly.timeline.days.mean() / DAYS_A_MONTH)
        window = max(AVERAGED_MONTHS // months_a_period, 1)
        above = ndimage.uniform_filter1d(monthly.paths[:, :, 0], window, axis=1, mode="nearest") >= self.rate
        return np.where(above.any(axis=1), above.shape[1] - above[:, ::-1].argmax(axis=1), 0)

    def curve_ends(self, forecast: Forecast) -> tuple[np.ndarray, np.ndarray]:
        """Say where the low, best and high curves of this step's result end: at a rate, or on a day if that is sooner.

        Returns:
            The gas rate in m³/d, [well], and the days after the origin, [case, well].
        """
        return np.full(len(forecast.wells), self.rate), np.full((3, len(forecast.wells)), np.inf)


def remaining_gas(forecast: Forecast) -> np.ndarray:
    """Return each path's gas over a whole forecast, in m³, [well, path]."""
    return forecast.volumes(np.array([0]))[:, 0, 0].astype(float)
