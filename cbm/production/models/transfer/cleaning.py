"""`impute=kalman`: the data cleaning of the transfer-learning paper (section 3.1), using no later steps."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import signal

from cbm.production import rolling
from cbm.production.imputation import Imputer
from cbm.settings import Positive

GAINS = np.linspace(0.1, 1, 10)
WELLS_TO_FIT_ON = 32
MAD_TO_SIGMA = 1.4826


@dataclass
class KalmanCleaner(Imputer):
    """Removes outliers, interpolates across gaps, and smooths with a steady-state local-level Kalman filter.

    A zero is a shut-in and not a reading of the level, so it stays zero and the filter skips it.
    """

    threshold: Positive = 3.0
    span: Annotated[int, Field(ge=3, le=30)] = 15
    least_sigma: Positive = 0.02
    gains: list[float] = field(default_factory=list, init=False, repr=False)

    def fit(self, values: np.ndarray) -> None:
        """Choose each channel's Kalman gain by maximum likelihood, allowing each well its own noise variance."""
        values = values[:, :: math.ceil(values.shape[1] / WELLS_TO_FIT_ON)]
        self.gains = []
        for channel in np.moveaxis(values, -1, 0):
            valid = self._valid_readings(channel)
            interpolated = interpolate_gaps(valid)
            counts = np.isfinite(np.diff(valid, axis=0)).sum(axis=0)
            misfits = []
            for gain in GAINS:
                # Only predictions from a measured step count, because an interpolated value depends on the next one.
                predicted = np.where(np.isnan(valid), np.nan, steady_state_filter(interpolated, gain))[:-1]
                squared_errors = np.nansum((valid[1:] - predicted) ** 2, axis=0)
                misfits.append(counts @ np.log(squared_errors + 1e-12))
            self.gains.append(float(GAINS[np.argmin(misfits)]))

    def fill(self, values: np.ndarray) -> np.ndarray:
        """Return the filtered values. Unlike other imputers, this also changes the values that were measured."""
        cleaned = np.empty_like(values)
        for number, gain in enumerate(self.gains):
            channel = values[:, :, number]
            valid = self._valid_readings(channel)
            # Interpolation needs the end of a gap, which is in the future, so within a gap the last estimate is held.
            estimates = np.where(np.isnan(valid), np.nan, steady_state_filter(interpolate_gaps(valid), gain))
            cleaned[:, :, number] = rolling.carry(np.where(channel == 0, 0, estimates))
        return cleaned

    def save(self, folder: Path) -> None:
        (folder / "gains.json").write_text(json.dumps(self.gains))

    def load(self, folder: Path) -> None:
        self.gains = json.loads((folder / "gains.json").read_text())

    def _valid_readings(self, channel: np.ndarray) -> np.ndarray:
        """Return `channel` ([time, well]) with NaN in place of zeros and outliers.

        An outlier is far from both the recent median and the previous reading, so a real step change is accepted from
        its second reading on.
        """
        readings = np.where(channel == 0, np.nan, channel).astype(float)
        carried = rolling.carry(readings)
        known = np.nan_to_num(carried)
        median = rolling.lag(rolling.median(known, self.span), 1)
        spread = MAD_TO_SIGMA * rolling.lag(rolling.median(np.abs(known - median), self.span), 1)
        limit = self.threshold * np.maximum(spread, self.least_sigma * np.abs(median))
        from_median = np.abs(readings - median)
        from_previous = np.abs(readings - rolling.lag(carried, 1))
        far = np.minimum(from_median, from_previous) > limit
        enough_history = np.cumsum(~np.isnan(carried), axis=0) > 2 * self.span
        after_shut_in = rolling.lag(channel, 1) == 0
        return np.where(far & enough_history & ~after_shut_in, np.nan, readings)


def interpolate_gaps(values: np.ndarray) -> np.ndarray:
    """Interpolate linearly across the gaps in `values`, [time, well] (equation 10).

    The first and last values are extended to the ends. A well with no values is all zero.
    """
    steps = np.arange(len(values))
    interpolated = np.zeros(values.shape)
    for well, measured in enumerate(~np.isnan(values.T)):
        if measured.any():
            interpolated[:, well] = np.interp(steps, steps[measured], values[measured, well])
    return interpolated


def steady_state_filter(values: np.ndarray, gain: float) -> np.ndarray:
    """Smooth `values` ([time, well]) exponentially: each step moves the estimate by `gain` times the innovation."""
    return values[:1] + signal.lfilter([gain], [1, gain - 1], values - values[:1], axis=0)
