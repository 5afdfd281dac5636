"""`Regressor`, the base class of every gas-content model, and the samples that it is trained on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cbm.settings import Settings


@dataclass(frozen=True)
class Samples:
    """Measurements of the target, such as gas content, each with a window of the well logs around its depth."""

    windows: np.ndarray
    """[sample, attribute, point]: each log attribute at each depth of the window, standardised."""
    target: np.ndarray
    """[sample]: the measured value, standardised with the training mean and standard deviation."""
    wells: np.ndarray
    """[sample]: an integer that identifies the well. The samples of one well are adjacent."""


class Regressor(Settings, ABC):
    """The base class of every gas-content model: a regression from a window of well logs to one value.

    Make a subclass a dataclass: its fields are then the keys of its YAML file in `conf/model/`. cbm fits a separate
    copy of the model for each fold, and does all scaling of inputs and outputs.
    """

    config_group = "model"

    @abstractmethod
    def fit(self, train: Samples, validation: Samples, name: str) -> None:
        """Train the model.

        Args:
            train: The training samples.
            validation: Samples from other wells. Use them only for early stopping or for choosing among alternatives.
            name: The label under which to report the loss curve, if the model has one.
        """

    @abstractmethod
    def predict(self, windows: np.ndarray) -> np.ndarray:
        """Predict the target for some windows.

        Args:
            windows: [sample, attribute, point], standardised like `Samples.windows`.

        Returns:
            [sample], standardised like `Samples.target`.
        """

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what `fit` learned into `folder`, which already exists. Do not use pickle."""

    @abstractmethod
    def load(self, folder: Path, attributes: int, points: int) -> None:
        """Restore what `save` wrote. It is called on a new model with the same settings, instead of `fit`.

        Args:
            folder: The folder that `save` wrote to.
            attributes: The number of attributes in a window.
            points: The number of depths in a window.
        """
