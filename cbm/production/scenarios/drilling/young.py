"""How far a young well leans on what its neighbours and attributes promised."""

import numpy as np

from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.scenarios.drilling.experience import Experience

OLDEST = 12  # months
AHEAD = 24  # months whose gas the lean is learned on
SETTLES = 4.0  # months in which a forecast passes from the present rate to the leaning one
CAUTION = 10  # wells' worth of evidence that the promise adds nothing
MOST_LEAN = np.log(2)
WITH_GAS_IN_PLACE = 0.5  # of the lean, where the life model reads that, and so knows part of the promise already


def ages_of(field: Field) -> np.ndarray:
    """[well]: whole months on line."""
    return ((len(field) - field.start) * field.step.days / DAYS_A_MONTH + 1e-6).astype(int)


def is_young(field: Field) -> np.ndarray:
    return (field.start < len(field)) & (ages_of(field) < OLDEST)


def leans_of(history: Field, past: Experience | None, gas_in_place: np.ndarray) -> np.ndarray:
    """[well]: the logarithm of the factor on its later gas.

    The field's older wells show how much the promise added to their own first months, at each age.
    """
    leans = np.zeros(len(history.names))
    if past is None:
        return leans
    promise, ages = past.promised(), ages_of(past.field)
    for age in np.unique(ages[ages < OLDEST]):
        later, seen = past.sizes(age, age + AHEAD)
        older = past.known[seen[past.known] > 0.25]
        if len(older) < CAUTION:
            continue
        shown = np.column_stack([np.ones(len(ages)), past.sizes(0, age)[0], past.sizes(max(age - 1, 0), age)[0]])
        news, outcome = (each - shown @ np.linalg.lstsq(shown[older], each[older])[0] for each in (promise, later))
        weight = news[older] @ outcome[older] / (news[older] @ news[older] + 1e-9)
        weight = np.clip(weight, 0, 1) * len(older) / (len(older) + CAUTION)
        leans[past.positions[ages == age]] = weight * news[ages == age]
    return leans.clip(-MOST_LEAN, MOST_LEAN) * np.where(np.isfinite(gas_in_place), WITH_GAS_IN_PLACE, 1)


def factors(leans: np.ndarray, months: int) -> np.ndarray:
    """[well, month]"""
    return np.exp(leans[:, None] * -np.expm1(-(np.arange(months) + 0.5) / SETTLES)).astype(np.float32)
