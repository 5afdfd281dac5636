"""The long response of a coal well: its history match, run under the plan and under its present pressure."""

import numpy as np

from cbm.production.data.field import Field
from cbm.production.scenarios.plans.pressures import Pressures
from cbm.production.scenarios.plans.response import departure
from cbm.reservoir.isotherm import ATMOSPHERE

FIRST_DRAWDOWN = 365.0  # days in which the long forecast of a well counts on its pressure going on down


def changes_of(wells: Pressures, bhp: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """[well, lead]: MPa by which a plan departs from the forecast with none."""
    young = (wells.age < FIRST_DRAWDOWN)[:, None]
    planned, unchanged = departure(wells, bhp, np.where(young, expected, wells.last[:, None]))
    return np.nan_to_num((planned - unchanged) * wells.last[:, None])


def handed_over(near: np.ndarray, far: np.ndarray, days: np.ndarray, hand_over: float) -> np.ndarray:
    """Extra rates [lead, target] whose running total passes from that of `near` to that of `far`.

    A mix of two totals that never fall with the pressure cannot do so either. `days` is [lead], and 0 when shut in.
    """
    passed = np.maximum(days.cumsum() / hand_over, 1e-9)[:, None]
    weight = np.tanh(passed) / passed  # so that the rate itself passes over, with no overshoot to catch up
    return np.diff(weight * near.cumsum(axis=0) + (1 - weight) * far.cumsum(axis=0), axis=0, prepend=0)


def simulated(model: object, history: Field, well: int, change: np.ndarray, shut: np.ndarray) -> np.ndarray | None:
    """[lead, (gas, water)] that `change` adds; None for a well that is not coal, or whose match does not fit."""
    from cbm.production.models.simulation import Simulation  # numba takes a second to import
    from cbm.reservoir.coal.match import difference
    from cbm.reservoir.implicit import NotConverged

    found = (model if isinstance(model, Simulation) else Simulation()).fitting_match(history, well)
    if found is None:
        return None
    rock, past = found
    planned = np.maximum(past.bhp[-1] + change, min(ATMOSPHERE / 2, past.bhp[-1]))
    try:
        return difference(rock, past, np.where(shut, np.nan, planned), history.step.days)
    except NotConverged:
        return None
