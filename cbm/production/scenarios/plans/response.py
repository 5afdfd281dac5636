"""The response of a well's rates to its flowing pressure, in a form that cannot break the physics.

More drawdown drives more gas. The extra gas depletes four stores, which hold the rate back until they refill, over
days, weeks, months and years. So a lower pressure at any time never lowers the gas made up to any later time.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from cbm.production import rolling
from cbm.production.data.step import Step
from cbm.production.scenarios.plans.pressures import PressureState
from cbm.settings import NotNegative, Positive, Settings

# The reference well, whose gain is `Response.log_gain`.
REFERENCE_PRESSURE_RATIO = 0.15  # present over initial pressure
REFERENCE_AGE = 1000.0  # days
REFERENCE_BUILD_UP = 0.5

MIN_GAIN, MAX_GAIN = 0.02, 6.0
RETURN_DAYS = 20.0  # the time constant with which a raised pressure returns to the usual one


@dataclass(frozen=True)
class PlanSettings(Settings):
    """The keys under `plans`. conf/task/production.yaml explains each."""

    config_group = "plans"

    adapt: bool = True
    long_term: Literal["simulator", "response"] = "simulator"
    hand_over: Positive = 120.0
    simulator_factor: Positive = 1.06
    matched_spread: NotNegative = 0.2
    fitted_spread: NotNegative = 0.5


@dataclass(frozen=True)
class Response:
    """The coefficients of a field's response to pressure. The defaults are the prior.

    A well's gain is the percentage by which its gas first rises for each 1% fall in its pressure. A name that starts
    with `log_` holds the logarithm of what is described. Runs save the coefficients under these names.

    Attributes:
        log_power: The exponent of pressure in the drawdown: 1 for a liquid, and 2 for a gas at low pressure.
        log_gain: The gain of the reference well.
        by_share: The gain grows with this power of the present pressure over the initial one.
        by_age: The gain grows with this power of the well's age.
        by_build_up: The gain falls with this power of the build-up in the last stop. A well whose pressure rose
            little has little drawdown, and so more to gain.
        log_doubt: The factor on the standard error of a well's own elasticity.
        log_own: The factor that converts that elasticity, which is measured over three weeks, to a gain.
        log_stop: The rise in the pressure's logarithm that stops a well with a gain of 1.
        stop_by_gain: That rise falls with this power of the gain.
        recent_trend: The weight of the last three weeks' pressure trend, in what a forecast with no plan assumes.
        longer_trend: The same for the last two months' trend.
        log_trend_days: The time constant with which the assumed trend fades.
        returns: The share of any excess over the usual pressure that is assumed to go away.
        log_hold_days: How strongly the fastest store holds the extra gas back.
        log_hold_weeks: The same for the second store.
        log_hold_months: The same for the third.
        log_hold_years: The same for the slowest.
        water: The gain of water over that of gas.
        refill_days: The time constant with which each store refills.
    """

    log_power: float = 0.45
    log_gain: float = 0.0
    by_share: float = 0.8
    by_age: float = 0.3
    by_build_up: float = 0.2
    log_doubt: float = 0.9
    log_own: float = 0.1
    log_stop: float = -0.7
    stop_by_gain: float = 0.6
    recent_trend: float = 0.3
    longer_trend: float = 0.4
    log_trend_days: float = 4.5
    returns: float = 0.5
    log_hold_days: float = -1.8
    log_hold_weeks: float = -2.3
    log_hold_months: float = -1.5
    log_hold_years: float = -1.0
    water: float = 0.6
    refill_days: tuple[float, float, float, float] = (2.0, 15.0, 120.0, 1500.0)

    def expected_pressure(self, state: PressureState, leads: int, step: Step) -> np.ndarray:
        """Return the pressure that a forecast with no plan assumes. It never rises above the last one.

        Args:
            state: The wells at the origin.
            leads: How many steps ahead.
            step: The length of a step.

        Returns:
            [well, lead], in MPa plus an atmosphere.
        """
        days = np.arange(1, leads + 1) * step.days
        last = state.last[:, None]
        trend_days = np.exp(self.log_trend_days)
        trend = np.minimum(state.trends @ [self.recent_trend, self.longer_trend], 0)[:, None]
        on_trend = last * np.exp(trend * trend_days * -np.expm1(-days / trend_days))
        excess = np.maximum(state.last - state.usual, 0)[:, None]
        returning = last + np.clip(self.returns, 0, 1) * excess * np.expm1(-days / RETURN_DAYS)
        return np.minimum(on_trend, returning)

    def gain(self, state: PressureState) -> np.ndarray:
        """Return each well's gain, [well]: the field's rule, moved towards its own elasticity where that is known."""
        log_gain = self.log_gain + self.by_share * np.log(state.last / state.initial / REFERENCE_PRESSURE_RATIO)
        log_gain += self.by_age * np.log(np.maximum(state.age, 60) / REFERENCE_AGE)
        log_gain -= self.by_build_up * np.nan_to_num(np.log(state.build_up / REFERENCE_BUILD_UP))
        by_rule = np.exp(np.nan_to_num(log_gain))
        own_weight = 1 / (1 + state.elasticity_variance / by_rule**2 * np.exp(2 * self.log_doubt))
        blended = (1 - own_weight) * by_rule + own_weight * state.elasticity * np.exp(self.log_own)
        return np.maximum(blended, by_rule / 5).clip(MIN_GAIN, MAX_GAIN)

    def extra_rates(self, state: PressureState, base: np.ndarray, bhp: np.ndarray, step: Step) -> np.ndarray:
        """Return what planned pressures add to a forecast.

        Args:
            state: The wells at the origin.
            base: [well, lead, target], the rates with no plan, gas first.
            bhp: [well, lead], the planned pressures plus an atmosphere. NaN keeps the one before in force.
            step: The length of a step.

        Returns:
            Extra rates, in the shape and unit of `base`. They are negative where the plan loses production.
        """
        power = np.exp(self.log_power)
        gain = self.gain(state)[:, None]
        holds = np.exp([self.log_hold_days, self.log_hold_weeks, self.log_hold_months, self.log_hold_years])
        expected = self.expected_pressure(state, bhp.shape[1], step)
        planned, neutral = relative_pressures(state, bhp, expected)

        drawdown = (neutral**power - planned**power) / power
        target_shares = np.array([1, self.water])[: base.shape[-1]]
        relative_change = (gain * (1 + holds[0]) * drawdown)[..., None] * target_shares

        # Rises come with failed pumps and closed valves. A term of their own keeps them from biasing the gain.
        stopping_rise = np.exp(self.log_stop) / gain**self.stop_by_gain
        rise = np.maximum(np.log(planned / neutral), 0) / stopping_rise
        relative_change = relative_change - np.minimum(rise, 3)[..., None] ** 4

        # Below the pressure that it built up to in its last stop, a well loses no larger share than its drawdown does.
        worst_change = np.minimum(drawdown, 0) * power / np.expm1(power * state.build_up[:, None])
        worst_change = np.where(worst_change > -1, worst_change, -np.inf)
        relative_change = np.maximum(relative_change, worst_change[..., None])

        refill_shares = -np.expm1(-step.days / np.array(self.refill_days))
        return apply_depletion(base, relative_change * base, holds, refill_shares)


def relative_pressures(state: PressureState, bhp: np.ndarray, expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the planned pressure, and the nearest pressure to it that would leave the forecast unchanged.

    Any pressure between the present one and the expected one leaves the forecast unchanged.

    Args:
        state: The wells at the origin.
        bhp: [well, lead], the planned pressures plus an atmosphere. NaN keeps the one before in force.
        expected: [well, lead], the pressures that the forecast with no plan assumes.

    Returns:
        The two, each [well, lead], as ratios to the well's last pressure. Both are 1 until a well's plan begins.
    """
    last, recent = state.last[:, None], state.recent[:, None]
    planned = rolling.carry(bhp.T).T
    neutral = planned.clip(np.minimum(expected, recent), np.maximum(last, recent))
    return np.nan_to_num(planned / last, nan=1), np.nan_to_num(neutral / last, nan=1)


def apply_depletion(base: np.ndarray, driven: np.ndarray, holds: np.ndarray, refill_shares: np.ndarray) -> np.ndarray:
    """Reduce extra rates by the depletion that they cause, with implicit time steps.

    Args:
        base: [well, lead, target], the rates with no plan.
        driven: [well, lead, target], the extra rates if nothing were depleted.
        holds: [store], how strongly each store's depletion holds the rate back.
        refill_shares: [store], the share of its depletion that each store makes up in one step.

    Returns:
        Extra rates, [well, lead, target]. They never take a rate below zero, and are zero where `base` is.
    """
    wells, leads = base.shape[:2]

    def by_lead(values: np.ndarray) -> np.ndarray:
        return values.swapaxes(0, 1).reshape(leads, -1).astype(float)

    lowest, driven = by_lead(-base), by_lead(driven)
    flowing = lowest < 0
    scale = flowing / (1 + holds @ refill_shares)
    refilled = refill_shares[:, None]
    remaining = 1 - refilled

    extra = np.zeros_like(driven)
    depletion = np.zeros((len(holds), driven.shape[1]))
    for lead in range(leads):
        depletion *= remaining
        unbounded = (driven[lead] - holds @ depletion) * scale[lead]
        np.maximum(unbounded, lowest[lead], out=extra[lead])
        depletion += refilled * extra[lead]
    return extra.reshape(leads, wells, -1).swapaxes(0, 1)
