"""Whether a stated gas in place agrees with a well's records."""

import numpy as np

from cbm.life import series
from cbm.life.histories import DAYS_A_MONTH, MonthlyHistories

ASSURED_DAYS = 730  # a well is taken to have at least this long at its present rate left in the ground
MOST_DRAINED = 2.0  # times the gas under its own area: its neighbours' coal, and the error of the estimate


def credible(gas_in_place: np.ndarray, produced: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """Return the gas in place in m³, or NaN where the m³ `produced` and the present `rate` in m³/d contradict it."""
    shown = produced + ASSURED_DAYS * np.nan_to_num(rate)
    return np.where((gas_in_place > 0) & (shown <= MOST_DRAINED * gas_in_place), gas_in_place, np.nan)


def produced_and_rate(histories: MonthlyHistories) -> tuple[np.ndarray, np.ndarray]:
    """Return each well's gas so far in m³, and its mean rate over the last three months in m³/d."""
    rate = series.known_mean(histories.gas[-3:], axis=0)
    return np.nansum(histories.gas, axis=0) * DAYS_A_MONTH, np.nan_to_num(rate)
