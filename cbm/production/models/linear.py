"""A linear autoregression on gas, with one least-squares fit for each lead, shared by all wells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.production.inputs.samples import ForecastSamples
from cbm.settings import Count

MAX_SAMPLES = 100_000
RIDGE = 1e-6
"""The ridge penalty, relative to the inputs' mean sum of squares. It keeps the fit solvable for constant rates."""


@dataclass
class Linear(Forecaster):
    """`model=linear`. `lags` is the number of past steps that it reads; None means 30 days or 6 months."""

    lags: Count | None = None

    def fit(self, train: Field, validation: Holdout) -> None:
        self.horizon = validation.horizon
        lags = self.lags or train.step.pick(day=30, month=6)
        samples = ForecastSamples.training(train, self.targets, self.horizon)
        stride = math.ceil(len(samples) / MAX_SAMPLES)
        samples = samples.take(np.arange(0, len(samples), stride))
        past = _lagged_rates(train.channel("gas"), samples.origins, samples.wells, lags)
        change = samples.actual[..., 0] - past[:, -1:]
        gram = past.T @ past
        ridge = (RIDGE * np.trace(gram) / lags + 1e-12) * np.eye(lags)
        self.weights = np.empty((lags, self.horizon))
        for lead in range(self.horizon):
            # Remove the samples that have no measurement at this lead from the normal equations.
            gaps = past[np.isnan(change[:, lead])]
            lead_gram = gram - gaps.T @ gaps + ridge
            self.weights[:, lead] = np.linalg.solve(lead_gram, np.nan_to_num(change[:, lead]) @ past)
        self.weights[-1] += 1  # the fit was to the change from the last rate

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        lags = len(self.weights)
        gas = rolling.tail(history.channel("gas"), lags)
        origins = np.full(len(wells), len(gas) - 1)
        past = _lagged_rates(gas, origins, history.positions(wells), lags)
        return np.maximum(past @ self.weights[:, :horizon], 0)[..., None]

    def save(self, folder: Path) -> None:
        np.save(folder / "weights.npy", self.weights)

    def load(self, folder: Path) -> None:
        self.weights = np.load(folder / "weights.npy")
        self.horizon = self.weights.shape[1]


def _lagged_rates(gas: np.ndarray, origins: np.ndarray, wells: np.ndarray, lags: int) -> np.ndarray:
    """Return the last `lags` rates of each sample, [sample, lag], forward-filled and padded with the first record."""
    first_record = np.isnan(gas).argmin(axis=0)
    steps = np.maximum(origins[:, None] - np.arange(lags)[::-1], first_record[wells, None])
    return np.nan_to_num(rolling.carry(gas)[steps, wells[:, None]]).astype(float)
