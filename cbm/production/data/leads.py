"""Whatever varies smoothly with the lead is found at a few leads, and interpolated between them."""

from collections.abc import Sequence

import numpy as np

KNOTS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048)


def knots(horizon: int, candidates: Sequence[int] = KNOTS) -> np.ndarray:
    """The horizon itself, and the candidates that lie well before it."""
    return np.array([*(lead for lead in candidates if lead * 1.3 <= horizon), horizon])


def interpolation(leads: np.ndarray, horizon: int) -> np.ndarray:
    """[lead, knot]: linear between knots, and level after the last."""
    return np.stack([np.interp(np.arange(1, horizon + 1), leads, row) for row in np.eye(len(leads))], axis=1)


def pools(leads: np.ndarray) -> list[np.ndarray]:
    """For each knot, the leads within a fifth of it, counted from 0."""
    every = np.arange(1, leads[-1] + 1)
    return [np.flatnonzero(np.abs(every - lead) <= lead / 5) for lead in leads]
