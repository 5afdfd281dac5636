"""A network's loss, in real units, and the chances with which its samples are drawn."""

import numpy as np
import torch
from torch import Tensor

from cbm.learning.trainer import Trainer
from cbm.production.inputs.samples import Samples
from cbm.production.inputs.windows import Windows

PROBE = 5000  # samples on which the errors of the base forecast are measured


class Loss:
    """Each lead's error is measured against that of the base forecast (the last rate, or the field's mean).

    So near leads, where errors are small, count as much as far ones. Large wells make most of the error: they are
    drawn more often, and weighted down to match.
    """

    def __init__(self, trainer: Trainer, windows: Windows, samples: Samples, device: torch.device) -> None:
        self.trainer, self.device = trainer, device
        base, scale, _ = windows.anchors(samples.origins, samples.wells)
        water = windows.recipe.water_weight
        shares = np.array([1 - water, water] if base.shape[1] > 1 else [1.0])
        self.chances = (scale / scale.mean(axis=0, dtype=float)) @ shares
        rows = np.random.default_rng(0).permutation(len(samples))[:PROBE]
        errors = trainer.penalty(torch.from_numpy(samples.take(rows).actual - base[rows, None]))
        usual = errors.nanmean(dim=0).nan_to_num().cummax(dim=0).values  # [lead, target]
        least = trainer.penalty(torch.from_numpy(1e-3 * scale.mean(axis=0)))
        nearness = windows.recipe.nearness if trainer.scaling == "relative" else 0.0
        near = torch.arange(1, len(usual) + 1)[:, None] ** -nearness
        weights = near / near.mean() * torch.tensor(shares, dtype=torch.float32)
        self.weights = (weights / torch.maximum(usual, least)).to(device)

    def of_drawn(self, rates: Tensor, actual: np.ndarray, rows: np.ndarray) -> Tensor:
        chances = torch.tensor(self.chances[rows], dtype=torch.float32, device=self.device)
        return (self._by_sample(rates, actual) / chances).mean()

    def of_all(self, rates: Tensor, actual: np.ndarray) -> float:
        return float(self._by_sample(rates, actual).mean())

    def _by_sample(self, rates: Tensor, actual: np.ndarray) -> Tensor:
        measured = torch.from_numpy(actual).to(self.device)
        error = torch.where(measured.isnan(), 0, rates - measured.nan_to_num())
        return (self.trainer.penalty(error) * self.weights).sum(dim=-1).mean(dim=-1)
