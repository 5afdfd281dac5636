"""The loss of a neural forecaster, and the weights with which its training samples are drawn."""

import numpy as np
import torch
from torch import Tensor

from cbm.learning.trainer import Trainer
from cbm.production.inputs.samples import ForecastSamples
from cbm.production.inputs.windows import OutputScaling, Windows

BASELINE_SAMPLES = 5000
"""The number of samples on which the error of the base forecast is estimated."""


class Loss:
    """The error in m³/d at each lead, relative to that of the base forecast (the last rate, or the field's mean).

    This makes short leads, where errors are small, count as much as long ones. Large wells contribute most of the
    error, so they may be drawn more often and weighted down to compensate (importance sampling).

    A user's own loss is given rates divided by each well's scale, and is then weighted as the absolute error is.

    Args:
        trainer: Names the loss of one value.
        windows: The training inputs.
        samples: The training samples.

    Attributes:
        sampling_weights: [sample]: the best relative probability of drawing each training sample, with a mean of 1.
        weights: [lead, target]: the weight of each error.
    """

    def __init__(self, trainer: Trainer, windows: Windows, samples: ForecastSamples) -> None:
        self.trainer = trainer
        self.power = 2 if trainer.loss == "squared" else 1
        base, scale, _ = windows.output_scaling(samples.origins, samples.wells)
        water_weight = windows.recipe.water_weight
        target_weights = np.array([1 - water_weight, water_weight] if base.shape[1] > 1 else [1.0])
        self.sampling_weights = (scale / scale.mean(axis=0, dtype=float)) @ target_weights
        rows = np.random.default_rng(0).permutation(len(samples))[:BASELINE_SAMPLES]
        errors = torch.from_numpy(samples.take(rows).actual - base[rows, None]).abs() ** self.power
        # [lead, target], made non-decreasing with the lead.
        baseline_error = errors.nanmean(dim=0).nan_to_num().cummax(dim=0).values.numpy()
        baseline_error = np.maximum(baseline_error, (1e-3 * scale.mean(axis=0)) ** self.power)
        nearness = windows.recipe.nearness if trainer.scaling == "relative" else 0.0
        lead_weights = np.arange(1.0, len(baseline_error) + 1)[:, None] ** -nearness
        self.weights = (lead_weights / lead_weights.sum() * target_weights / baseline_error).astype(np.float32)

    def __call__(self, change: Tensor, scaling: OutputScaling, actual: np.ndarray, shares: np.ndarray) -> Tensor:
        """Return the loss of a batch.

        Args:
            change: The network's output, [batch, lead, target].
            scaling: Turns that output into rates.
            actual: The measured rates, [batch, lead, target], with NaN where there are none.
            shares: [batch]: each sample's weight in the sum. For a plain mean they are all 1 / batch.
        """

        def tensor(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array).to(change.device)

        base, scale, missing = scaling.base[:, None], scaling.scale[:, None], np.isnan(actual)
        weights = np.where(missing, 0, self.weights * (scale**self.power * shares.astype(np.float32)[:, None, None]))
        if isinstance(self.trainer.loss, str):
            values = self.trainer.penalty(change, tensor(np.where(missing, 0, (actual - base) / scale)))
        else:
            forecast = change + tensor(base / scale)
            values = self.trainer.penalty(forecast, forecast.detach().where(tensor(missing), tensor(actual / scale)))
        return values.flatten() @ tensor(weights.ravel())
