"""A linear autoregression on gas: one least-squares fit a lead, shared by all wells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.production.inputs.samples import Samples
from cbm.settings import Count

MAX_SAMPLES = 100_000
RIDGE = 1e-6  # of the mean squared input: enough to settle constant wells


@dataclass
class Linear(Forecaster):
    lags: Count | None = None

    def fit(self, train: Field, validation: Holdout) -> None:
        self.horizon, lags = validation.horizon, self.lags or train.step.pick(day=30, month=6)
        samples = Samples.training(train, self.targets, self.horizon)
        samples = samples.take(np.arange(0, len(samples), math.ceil(len(samples) / MAX_SAMPLES)))
        past = _past(train.channel("gas"), samples.origins, samples.wells, lags)
        change = samples.actual[..., 0] - past[:, -1:]
        whole = past.T @ past
        ridge = (RIDGE * np.trace(whole) / lags + 1e-12) * np.eye(lags)
        self.weights = np.empty((lags, self.horizon))
        for lead in range(self.horizon):
            gaps = past[np.isnan(change[:, lead])]
            self.weights[:, lead] = np.linalg.solve(
                whole - gaps.T @ gaps + ridge, np.nan_to_num(change[:, lead]) @ past
            )
        self.weights[-1] += 1

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        gas = rolling.tail(history.channel("gas"), len(self.weights))
        past = _past(gas, np.full(len(wells), len(gas) - 1), history.positions(wells), len(self.weights))
        return np.maximum(past @ self.weights[:, :horizon], 0)[..., None]

    def save(self, folder: Path) -> None:
        np.save(folder / "weights.npy", self.weights)

    def load(self, folder: Path) -> None:
        self.weights = np.load(folder / "weights.npy")
        self.horizon = self.weights.shape[1]


def _past(gas: np.ndarray, origins: np.ndarray, wells: np.ndarray, lags: int) -> np.ndarray:
    """[sample, lag]. Gaps hold the value before them, and the steps before a well's first record hold that record."""
    steps = np.maximum(origins[:, None] - np.arange(lags)[::-1], np.isnan(gas).argmin(axis=0)[wells, None])
    return np.nan_to_num(rolling.carry(gas)[steps, wells[:, None]]).astype(float)
