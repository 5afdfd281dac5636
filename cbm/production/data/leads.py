"""Estimating smooth functions of the lead at a few leads (the knots), and interpolating between them."""

from collections.abc import Sequence

import numpy as np

KNOTS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048)


def knots(horizon: int, candidates: Sequence[int] = KNOTS) -> np.ndarray:
    """Return the knots for a horizon: the `candidates` up to `horizon` / 1.3, followed by `horizon` itself."""
    return np.array([*(lead for lead in candidates if lead * 1.3 <= horizon), horizon])


def interpolation(leads: np.ndarray, horizon: int) -> np.ndarray:
    """Return the matrix, [lead, knot], that interpolates values at the knots `leads` to leads 1 to `horizon`.

    Interpolation is linear between knots, and constant after the last.
    """
    every_lead = np.arange(1, horizon + 1)
    return np.stack([np.interp(every_lead, leads, row) for row in np.eye(len(leads))], axis=1)


def leads_near_knots(leads: np.ndarray) -> list[np.ndarray]:
    """Return, for each knot in `leads`, the indices (lead - 1) of all leads within 20% of that knot."""
    every = np.arange(1, leads[-1] + 1)
    return [np.flatnonzero(np.abs(every - lead) <= lead / 5) for lead in leads]
