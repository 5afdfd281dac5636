"""Fits the response to pressure to a field's validation errors, given the pressures that followed each forecast."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import optimize

from cbm.production.forecaster import Holdout
from cbm.production.scenarios.plans.pressures import PressureState, is_flowing, plus_atmosphere
from cbm.production.scenarios.plans.response import Response

MIN_FORECASTS = 20
MAX_FORECASTS = 800
MAX_WELLS_PER_ORIGIN = 200
MAX_LEADS = 120

# With `MAX_FORECASTS` forecasts, moving a coefficient one spread from its prior costs the square of this weight,
# as a share of the mean absolute error.
PRIOR_WEIGHT = 0.05
# The coefficients of `Response` that are fitted, each with the spread of its prior.
PRIOR_SPREADS = {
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
WATER_SHARES = (0.6, 0.15, 0.3, 1.0, 1.5)  # the values of `Response.water` that are tried


class _ResponseExamples(NamedTuple):
    """Validation forecasts, one for each pair of an origin and a well."""

    state: PressureState
    bhp: np.ndarray  # [example, lead], the pressures that followed, plus an atmosphere
    forecast: np.ndarray  # [example, lead, target]
    actual: np.ndarray  # [example, lead, target]


def fit_response(holdout: Holdout, forecast: np.ndarray, outcome: np.ndarray) -> Response:
    """Fit the response to pressure.

    Args:
        holdout: The validation origins.
        forecast: [origin, well, lead, target], the median forecasts from them, made with no plan.
        outcome: [origin, well, lead, target], what was measured, or NaN.

    Returns:
        The fitted response, or the prior if the field has too few pressures on record.
    """
    prior, step = Response(), holdout.field.step
    if (examples := _examples(holdout, forecast, outcome)) is None:
        return prior
    state, bhp, base, actual = examples
    measured = np.isfinite(actual[..., 0])
    mean_error = np.abs(actual - base)[measured, 0].mean() + 1e-9
    scored_leads = np.arange(base.shape[1]) % step.pick(day=3, month=1) == 0
    scored = measured & scored_leads

    spreads = np.array(list(PRIOR_SPREADS.values()))
    prior_values = np.array([getattr(prior, name) for name in PRIOR_SPREADS])
    prior_weight = PRIOR_WEIGHT * (MAX_FORECASTS / len(base)) ** 0.25

    def shifted_prior(shifts: np.ndarray) -> Response:
        """The prior with each coefficient moved by a number of its spreads."""
        values = (prior_values + shifts * spreads).tolist()
        return replace(prior, **dict(zip(PRIOR_SPREADS, values, strict=True)))

    def residuals(shifts: np.ndarray) -> np.ndarray:
        extra = shifted_prior(shifts).extra_rates(state, base[..., :1], bhp, step)
        planned = base[..., 0] + extra[..., 0]
        errors = (planned - actual[..., 0])[scored] / mean_error
        roots = errors / (errors**2 + 0.05) ** 0.25  # their squares are smoothed absolute errors
        return np.append(roots / np.sqrt(len(errors)), prior_weight * shifts)

    def water_error(response: Response) -> float:
        planned = base + response.extra_rates(state, base, bhp, step)
        return np.nansum(np.abs(planned - actual)[..., 1])

    solution = optimize.least_squares(residuals, np.zeros(len(spreads)), max_nfev=6, ftol=0.005)
    fitted = shifted_prior(solution.x)
    if base.shape[-1] == 1:
        return fitted
    return min((replace(fitted, water=share) for share in WATER_SHARES), key=water_error)


def _examples(holdout: Holdout, forecast: np.ndarray, outcome: np.ndarray) -> _ResponseExamples | None:
    """Sample the forecasts of wells that were flowing at the origin, with a pressure on record then and afterwards."""
    field = holdout.field
    if "bhp" not in field.channels:
        return None
    bhp = plus_atmosphere(holdout.actual(["bhp"])[:, :, :MAX_LEADS, 0])
    usable = np.isfinite(bhp + outcome[:, :, :MAX_LEADS, 0]).any(axis=2)  # [origin, well]
    usable &= is_flowing(field, np.arange(len(field.names)))[holdout.origins]
    usable &= np.isfinite(field.channel("bhp")[holdout.origins])
    if usable.sum() < MIN_FORECASTS:
        return None

    usable &= usable.cumsum(axis=1) <= MAX_WELLS_PER_ORIGIN
    stride = int(np.ceil(usable.sum() / MAX_FORECASTS))
    origins = np.flatnonzero(usable.any(axis=1))[::stride]
    states = [PressureState.of(field.until(holdout.origins[each]), np.flatnonzero(usable[each])) for each in origins]
    chosen = usable & np.isin(np.arange(len(usable)), origins)[:, None]
    return _ResponseExamples(
        state=PressureState.concatenate(states),
        bhp=bhp[chosen],
        forecast=forecast[chosen][:, :MAX_LEADS],
        actual=outcome[chosen][:, :MAX_LEADS],
    )
