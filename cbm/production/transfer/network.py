"""The transfer paper's network, and how it learns."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from cbm.learning.progress import Epoch, watching
from cbm.learning.trainer import Objective, Trainer
from cbm.production.transfer.examples import Examples
from cbm.production.transfer.mmd import squared_mmd


@dataclass(frozen=True)
class Shape:
    features: int
    hidden: int
    layers: int
    horizon: int
    relative: bool
    """Whether inputs and outputs are changes from the window's last step. The paper's are levels."""


@dataclass(frozen=True)
class Rates:
    lstm: float
    head: float


@dataclass(frozen=True)
class Alignment:
    """The second term of equation 9."""

    windows: np.ndarray
    """The source's, [example, step, feature]."""
    weight: float


class Lstm(nn.Module):
    def __init__(self, shape: Shape, seed: int = 0) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.relative = shape.relative
        self.lstm = nn.LSTM(shape.features, shape.hidden, shape.layers, batch_first=True)
        self.head = nn.Linear(shape.hidden, shape.horizon)

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """Scaled gas [batch, lead], and the last hidden state [batch, hidden]."""
        base = windows[:, -1:] if self.relative else torch.zeros_like(windows[:, -1:])
        state = self.lstm(windows - base)[0][:, -1]
        return base[..., 0] + self.head(state), state


def learn(
    network: Lstm, trainer: Trainer, rates: Rates, train: Examples, held: Examples, alignment: Alignment | None = None
) -> list[Epoch]:
    """Train in place, stopping on `held`. The epochs are returned and not announced, since one model has many fits."""
    device, rng = trainer.torch_device, np.random.default_rng(trainer.seed)

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(device)

    def task_loss(gas: Tensor, actual: np.ndarray) -> Tensor:
        measured = tensor(actual)
        return trainer.penalty((gas[:, : measured.shape[1]] - measured.nan_to_num())[~measured.isnan()]).mean()

    def training_loss(rows: np.ndarray) -> Tensor:
        if alignment is None:
            return task_loss(network(tensor(train.windows(rows)))[0], train.actual(rows))
        drawn = alignment.windows[rng.permutation(len(alignment.windows))[: len(rows)]]
        gas, state = network(tensor(np.concatenate([train.windows(rows), drawn])))
        apart = squared_mmd(state[: len(rows)], state[len(rows) :])
        return task_loss(gas[: len(rows)], train.actual(rows)) + alignment.weight * apart

    def validation_loss() -> float:
        return float(task_loss(network(tensor(held.windows()))[0], held.actual()))

    groups = [
        {"params": network.lstm.parameters(), "lr": rates.lstm},
        {"params": network.head.parameters(), "lr": rates.head},
    ]
    epochs: list[Epoch] = []
    with watching(epochs.append):
        trainer.fit("LSTM", network.to(device), [Objective(groups, training_loss)], len(train), validation_loss)
    network.cpu().zero_grad()
    return epochs


@lru_cache(maxsize=64)
def pretrained(shape: Shape, trainer: Trainer, rates: Rates, train: Examples, held: Examples) -> Lstm:
    """Cached, since targets share sources, and so do the arms of an experiment. Copy it before changing it."""
    network = Lstm(shape, trainer.seed)
    learn(network, trainer, rates, train, held)
    return network
