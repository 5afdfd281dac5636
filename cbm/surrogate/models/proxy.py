"""`Proxy`, the base class of every surrogate model of a reservoir simulator."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cbm.settings import Settings
from cbm.surrogate.cases import Curves


class Proxy(Settings, ABC):
    """The base class of every surrogate model: from a bottom-hole pressure schedule to cumulative production.

    A *case* is one run of the simulator, and a *phase* is gas or water. All cases are on the same time grid. Make a
    subclass a dataclass: its fields are then the keys of its YAML file in `conf/model/`.
    """

    config_group = "model"

    @abstractmethod
    def fit(self, train: Curves, validation: Curves) -> None:
        """Train the model to predict every phase in `train.volumes`.

        Args:
            train: The training cases.
            validation: Other cases. Use them only for early stopping or for choosing among alternatives.
        """

    @abstractmethod
    def predict(self, bhp: np.ndarray) -> dict[str, np.ndarray]:
        """Predict the cumulative production under some pressure schedules.

        Args:
            bhp: [case, step]: the mean bottom-hole pressure over each step in MPa, on the time grid of training.

        Returns:
            For each phase, cumulative m³ as [case, step]. A step's volume must not depend on any later pressure.
        """

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what `fit` learned into `folder`, which already exists. Do not use pickle."""

    @abstractmethod
    def load(self, folder: Path, phases: Sequence[str]) -> None:
        """Restore what `save` wrote. It is called on a new model with the same settings, instead of `fit`.

        Args:
            folder: The folder that `save` wrote to.
            phases: The phases that the model was trained on.
        """
