"""A well's level and volatility at an origin. The width of its near-term range is a weighted sum of these."""

from collections.abc import Sequence

import numpy as np

from cbm.production import rolling
from cbm.production.data.field import Field

MEASURES = ("last", "level", "short_change", "medium_change", "swing", "below_best")
LAST, LEVEL, BELOW_BEST = map(MEASURES.index, ("last", "level", "below_best"))


def volatility(history: Field, positions: np.ndarray, targets: Sequence[str], spans: Sequence[int]) -> np.ndarray:
    """Measure some wells at the end of `history`.

    Args:
        history: The field at the origin.
        positions: [well], where the wells stand in it.
        targets: The channels to measure.
        spans: A short, a medium and a long span, in steps.

    Returns:
        [well, target, measure] in m³/d. The measures are the last rate; the recent flowing rate; the mean change from
        step to step over the short and the medium span; the mean change across the medium span, over the long one;
        and how far the well runs below its recent best.
    """
    short, medium, long = spans
    rates = np.stack([rolling.tail(history.channel(name)[:, positions], long + medium) for name in targets], axis=-1)
    carried = rolling.carry(rates)
    last = np.nan_to_num(carried[-1])
    flowing = np.nan_to_num(rolling.carry(np.where(rates > 0, rates, np.nan))[-medium:])
    level = np.sort(flowing, axis=0)[len(flowing) // 2]
    changes = np.abs(carried - rolling.lag(carried, 1))
    swings = np.abs(carried - rolling.lag(carried, medium))
    # A well too young for a swing over the medium span uses its changes so far instead.
    swing = np.where(np.isnan(swings).all(axis=0), _mean(np.abs(carried - last)), _mean(swings))
    best = np.nan_to_num(carried[-3 * medium :]).max(axis=0)
    return np.stack([last, level, _mean(changes[-short:]), _mean(changes[-medium:]), swing, best - last], axis=-1)


def _mean(values: np.ndarray) -> np.ndarray:
    return np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
