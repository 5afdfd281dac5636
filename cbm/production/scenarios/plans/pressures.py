"""What each well's records say of its flowing pressure, at an origin."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.data.step import Step
from cbm.reservoir.isotherm import ATMOSPHERE

LOOK_BACK = 1000  # days
BUILT_UP = 1.03  # times the flowing pressure: under this, the gauge does not show a stop
LEAST_DRAWN_DOWN = 3.0  # initial over present pressure, taken where the records miss a well's first months


def softened(bhp: np.ndarray) -> np.ndarray:
    """With an atmosphere added, so that a gauge at zero has a logarithm."""
    return np.maximum(bhp, 0) + np.float32(ATMOSPHERE)


def steps_in(days: float, step: Step, least: int = 1) -> int:
    return max(round(days / step.days), least)


def flowing(history: Field, wells: np.ndarray) -> np.ndarray:
    """[time, well]: whether it ran as usual. A well with no gas yet runs while it lifts water."""
    gas, water = (history.channel(name)[:, wells] for name in ("gas", "water"))
    level = rolling.median(np.nan_to_num(rolling.carry(gas)), history.step.pick(day=31, month=3))
    return ((gas > level / 2) & (gas > 0)) | ((level == 0) & (water > 0))


@dataclass(frozen=True)
class Pressures:
    """Each is [well]. Pressures are `softened` MPa, and NaN for a well that has never flowed with one."""

    last: np.ndarray
    """The last flowing one."""
    recent: np.ndarray
    """The median of the last few."""
    usual: np.ndarray
    """The median of the last four months."""
    initial: np.ndarray
    trends: np.ndarray
    """[well, 2]: of the logarithm, a day, over three weeks and over two months."""
    age: np.ndarray
    """Days on record."""
    build_up: np.ndarray
    """The logarithm of the factor by which the pressure rose in the well's last stop, or NaN."""
    elasticity: np.ndarray
    """The share by which gas rose for a share by which pressure fell, in the well's own records."""
    doubt: np.ndarray
    """The variance of `elasticity`."""

    @classmethod
    def of(cls, history: Field, wells: np.ndarray) -> Self:
        step, span = history.step, steps_in(LOOK_BACK, history.step)
        gas, bhp = history.channel("gas")[:, wells], softened(history.channel("bhp")[:, wells])
        running = flowing(history, wells)
        open_bhp = np.where(running, bhp, np.nan)
        held = rolling.carry(open_bhp)
        few = step.pick(day=5, month=1)

        def median(steps: int, back: int = 0) -> np.ndarray:
            return pd.DataFrame(held[: max(len(held) - back, 1)][-steps:]).median().to_numpy()

        lags = steps_in(20, step), steps_in(60, step)
        trends = [np.log(median(few) / median(few, lag)) / (lag * step.days) for lag in lags]
        stopped = (gas == 0) & (rolling.lag(gas, step.pick(day=1, month=0)) == 0) & (bhp > BUILT_UP * held)
        build_up = rolling.last_value(np.where(stopped, np.log(bhp / held), np.nan)[-span:])
        open_gas = np.where(running & (gas > 0), gas, np.nan)
        return cls(
            held[-1],
            median(step.pick(day=7, month=1)),
            median(steps_in(120, step)),
            _initial(history, wells, bhp, held[-1]),
            np.nan_to_num(np.column_stack(trends)),
            np.maximum(len(history) - history.start[wells], 1) * step.days,
            build_up,
            *_elasticity(np.log(open_gas[-span:]), np.log(open_bhp[-span:]), step),
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])})


def _initial(history: Field, wells: np.ndarray, bhp: np.ndarray, present: np.ndarray) -> np.ndarray:
    stated = history.wells.reindex(columns=["reservoir_pressure"]).to_numpy(float)[wells, 0]
    highest, start = np.fmax(np.fmax.reduce(bhp), stated), history.start[wells]
    gauged_late = (np.isfinite(bhp).argmax(axis=0) - start) * history.step.days > 90
    unseen = np.isnan(stated) & (gauged_late | ((start == 0) & history.calendar))
    return np.where(unseen, np.fmax(highest, LEAST_DRAWN_DOWN * present), highest)


def _elasticity(gas: np.ndarray, bhp: np.ndarray, step: Step) -> tuple[np.ndarray, np.ndarray]:
    """From the bends of the two logarithms, which a steady decline leaves at zero. Least absolute error."""
    span = steps_in(21, step)
    known = np.isfinite(gas + bhp)
    share = rolling.mean(known.astype(np.float32), span)

    def bends(values: np.ndarray) -> np.ndarray:
        means = rolling.mean(np.where(known, values, 0), span) / np.where(share > 0.5, share, np.nan)
        return means[2 * span :] - 2 * means[span:-span] + means[: -2 * span]

    of_gas, of_bhp = bends(gas), bends(bhp)
    days_ago = np.arange(len(of_gas))[::-1, None] * step.days
    counts = np.nan_to_num(np.exp(-days_ago / 300) / (1 + (of_bhp / 0.15) ** 2))  # large bends are upsets
    of_gas, of_bhp, slope = np.nan_to_num(of_gas), np.nan_to_num(of_bhp), np.full(gas.shape[1], 0.5)
    for _ in range(3):
        weights = counts / np.maximum(np.abs(of_gas + slope * of_bhp), 0.01)
        leverage = (weights * of_bhp**2).sum(axis=0) + 1e-12
        slope = -(weights * of_gas * of_bhp).sum(axis=0) / leverage
    independent = counts.sum(axis=0) / span
    doubt = (weights * (of_gas + slope * of_bhp) ** 2).sum(axis=0) / leverage / np.maximum(independent, 1e-9)
    return slope, np.where((independent >= 2) & (leverage > 1e-6), doubt, np.inf)
