"""Stepwise choice of attributes by a small network."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cbm.gas_content.models.regressor import Samples
from cbm.learning.progress import watching
from cbm.learning.trainer import Objective, Trainer

HIDDEN = 16


class _Candidates(nn.Module):
    """One network for each set of inputs, trained side by side from the same start."""

    def __init__(self, masks: Tensor) -> None:
        super().__init__()
        sets, inputs = masks.shape
        self.masks = masks[:, :, None]
        sizes = ((inputs, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, 1))
        self.weights = nn.ParameterList([(torch.randn(size) / size[0] ** 0.5).repeat(sets, 1, 1) for size in sizes])
        self.biases = nn.ParameterList([torch.zeros(sets, 1, size[1]) for size in sizes])

    def forward(self, values: Tensor) -> Tensor:
        """[sample, attribute] to [set, sample]."""
        values = values @ (self.weights[0] * self.masks) + self.biases[0]
        for weight, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            values = nn.functional.leaky_relu(values, 0.2) @ weight + bias
        return values[..., 0]


def stepwise(names: list[str], train: Samples, validation: Samples, seed: int, max_steps: int | None) -> pd.DataFrame:
    """A row for each count of attributes, with the one whose addition lowers the training error most.

    Errors are on the scale of `Samples.target`. `val_error` is the standard error of `val_mae` over wells.
    """
    trainer = Trainer(1, 128 * 120, 128, max_steps, learning_rate=0.02, schedule="cosine", seed=seed)
    x, x_val = (torch.tensor(part.windows[:, :, part.windows.shape[2] // 2]) for part in (train, validation))
    y = torch.tensor(train.target, dtype=torch.float32)
    chosen: list[int] = []
    rows = []
    while left := [at for at in range(len(names)) if at not in chosen]:
        masks = torch.eye(len(names))[left]
        masks[:, chosen] = 1
        networks = _fit(masks, x, y, trainer)
        with torch.no_grad():
            errors = (networks(x) - y).abs().mean(dim=1).numpy()
            best = int(errors.argmin())
            missed = np.abs(networks(x_val)[best].numpy() - validation.target)
        chosen.append(left[best])
        by_well = pd.Series(missed).groupby(validation.wells).mean()
        rows.append((len(chosen), names[left[best]], float(errors[best]), missed.mean(), by_well.sem()))
    return pd.DataFrame(rows, columns=["count", "attribute", "train_mae", "val_mae", "val_error"])


def _fit(masks: Tensor, x: Tensor, y: Tensor, trainer: Trainer) -> _Candidates:
    torch.manual_seed(trainer.seed)
    networks = _Candidates(masks)

    def loss(batch: np.ndarray) -> Tensor:
        rows = batch % len(y)  # a small table is gone through many times, so that it gets as many steps as a large one
        return (networks(x[rows]) - y[rows]).abs().mean(1).sum()

    objective = Objective(networks.parameters(), loss)
    with watching(None):
        trainer.fit("selection", networks, [objective], max(len(y), trainer.epoch_size or 0), None)
    return networks


def best_of(curve: pd.DataFrame) -> list[str]:
    """The attributes up to the lowest validation error."""
    return list(curve["attribute"][: int(curve["val_mae"].argmin()) + 1])
