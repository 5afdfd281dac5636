"""The transfer paper's network, and how it learns."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from cbm.learning.progress import Epoch, watching
from cbm.learning.trainer import Objective, Trainer
from cbm.production.models.transfer.examples import Examples
from cbm.production.models.transfer.mmd import squared_mmd

MOST_MEASURED = 256  # windows on each side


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
    stops: bool = False
    """Whether the term also counts in the choice of the epoch."""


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
        loss = task_loss(network(tensor(held.windows()))[0], held.actual())
        if alignment and alignment.stops:
            loss += alignment.weight * hidden_mmd(network, train, alignment.windows)
        return float(loss)

    groups = [
        {"params": network.lstm.parameters(), "lr": rates.lstm},
        {"params": network.head.parameters(), "lr": rates.head},
    ]
    epochs: list[Epoch] = []
    with watching(epochs.append):
        trainer.fit("LSTM", network.to(device), [Objective(groups, training_loss)], len(train), validation_loss)
    network.cpu().zero_grad()
    return epochs


def hidden_mmd(network: Lstm, target: Examples, source: np.ndarray) -> float:
    """The MMD² of equation 9, between the last hidden states of a target's windows and of the source's."""
    if min(len(target), len(source)) < 2:
        return math.nan
    source = source[:: math.ceil(len(source) / MOST_MEASURED)]
    device = network.head.weight.device
    with torch.no_grad():
        windows = target.thinned(MOST_MEASURED).windows(), source
        return float(squared_mmd(*(network(torch.from_numpy(each).to(device))[1] for each in windows)))


def converged(epochs: list[Epoch]) -> bool:
    return not any(epoch.out_of_budget for epoch in epochs)


@lru_cache(maxsize=64)
def pretrained(shape: Shape, trainer: Trainer, rates: Rates, train: Examples, held: Examples) -> tuple[Lstm, bool]:
    """And whether it converged.

    Cached, since targets share sources, and so do the arms of an experiment. Copy the network before changing it.
    """
    network = Lstm(shape, trainer.seed)
    return network, converged(learn(network, trainer, rates, train, held))
