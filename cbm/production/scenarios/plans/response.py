"""The response of a well to its flowing pressure, in a form that cannot break the physics.

More drawdown drives more gas. The extra gas empties stores of coal that refill, each at its own pace, and that holds
the rate back again. So a lower pressure at any time never lowers the gas made up to any later time.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from cbm.production import rolling
from cbm.production.data.step import Step
from cbm.production.scenarios.plans.pressures import Pressures
from cbm.settings import NotNegative, Positive, Settings

# The well that the coefficients of the gain are stated for.
USUAL_SHARE, USUAL_AGE, USUAL_BUILD_UP = 0.15, 1000.0, 0.5
GAINS = (0.02, 6.0)
RETURN_DAYS = 20.0  # in which a pressure that has strayed goes back to its usual one


@dataclass(frozen=True)
class PlanSettings(Settings):
    """conf/task/production.yaml explains each setting."""

    config_group = "plans"

    adapt: bool = True
    long_term: Literal["simulator", "response"] = "simulator"
    hand_over: Positive = 120.0
    simulator_factor: Positive = 1.06
    matched_spread: NotNegative = 0.2
    fitted_spread: NotNegative = 0.5


@dataclass(frozen=True)
class Response:
    """The defaults are the prior. A name that starts with `log` is of a positive number."""

    log_power: float = 0.45
    """Of the pressure in the drawdown: 1 for a liquid, and 2 for a gas at low pressure."""
    log_gain: float = 0.0
    """The share by which gas first rises for a share by which the pressure falls."""
    by_share: float = 0.8
    """It grows with this power of the present pressure over the initial one."""
    by_age: float = 0.3
    by_build_up: float = 0.2
    """A well whose pressure rose little when it last stopped has little drawdown, and so more to gain."""
    log_doubt: float = 0.9
    """How much less the well's own past elasticity is trusted than its standard error says."""
    log_own: float = 0.1
    """From that elasticity, which is over three weeks, to the gain."""
    log_stop: float = -0.7
    """The rise in the pressure's logarithm at which a well with a gain of 1 stops."""
    stop_by_gain: float = 0.6
    recent_trend: float = 0.3
    """The share of the last three weeks' drawdown that a forecast with no plan expects to go on."""
    longer_trend: float = 0.4
    log_trend_days: float = 4.5
    returns: float = 0.5
    """The share of the way back down to the usual pressure that it expects."""
    log_hold_days: float = -1.8
    """How much each store holds the extra gas back."""
    log_hold_weeks: float = -2.3
    log_hold_months: float = -1.5
    log_hold_years: float = -1.0
    water: float = 0.6
    """Water's gain over that of gas."""
    refill_days: tuple[float, float, float, float] = (2.0, 15.0, 120.0, 1500.0)

    def expected(self, wells: Pressures, leads: int, step: Step) -> np.ndarray:
        """[well, lead]: the pressure that a forecast with no plan counts on, for a well still being drawn down."""
        days, lasting = np.arange(1, leads + 1) * step.days, np.exp(self.log_trend_days)
        trend = np.minimum(wells.trends @ [self.recent_trend, self.longer_trend], 0)[:, None]
        drawn = wells.last[:, None] * np.exp(trend * lasting * -np.expm1(-days / lasting))
        strayed = np.maximum(wells.last - wells.usual, 0)[:, None]
        settled = wells.last[:, None] + np.clip(self.returns, 0, 1) * strayed * np.expm1(-days / RETURN_DAYS)
        return np.minimum(drawn, settled)

    def gain(self, wells: Pressures) -> np.ndarray:
        """[well]: the field's rule, moved towards the well's own elasticity as far as that is known."""
        rule = self.log_gain + self.by_share * np.log(wells.last / wells.initial / USUAL_SHARE)
        rule += self.by_age * np.log(np.maximum(wells.age, 60) / USUAL_AGE)
        rule -= self.by_build_up * np.nan_to_num(np.log(wells.build_up / USUAL_BUILD_UP))
        prior = np.exp(np.nan_to_num(rule))
        trust = 1 / (1 + wells.doubt / prior**2 * np.exp(2 * self.log_doubt))
        mixed = (1 - trust) * prior + trust * wells.elasticity * np.exp(self.log_own)
        return np.maximum(mixed, prior / 5).clip(*GAINS)

    def extra(self, wells: Pressures, base: np.ndarray, bhp: np.ndarray, step: Step) -> np.ndarray:
        """What the `softened` pressures [well, lead] add to the rates `base`, [well, lead, target] with gas first."""
        power, gain = np.exp(self.log_power), self.gain(wells)[:, None]
        holds = np.exp([self.log_hold_days, self.log_hold_weeks, self.log_hold_months, self.log_hold_years])
        planned, unchanged = departure(wells, bhp, self.expected(wells, bhp.shape[1], step))
        drawdown = (unchanged**power - planned**power) / power
        # Rises come with failed pumps and closed valves. They have a term of their own, so that falls do not learn it.
        to_stop = np.maximum(np.log(planned / unchanged), 0) / (np.exp(self.log_stop) / gain**self.stop_by_gain)
        shares = np.array([1, self.water])[: base.shape[-1]]
        drive = (gain * (1 + holds[0]) * drawdown)[..., None] * shares - np.minimum(to_stop, 3)[..., None] ** 4
        # Below the pressure that it built up to when stopped, a well keeps that share of its drawdown at least.
        lost = np.minimum(drawdown, 0) * power / np.expm1(power * wells.build_up[:, None])
        drive = np.maximum(drive, np.where(lost > -1, lost, -np.inf)[..., None])
        return held_back(base, drive * base, holds, -np.expm1(-step.days / np.array(self.refill_days)))


def departure(wells: Pressures, bhp: np.ndarray, expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[well, lead] twice, over the last pressure: the planned one, and the nearest one that changes nothing.

    Nothing changes between the present pressure and the `expected` one. NaN keeps the plan before it in force.
    """
    last = wells.last[:, None]
    low, high = np.minimum(expected, wells.recent[:, None]), np.maximum(last, wells.recent[:, None])
    planned = rolling.carry(bhp.T).T
    return np.nan_to_num(planned / last, nan=1), np.nan_to_num(planned.clip(low, high) / last, nan=1)


def held_back(base: np.ndarray, driven: np.ndarray, holds: np.ndarray, paces: np.ndarray) -> np.ndarray:
    """The extra rate, by implicit steps. It never takes a rate below zero, and is zero where the well is shut."""
    shape = (base.shape[1], -1)
    least, driven = (values.swapaxes(0, 1).reshape(shape).astype(float) for values in (-base, driven))
    extra, stores = np.zeros_like(driven), np.zeros((len(holds), driven.shape[1]))
    running, kept, filled = least < 0, (1 - paces)[:, None], paces[:, None]
    scale = running / (1 + holds @ paces)
    for lead in range(len(extra)):
        stores *= kept
        np.maximum((driven[lead] - holds @ stores) * scale[lead], least[lead], out=extra[lead])
        stores += filled * extra[lead]
    return extra.reshape(len(extra), len(base), -1).swapaxes(0, 1)
