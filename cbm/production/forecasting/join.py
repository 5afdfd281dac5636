"""The join: makes the long term continue from where the near term ends."""

import numpy as np

from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.quantiles import Quantiles, RankedPaths, quantiles_of, ratio, recenter_quantiles
from cbm.production.forecasting.settings import LongTermSettings


def join(near: Forecast, long: Forecast, origin: Origin, settings: LongTermSettings) -> Forecast:
    """Append the long term to the near term, with no jump in P90, P50 or P10.

    In the near term's last period the two forecasts differ. That gap is added to the long term, and fades away.
    Where the model's own rates run on past the near term, as a decline curve's do, they stay the median.

    Args:
        near: The near term.
        long: The long-term method's forecast of the same wells, from the origin to the horizon.
        origin: What was known at the origin.
        settings: How fast the gaps fade.

    Returns:
        The forecast over the timeline of `long`.
    """
    timeline, last = long.timeline, len(near.timeline) - 1
    # From here on, period 0 is the last of the near term.
    ranked = RankedPaths.of(long.paths[:, last:])
    current, methods = ranked.quantiles, long.methods[:, last:]
    near_end = quantiles_of(near.paths[:, last:])
    months_on = (timeline.day_edges[last + 1 :] - timeline.day_edges[last + 1]) / DAYS_A_MONTH
    mean = long.mean()[:, last:]
    decline = np.minimum(ratio(mean, mean[:, :1]), 1)

    def continued(rates: np.ndarray, start: np.ndarray, fade_months: float) -> np.ndarray:
        """A gap below `rates` stays the same share of them. A gap above them declines as the well does."""
        gap = start - rates[:, :1]
        carried = rates * ratio(np.minimum(gap, 0), rates[:, :1]) + np.maximum(gap, 0) * decline
        return rates + carried * np.exp(-months_on / fade_months, dtype=np.float32)[:, None]

    median = continued(current.p50, near_end.p50, settings.level_fades[timeline.step])
    if origin.model.rates.shape[1] >= timeline.horizon:
        by_model = origin.model.by_model[:, None]
        median = np.where(by_model, timeline.period_means(origin.model.rates)[:, last:], median)
        methods = np.where(by_model, origin.model.methods[:, timeline.edges[last:-1]], methods)
    moved = recenter_quantiles(current, median)
    low = continued(moved.p90, near_end.p90, settings.width_fades).clip(0, median)
    high = np.maximum(continued(moved.p10, near_end.p10, settings.width_fades), median)

    later = ranked.rescaled(Quantiles(low, median, high))[:, 1:]
    all_paths, all_methods = np.hstack([near.paths, later]), np.hstack([near.methods, methods[:, 1:]])
    return Forecast(near.wells, timeline, near.targets, all_paths, all_methods, near.gas_after)
