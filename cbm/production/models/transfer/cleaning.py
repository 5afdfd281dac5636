"""`impute=kalman`: the transfer paper's cleaning (section 3.1), with no step reading a later one."""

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
    """Drops outliers, bridges gaps with straight lines, and runs a local-level Kalman filter in its steady state.

    A zero is a shut-in, and no reading of the level: it stays zero, and the filter passes over it.
    """

    threshold: Positive = 3.0
    span: Annotated[int, Field(ge=3, le=30)] = 15
    least_sigma: Positive = 0.02
    gains: list[float] = field(default_factory=list, init=False, repr=False)

    def fit(self, values: np.ndarray) -> None:
        """Each channel's gain of greatest likelihood, where each well has a noise variance of its own."""
        values = values[:, :: math.ceil(values.shape[1] / WELLS_TO_FIT_ON)]
        self.gains = []
        for channel in np.moveaxis(values, -1, 0):
            levels = self._levels(channel)
            bridged, counts = bridge(levels), np.isfinite(np.diff(levels, axis=0)).sum(axis=0)
            misfits = []
            for gain in GAINS:
                # Only steps after a measured one count: a bridge already knows the step that closes it.
                predicted = np.where(np.isnan(levels), np.nan, steady_filter(bridged, gain))[:-1]
                misfits.append(counts @ np.log(np.nansum((levels[1:] - predicted) ** 2, axis=0) + 1e-12))
            self.gains.append(float(GAINS[np.argmin(misfits)]))

    def fill(self, values: np.ndarray) -> np.ndarray:
        cleaned = np.empty_like(values)
        for number, gain in enumerate(self.gains):
            channel = values[:, :, number]
            levels = self._levels(channel)
            # A bridge needs the far side of its gap, so inside the gap the last estimate stands.
            estimates = np.where(np.isnan(levels), np.nan, steady_filter(bridge(levels), gain))
            cleaned[:, :, number] = rolling.carry(np.where(channel == 0, 0, estimates))
        return cleaned

    def save(self, folder: Path) -> None:
        (folder / "gains.json").write_text(json.dumps(self.gains))

    def load(self, folder: Path) -> None:
        self.gains = json.loads((folder / "gains.json").read_text())

    def _levels(self, channel: np.ndarray) -> np.ndarray:
        """[time, well], with NaN for zeros and outliers.

        An outlier lies far from both the recent median and the reading before it, so that a real step in the rate is
        believed on its second reading.
        """
        readings = np.where(channel == 0, np.nan, channel).astype(float)
        carried = rolling.carry(readings)
        known = np.nan_to_num(carried)
        median = rolling.lag(rolling.median(known, self.span), 1)
        spread = MAD_TO_SIGMA * rolling.lag(rolling.median(np.abs(known - median), self.span), 1)
        limit = self.threshold * np.maximum(spread, self.least_sigma * np.abs(median))
        far = np.minimum(np.abs(readings - median), np.abs(readings - rolling.lag(carried, 1))) > limit
        judged = np.cumsum(~np.isnan(carried), axis=0) > 2 * self.span
        return np.where(far & judged & (rolling.lag(channel, 1) != 0), np.nan, readings)


def bridge(values: np.ndarray) -> np.ndarray:
    """Equation 10, on [time, well]. Ends are held level, and a well with no value is zero."""
    steps, bridged = np.arange(len(values)), np.zeros(values.shape)
    for well, measured in enumerate(~np.isnan(values.T)):
        if measured.any():
            bridged[:, well] = np.interp(steps, steps[measured], values[measured, well])
    return bridged


def steady_filter(values: np.ndarray, gain: float) -> np.ndarray:
    """The estimate moves by `gain` of each surprise, from the first value on."""
    return values[:1] + signal.lfilter([gain], [1, gain - 1], values - values[:1], axis=0)
