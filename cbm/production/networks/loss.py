"""The loss of a neural forecaster, and the weights with which its training samples are drawn."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cbm.learning.trainer import Trainer
from cbm.production.inputs.samples import ForecastSamples
from cbm.production.inputs.windows import OutputScaling, Windows

BASELINE_SAMPLES = 5000
"""The number of samples on which the error of the base forecast is estimated."""


class Targets(NamedTuple):
    """What a batch's outputs are compared with, in the network's own scale."""

    change: Tensor
    """[batch, lead, target]: the output that would be exactly right."""
    weights: Tensor
    """[batch, lead, target]: the weight of each error, which is 0 where nothing was measured."""
    to_zero: Tensor
    """[batch, 1, target]: the output that stands for a rate of zero."""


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

    def targets(self, scaling: OutputScaling, actual: np.ndarray, shares: np.ndarray, device: torch.device) -> Targets:
        """Prepare what the network's output is compared with.

        Args:
            scaling: Turns that output into rates.
            actual: The measured rates, [batch, lead, target], with NaN where there are none.
            shares: [batch]: each sample's weight in the sum. For a plain mean they are all 1 / batch.
            device: Where the network is.
        """
        base, scale, missing = scaling.base[:, None], scaling.scale[:, None], np.isnan(actual)
        weights = self.weights * (scale**self.power * shares.astype(np.float32)[:, None, None])
        arrays = np.where(missing, 0, (actual - base) / scale), np.where(missing, 0, weights), -base / scale
        return Targets(*(torch.from_numpy(np.ascontiguousarray(array)).to(device) for array in arrays))

    def __call__(self, change: Tensor, targets: Targets) -> Tensor:
        """Return the loss of the network's output `change`, which is [batch, lead, target]."""
        wanted = targets.change
        if not isinstance(self.trainer.loss, str):
            measured = targets.weights > 0
            wanted = wanted.where(measured, change.detach()) - targets.to_zero
            change = change.where(measured, change.detach()) - targets.to_zero
        return (self.trainer.penalty(change, wanted) * targets.weights).sum()
