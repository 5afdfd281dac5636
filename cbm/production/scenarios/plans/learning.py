"""Fitting the response to a field: on how its validation forecasts erred, given the pressures that followed."""

from dataclasses import replace

import numpy as np
from scipy import optimize

from cbm.production.forecaster import Holdout
from cbm.production.scenarios.plans.pressures import Pressures, flowing, softened
from cbm.production.scenarios.plans.response import Response

MOST_FORECASTS, MOST_ORIGIN_WELLS, MOST_LEADS = 800, 200, 120
FEWEST_FORECASTS = 20
PULL = 0.05
"""Towards the prior, at `MOST_FORECASTS`: straying by one spread costs its square, as a share of the error."""
SPREADS = {
    "log_power": 0.4,
    "log_gain": 1.0,
    "by_share": 0.5,
    "by_age": 0.5,
    "by_build_up": 0.5,
    "log_doubt": 0.5,
    "log_own": 0.4,
    "log_stop": 1.0,
    "stop_by_gain": 0.5,
    "recent_trend": 0.4,
    "longer_trend": 0.4,
    "returns": 0.5,
    "log_hold_days": 1.0,
    "log_hold_weeks": 1.0,
    "log_hold_months": 1.0,
}
WATER_SHARES = (0.6, 0.15, 0.3, 1.0, 1.5)


def fit_response(holdout: Holdout, forecast: np.ndarray, outcome: np.ndarray) -> Response:
    """Fit the response to pressure, or return the prior if the field has too few pressures on record.

    Args:
        holdout: The validation origins.
        forecast: [origin, well, lead, target], the median forecasts from them, made with no plan.
        outcome: [origin, well, lead, target], what was measured, or NaN.
    """
    prior, step = Response(), holdout.field.step
    if (found := _examples(holdout, forecast, outcome)) is None:
        return prior
    wells, bhp, base, actual = found
    measured = np.isfinite(actual[..., 0])
    usual_error = np.abs(actual - base)[measured, 0].mean() + 1e-9
    spreads, start = np.array(list(SPREADS.values())), np.array([getattr(prior, name) for name in SPREADS])
    pull = PULL * (MOST_FORECASTS / len(base)) ** 0.25
    scored = measured & (np.arange(base.shape[1]) % step.pick(day=3, month=1) == 0)

    def response(shift: np.ndarray) -> Response:
        return replace(prior, **dict(zip(SPREADS, (start + shift * spreads).tolist(), strict=True)))

    def misfits(shift: np.ndarray) -> np.ndarray:
        planned = base[..., 0] + response(shift).extra(wells, base[..., :1], bhp, step)[..., 0]
        errors = (planned - actual[..., 0])[scored] / usual_error
        by_size = errors / (errors**2 + 0.05) ** 0.25  # squared, it is the absolute error
        return np.append(by_size / np.sqrt(len(errors)), pull * shift)

    fitted = response(optimize.least_squares(misfits, np.zeros(len(start)), max_nfev=6, ftol=0.005).x)
    if base.shape[-1] == 1:
        return fitted
    options = [replace(fitted, water=share) for share in WATER_SHARES]
    return min(options, key=lambda each: np.nansum(np.abs(base + each.extra(wells, base, bhp, step) - actual)[..., 1]))


def _examples(
    holdout: Holdout, forecast: np.ndarray, outcome: np.ndarray
) -> tuple[Pressures, np.ndarray, np.ndarray, np.ndarray] | None:
    """Of wells that were flowing at the origin: their pressures then and after, the forecast and the outcome."""
    field = holdout.field
    if "bhp" not in field.channels:
        return None
    bhp = softened(holdout.actual(["bhp"])[:, :, :MOST_LEADS, 0])
    usable = np.isfinite(bhp + outcome[:, :, :MOST_LEADS, 0]).any(axis=2)
    usable &= flowing(field, np.arange(len(field.names)))[holdout.origins]
    usable &= np.isfinite(field.channel("bhp")[holdout.origins])
    if usable.sum() < FEWEST_FORECASTS:
        return None
    usable &= usable.cumsum(axis=1) <= MOST_ORIGIN_WELLS
    origins = np.flatnonzero(usable.any(axis=1))
    origins = origins[:: int(np.ceil(usable.sum() / MOST_FORECASTS))]
    states = [Pressures.of(field.until(holdout.origins[each]), np.flatnonzero(usable[each])) for each in origins]
    chosen = usable & np.isin(np.arange(len(usable)), origins)[:, None]
    return (
        Pressures.joined(states),
        bhp[chosen],
        forecast[chosen][:, :MOST_LEADS],
        outcome[chosen][:, :MOST_LEADS],
    )
