"""The loss of a neural forecaster, and the weights with which its training samples are drawn."""

import numpy as np
import torch
from torch import Tensor

from cbm.learning.trainer import Trainer
from cbm.production.inputs.samples import ForecastSamples
from cbm.production.inputs.windows import Windows

BASELINE_SAMPLES = 5000
"""The number of samples on which the error of the base forecast is estimated."""


class Loss:
    """The error in m³/d at each lead, relative to that of the base forecast (the last rate, or the field's mean).

    This makes short leads, where errors are small, count as much as long ones. Large wells contribute most of the
    error, so they are drawn more often and weighted down to compensate (importance sampling).

    Args:
        trainer: Chooses absolute or squared error.
        windows: The training inputs.
        samples: The training samples.
        device: Where the network is trained.

    Attributes:
        sampling_weights: [sample]: the relative probability of drawing each training sample, with a mean of 1.
        weights: [lead, target]: the weight of each error.
    """

    def __init__(self, trainer: Trainer, windows: Windows, samples: ForecastSamples, device: torch.device) -> None:
        self.trainer, self.device = trainer, device
        base, scale, _ = windows.output_scaling(samples.origins, samples.wells)
        water_weight = windows.recipe.water_weight
        target_weights = np.array([1 - water_weight, water_weight] if base.shape[1] > 1 else [1.0])
        self.sampling_weights = (scale / scale.mean(axis=0, dtype=float)) @ target_weights
        rows = np.random.default_rng(0).permutation(len(samples))[:BASELINE_SAMPLES]
        errors = trainer.penalty(torch.from_numpy(samples.take(rows).actual - base[rows, None]))
        # [lead, target], made non-decreasing with the lead.
        baseline_error = errors.nanmean(dim=0).nan_to_num().cummax(dim=0).values
        error_floor = trainer.penalty(torch.from_numpy(1e-3 * scale.mean(axis=0)))
        nearness = windows.recipe.nearness if trainer.scaling == "relative" else 0.0
        lead_weights = torch.arange(1, len(baseline_error) + 1)[:, None] ** -nearness
        weights = lead_weights / lead_weights.mean() * torch.tensor(target_weights, dtype=torch.float32)
        self.weights = (weights / torch.maximum(baseline_error, error_floor)).to(device)

    def training(self, rates: Tensor, actual: np.ndarray, rows: np.ndarray) -> Tensor:
        """Return the loss of a training batch that was drawn with `sampling_weights`.

        Args:
            rates: The forecasts, [batch, lead, target].
            actual: The measured rates in the same shape, with NaN where there are none.
            rows: [batch]: the samples' indices in the training set.
        """
        sampling_weights = torch.tensor(self.sampling_weights[rows], dtype=torch.float32, device=self.device)
        return (self._by_sample(rates, actual) / sampling_weights).mean()

    def validation(self, rates: Tensor, actual: np.ndarray) -> float:
        """Return the mean loss of the forecasts `rates` against `actual`, both [sample, lead, target]."""
        return float(self._by_sample(rates, actual).mean())

    def _by_sample(self, rates: Tensor, actual: np.ndarray) -> Tensor:
        measured = torch.from_numpy(actual).to(self.device)
        error = torch.where(measured.isnan(), 0, rates - measured.nan_to_num())
        return (self.trainer.penalty(error) * self.weights).sum(dim=-1).mean(dim=-1)
