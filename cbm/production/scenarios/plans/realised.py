"""The pressures that really followed an origin, as a plan."""

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecaster import Plan
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.status import DOWN, SHUT_IN
from cbm.production.scenarios.plans.pressures import MIN_BUILD_UP, PressureState, plus_atmosphere

REOPENING_FALL = 0.15  # a stopped well is open again once its pressure has lost this share of its build-up


def realised_plan(origin: Origin, field: Field, horizon: int) -> Plan:
    """Turn the pressures recorded after an origin into a plan.

    No later rate is read, so a well that is stopped at the origin returns when its built-up pressure falls.

    Args:
        origin: What was known at the origin.
        field: The same field, with its later records.
        horizon: In steps.

    Returns:
        A plan for every well of `field`.
    """
    history = origin.history
    recorded = field.channel("bhp")[len(history) : len(history) + horizon].T
    bhp = np.pad(recorded, ((0, 0), (0, horizon - recorded.shape[1])), constant_values=np.nan)
    shut_in = np.zeros(bhp.shape, bool)
    restarts = np.zeros(len(bhp), bool)

    stopped = origin.positions[np.isin(origin.status_names, (DOWN, SHUT_IN))]
    stopped = stopped[np.isfinite(bhp[stopped]).any(axis=1)]
    if len(stopped):
        flowing_bhp = PressureState.of(history, stopped).recent[:, None]
        at_origin = plus_atmosphere(history.channel("bhp")[-1, stopped, None])
        later = plus_atmosphere(bhp[stopped])
        peak = np.fmax(np.fmax.accumulate(later, axis=1), at_origin)
        open_below = np.maximum(peak - REOPENING_FALL * (peak - flowing_bhp), MIN_BUILD_UP * flowing_bhp)
        reopened = np.logical_or.accumulate(later <= open_below, axis=1)
        gauge_shows_stop = peak[:, 0] > MIN_BUILD_UP * flowing_bhp[:, 0]
        restarts[stopped] = gauge_shows_stop
        shut_in[stopped] = gauge_shows_stop[:, None] & ~reopened
    return Plan(bhp, shut_in, restarts)
