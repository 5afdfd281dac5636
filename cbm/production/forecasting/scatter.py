"""How far single days fall from their month's level. Paths are drawn by month, so a day's range adds this."""

import numpy as np

from cbm.production import rolling
from cbm.production.data.step import Step
from cbm.production.forecasting.paths import Cases

DAYS, LEVEL_DAYS = 180, 15


def scatter_of(rates: np.ndarray, step: Step) -> np.ndarray:
    """[side, series, 1, target]: the shares of the level by which a tenth of recent days lay below, and above it."""
    if step is Step.MONTH:
        return np.zeros((2, rates.shape[1], 1, rates.shape[2]), np.float32)
    recent = rolling.carry(rolling.tail(rates, DAYS)).reshape(min(len(rates), DAYS), -1)
    trailing = rolling.median(np.nan_to_num(recent), LEVEL_DAYS)
    level = trailing[np.minimum(np.arange(len(recent)) + LEVEL_DAYS // 2, len(recent) - 1)]  # centred on the day
    known = (level > 0) & ~np.isnan(recent)
    departures = np.sort(np.where(known, recent / np.where(known, level, 1) - 1, np.inf), axis=0)
    ranks = (np.array([[0.1], [0.9]]) * known.sum(axis=0)).astype(int)
    sides = np.abs(np.nan_to_num(np.take_along_axis(departures, ranks, axis=0), posinf=0))
    return sides.clip(0, 1).reshape(2, rates.shape[1], 1, rates.shape[2]).astype(np.float32)


def scattered(cases: Cases, scatter: np.ndarray) -> Cases:
    """A month's level and a day's departure from it err independently."""
    below = np.hypot(cases.p50 - cases.p90, scatter[0] * cases.p90)
    above = np.hypot(cases.p10 - cases.p50, scatter[1] * cases.p10)
    return Cases(np.maximum(cases.p50 - below, 0), cases.p50, cases.p50 + above)
