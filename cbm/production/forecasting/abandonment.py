"""The second limit: a well is abandoned once its rate has fallen for good below the economic rate."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.step import PipelineStep

AVERAGED_MONTHS = 5  # so that one good or bad month does not decide when a well is abandoned
MONTHS_LEFT = "months_left"  # the key of `Forecast.details` with each well's median time to abandonment


@dataclass(frozen=True)
class Abandonment(PipelineStep):
    """Ends each path after the last month in which its mean gas rate is at least `rate`, in m³/d.

    It looks ahead to the end of the timeline, so it suits only a forecast by month over a well's whole life.
    """

    name = "abandonment"

    rate: float

    def __call__(self, forecast: Forecast, origin: Origin | None = None) -> Forecast:
        months_a_period = round(forecast.timeline.days.mean() / DAYS_A_MONTH)
        window = max(AVERAGED_MONTHS // months_a_period, 1)
        averaged = ndimage.uniform_filter1d(forecast.paths[:, :, 0], window, axis=1, mode="nearest")
        alive = until_last(averaged >= self.rate)  # [well, period, path]
        details = {**forecast.details, MONTHS_LEFT: np.median(alive.sum(axis=1), axis=1) * months_a_period}
        return replace(forecast, paths=forecast.paths * alive[:, :, None], details=details)


def until_last(economic: np.ndarray) -> np.ndarray:
    """From [well, period, ...] flags, return whether that period or any later one is economic."""
    return np.logical_or.accumulate(economic[:, ::-1], axis=1)[:, ::-1]
