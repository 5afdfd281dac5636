"""The contract of this task's models."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cbm.settings import Settings
from cbm.surrogate.cases import Curves


class Proxy(Settings, ABC):
    config_group = "model"

    @abstractmethod
    def fit(self, train: Curves, validation: Curves) -> None:
        """Learn each phase of `train`. `validation` may choose when to stop."""

    @abstractmethod
    def predict(self, bhp: np.ndarray) -> dict[str, np.ndarray]:
        """From `Curves.bhp` to `Curves.volumes`. No step's volume may depend on a later step's pressure."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def load(self, folder: Path, phases: Sequence[str]) -> None: ...
