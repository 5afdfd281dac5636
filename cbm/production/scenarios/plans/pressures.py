"""What each well's records say about its flowing pressure at an origin."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.data.step import Step
from cbm.reservoir.isotherm import ATMOSPHERE

LOOK_BACK_DAYS = 1000
MIN_BUILD_UP = 1.03  # times the flowing pressure. A smaller rise means that the gauge does not show a stop.
MIN_INITIAL_RATIO = 3.0  # initial over present pressure, assumed where the records miss a well's first months


def plus_atmosphere(bhp: np.ndarray) -> np.ndarray:
    """Return pressures in MPa with an atmosphere added, so that a gauge reading of zero has a logarithm."""
    return np.maximum(bhp, 0) + np.float32(ATMOSPHERE)


def is_flowing(history: Field, wells: np.ndarray) -> np.ndarray:
    """Return whether wells made over half their recent median gas. A well with no gas yet flows if it lifts water.

    Args:
        history: The records.
        wells: [well], positions in `history`.

    Returns:
        Booleans, [time, well].
    """
    gas = history.channel("gas")[:, wells]
    water = history.channel("water")[:, wells]
    usual_gas = rolling.median(np.nan_to_num(rolling.carry(gas)), history.step.pick(day=31, month=3))
    making_gas = (gas > usual_gas / 2) & (gas > 0)
    dewatering = (usual_gas == 0) & (water > 0)
    return making_gas | dewatering


@dataclass(frozen=True)
class PressureState:
    """A summary of some wells' pressure records.

    Pressures are in MPa plus an atmosphere. They are NaN for a well with no flowing pressure on record.

    Attributes:
        last: [well], the last flowing pressure.
        recent: [well], the median flowing pressure of the last week, or the last month of monthly data.
        usual: [well], the median flowing pressure of the last four months.
        initial: [well], the reservoir's pressure before the well produced.
        trends: [well, 2], the daily change in the pressure's logarithm, over three weeks and over two months.
        age: [well], the days since the well came on line.
        build_up: [well], the logarithm of the factor by which the pressure rose in the last stop, or NaN.
        elasticity: [well], the percentage by which gas rose for each 1% fall in pressure, in the well's own records.
        elasticity_variance: [well], the variance of that estimate. It is infinite where the records say too little.
    """

    last: np.ndarray
    recent: np.ndarray
    usual: np.ndarray
    initial: np.ndarray
    trends: np.ndarray
    age: np.ndarray
    build_up: np.ndarray
    elasticity: np.ndarray
    elasticity_variance: np.ndarray

    @classmethod
    def of(cls, history: Field, wells: np.ndarray) -> Self:
        """Return the state at the end of `history` of the wells at the positions `wells`."""
        step = history.step
        look_back = slice(-_steps_in(LOOK_BACK_DAYS, step), None)
        gas = history.channel("gas")[:, wells]
        bhp = plus_atmosphere(history.channel("bhp")[:, wells])
        flowing = is_flowing(history, wells)
        flowing_gas = np.where(flowing & (gas > 0), gas, np.nan)
        flowing_bhp = np.where(flowing, bhp, np.nan)
        carried_bhp = rolling.carry(flowing_bhp)

        def median(steps: int, steps_ago: int = 0) -> np.ndarray:
            end = max(len(carried_bhp) - steps_ago, 1)
            return pd.DataFrame(carried_bhp[:end][-steps:]).median().to_numpy()

        window = step.pick(day=5, month=1)
        lags = _steps_in(20, step), _steps_in(60, step)
        trends = [np.log(median(window) / median(window, lag)) / (lag * step.days) for lag in lags]

        stopped = (gas == 0) & (rolling.lag(gas, step.pick(day=1, month=0)) == 0)
        built_up = stopped & (bhp > MIN_BUILD_UP * carried_bhp)
        build_ups = np.where(built_up, np.log(bhp / carried_bhp), np.nan)

        elasticity, variance = _elasticity(np.log(flowing_gas[look_back]), np.log(flowing_bhp[look_back]), step)
        return cls(
            last=carried_bhp[-1],
            recent=median(step.pick(day=7, month=1)),
            usual=median(_steps_in(120, step)),
            initial=_initial_pressure(history, wells, bhp, carried_bhp[-1]),
            trends=np.nan_to_num(np.column_stack(trends)),
            age=np.maximum(len(history) - history.start[wells], 1) * step.days,
            build_up=rolling.last_value(build_ups[look_back]),
            elasticity=elasticity,
            elasticity_variance=variance,
        )

    @classmethod
    def concatenate(cls, states: list[Self]) -> Self:
        """Return one state with the wells of all `states`, in order."""
        return cls(**{name: np.concatenate([getattr(state, name) for state in states]) for name in vars(states[0])})


def _steps_in(days: float, step: Step) -> int:
    return max(round(days / step.days), 1)


def _initial_pressure(history: Field, wells: np.ndarray, bhp: np.ndarray, present: np.ndarray) -> np.ndarray:
    """[well]: the higher of the stated reservoir pressure and the highest pressure on record."""
    stated = history.wells.reindex(columns=["reservoir_pressure"]).to_numpy(float)[wells, 0]
    highest = np.fmax(np.fmax.reduce(bhp), stated)
    start = history.start[wells]
    gauged_late = (np.isfinite(bhp).argmax(axis=0) - start) * history.step.days > 90
    may_predate_records = (start == 0) & history.calendar
    unknown = np.isnan(stated) & (gauged_late | may_predate_records)
    return np.where(unknown, np.fmax(highest, MIN_INITIAL_RATIO * present), highest)


def _elasticity(log_gas: np.ndarray, log_bhp: np.ndarray, step: Step) -> tuple[np.ndarray, np.ndarray]:
    """Regress gas on pressure by least absolute error, and return minus the slope and its variance, each [well].

    The regression is on second differences of three-week means, which a steady decline leaves at zero.
    """
    window = _steps_in(21, step)
    known = np.isfinite(log_gas + log_bhp)
    known_share = rolling.mean(known.astype(np.float32), window)
    known_share = np.where(known_share > 0.5, known_share, np.nan)

    def second_differences(values: np.ndarray) -> np.ndarray:
        means = rolling.mean(np.where(known, values, 0), window) / known_share
        return means[2 * window :] - 2 * means[window:-window] + means[: -2 * window]

    gas, bhp = second_differences(log_gas), second_differences(log_bhp)
    days_ago = np.arange(len(gas))[::-1, None] * step.days
    # Old records count for less, and so do large swings of pressure, which are operational upsets.
    relevance = np.nan_to_num(np.exp(-days_ago / 300) / (1 + (bhp / 0.15) ** 2))
    gas, bhp = np.nan_to_num(gas), np.nan_to_num(bhp)

    elasticity = np.full(log_gas.shape[1], 0.5)
    for _ in range(3):  # iteratively reweighted least squares
        weights = relevance / np.maximum(np.abs(gas + elasticity * bhp), 0.01)
        bhp_squares = (weights * bhp**2).sum(axis=0) + 1e-12
        elasticity = -(weights * gas * bhp).sum(axis=0) / bhp_squares

    independent_samples = relevance.sum(axis=0) / window
    residual_squares = (weights * (gas + elasticity * bhp) ** 2).sum(axis=0)
    variance = residual_squares / bhp_squares / np.maximum(independent_samples, 1e-9)
    informative = (independent_samples >= 2) & (bhp_squares > 1e-6)
    return elasticity, np.where(informative, variance, np.inf)
