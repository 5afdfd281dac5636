"""A well's level and unsteadiness at an origin, to which its range is scaled."""

from collections.abc import Sequence

import numpy as np

from cbm.production import rolling
from cbm.production.data.field import Field

MEASURES = ("last", "level", "short_change", "medium_change", "swing", "below_best")
LAST, LEVEL, BELOW_BEST = map(MEASURES.index, ("last", "level", "below_best"))


def steadiness_of(history: Field, wells: Sequence[str], targets: Sequence[str], spans: Sequence[int]) -> np.ndarray:
    """[well, target, measure], in the target's unit. `spans` are a short, a medium and a long one, in steps.

    The last rate; the recent flowing rate; the mean step-to-step change over the short and the medium span; the mean
    change over the medium span in the long run; and how far the well runs below its recent best.
    """
    short, medium, long = spans
    positions = history.positions(wells)
    recent = [rolling.tail(history.channel(target), long + medium)[:, positions] for target in targets]
    rates = np.stack(recent, axis=-1)
    carried = rolling.carry(rates)
    last = np.nan_to_num(carried[-1])
    flowing = np.nan_to_num(rolling.carry(np.where(rates > 0, rates, np.nan))[-medium:])
    level = np.sort(flowing, axis=0)[len(flowing) // 2]
    changes = np.abs(carried - rolling.lag(carried, 1))
    swings = np.abs(carried - rolling.lag(carried, medium))
    # A well too young for a swing over the medium span has its changes so far in place of it.
    swing = np.where(np.isnan(swings).all(axis=0), _mean(np.abs(carried - last)), _mean(swings))
    best = np.nan_to_num(carried[-3 * medium :]).max(axis=0)
    return np.stack([last, level, _mean(changes[-short:]), _mean(changes[-medium:]), swing, best - last], axis=-1)


def _mean(values: np.ndarray) -> np.ndarray:
    return np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
