"""The contract of this task's models."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cbm.settings import Settings


@dataclass(frozen=True)
class Samples:
    windows: np.ndarray
    """[sample, attribute, point], standardised."""
    target: np.ndarray
    """[sample], less the training mean and over the training spread."""
    wells: np.ndarray
    """[sample]: the well's number. A well's samples lie together."""


class Regressor(Settings, ABC):
    config_group = "model"

    @abstractmethod
    def fit(self, train: Samples, validation: Samples, name: str) -> None:
        """`validation` is of other wells, and may choose when to stop. `name` labels a loss curve."""

    @abstractmethod
    def predict(self, windows: np.ndarray) -> np.ndarray:
        """[sample], on the scale of `Samples.target`."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def load(self, folder: Path, attributes: int, points: int) -> None: ...
