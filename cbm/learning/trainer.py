"""The one training loop, and the settings of the `trainer` config group."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from cbm.errors import Diverged, UserError
from cbm.learning.progress import Epoch, announce
from cbm.settings import Chance, Count, NotNegative, Positive, Settings, Whole

OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.Adam, fused=True),
    "adamw": partial(torch.optim.AdamW, fused=True),
    "rmsprop": torch.optim.RMSprop,
}
MAX_PASSES = 8  # over a small data set in one epoch, so that early stopping still gets its say
WARM_UP = 0.05  # share of the steps, under the cosine schedule


@dataclass(frozen=True)
class Objective:
    """A loss with an optimiser of its own. Most models have one; a GAN has two."""

    parameters: Iterable[Any]
    """Tensors, or torch's parameter groups where layers have different rates."""
    loss: Callable[[np.ndarray], torch.Tensor]
    """From the indices of a batch of samples."""
    every: int = 1
    """Take a step on every n-th batch."""


@dataclass(frozen=True)
class Trainer(Settings):
    """conf/trainer/default.yaml explains each setting."""

    config_group = "trainer"

    epochs: Count = 8
    epoch_size: Count | None = 5120
    batch_size: Count = 256
    max_steps: Count | None = None
    patience: Count | None = None
    optimizer: Literal["adam", "adamw", "rmsprop"] = "adamw"
    learning_rate: Positive = 0.003
    weight_decay: NotNegative = 3.0
    schedule: Literal["constant", "cosine", "exponential"] = "cosine"
    decay: Positive = 0.98
    clip: NotNegative | None = 1.0
    loss: Literal["absolute", "squared"] = "absolute"
    scaling: Literal["relative", "zscore"] = "relative"
    device: str = "auto"
    seed: Whole = 0
    least_epoch_size: Count | None = None
    tolerance: Chance = 0.0
    grows_past: Count | None = 500

    @property
    def torch_device(self) -> torch.device:
        if self.device == "auto":
            return torch.device("cuda" if torch.cuda.is_available() else "cpu")
        if self.device.partition(":")[0] not in ("cpu", "cuda"):
            raise UserError(f"trainer.device={self.device} is unknown. Use auto, cpu, cuda or cuda:N.")
        if self.device != "cpu" and not torch.cuda.is_available():
            raise UserError(f"trainer.device={self.device}, but torch finds no GPU. Use trainer.device=cpu.")
        return torch.device(self.device)

    def for_wells(self, count: int) -> Self:
        """With the epochs that a field of so many wells gets."""
        if self.epoch_size is None or self.grows_past is None or count <= self.grows_past:
            return self
        return replace(self, epoch_size=round(self.epoch_size * math.sqrt(count / self.grows_past)))

    def penalty(self, error: torch.Tensor) -> torch.Tensor:
        return error.abs() if self.loss == "absolute" else error.square()

    def fit(
        self,
        name: str,
        module: nn.Module,
        objectives: Sequence[Objective],
        samples: int,
        validate: Callable[[], float] | None,
        weights: np.ndarray | None = None,
    ) -> None:
        """Train `module` in place, and leave it in evaluation mode with its best weights by `validate`.

        Samples are drawn in proportion to `weights`, where given. The last objective's loss is the one reported.
        Seed torch before building the module.
        """
        rng = np.random.default_rng(self.seed)
        size, batches, steps = self._budget(samples)
        epochs = math.ceil(steps / batches)
        if self.epoch_size is None and weights is not None and not np.ptp(weights):
            weights = None  # a pass takes every sample once, and weighted draws would miss a third of them
        optimizers = [
            OPTIMIZERS[self.optimizer](objective.parameters, lr=self.learning_rate, weight_decay=self.weight_decay)
            for objective in objectives
        ]
        groups = [(group, group["lr"]) for optimizer in optimizers for group in optimizer.param_groups]

        def score() -> float:
            module.eval()
            with torch.no_grad():
                return validate() if validate else math.nan

        best, best_epoch, best_state = score(), 0, copy.deepcopy(module.state_dict())
        last_gain, last_gain_epoch = best, 0
        with tqdm(total=steps, desc=name, unit="step", leave=False, disable=None, delay=1) as bar:
            for epoch in range(1, epochs + 1):
                module.train()
                losses = []
                drawn = np.array_split(_draw(rng, samples, size, weights), batches)
                for step, batch in zip(range((epoch - 1) * batches, steps), drawn, strict=False):
                    for group, rate in groups:
                        group["lr"] = rate * self._rate_factor(step, steps, epoch)
                    for objective, optimizer in zip(objectives, optimizers, strict=True):
                        if step % objective.every == 0:
                            loss = self._step(objective.loss(batch), optimizer)
                            if objective is objectives[-1]:
                                losses.append(loss)
                    bar.update()
                if not np.isfinite(losses).all():
                    raise Diverged(f"Training {name} diverged in epoch {epoch}. Lower trainer.learning_rate.")
                val_loss = score()
                if validate and not math.isfinite(val_loss):
                    raise Diverged(
                        f"The validation loss of {name} is {val_loss} in epoch {epoch}, so no weights can be chosen. "
                        "Lower trainer.learning_rate, or look for impossible values in the validation data."
                    )
                if math.isnan(best) or val_loss < best:
                    best, best_epoch, best_state = val_loss, epoch, copy.deepcopy(module.state_dict())
                if math.isnan(last_gain) or val_loss < last_gain - self.tolerance * abs(last_gain):
                    last_gain, last_gain_epoch = val_loss, epoch
                stalled = self.patience is not None and epoch - last_gain_epoch >= self.patience
                ends = stalled or epoch == epochs
                cut_short = ends and validate is not None and not self._converged(stalled, epoch * size, samples)
                train_loss = float(np.mean(losses)) if losses else math.nan
                count = sum(weight.numel() for weight in module.parameters())
                announce(Epoch(name, epoch, train_loss, val_loss, cut_short, best_epoch, groups[-1][0]["lr"], count))
                bar.set_postfix(val_loss=f"{val_loss:.4g}")
                if stalled:
                    break
        module.load_state_dict(best_state)

    def _converged(self, stalled: bool, drawn: int, samples: int) -> bool:
        """Of a fit that has ended."""
        if self.schedule == "cosine":  # it is planned to end with its budget, unless max_steps has cut that
            planned = self.epochs * math.ceil(self._epoch_size(samples) / self.batch_size)
            return stalled or planned <= (self.max_steps or planned)
        # A loss that stalls before the data have been seen once has stalled by chance.
        return stalled and drawn >= samples

    def _epoch_size(self, samples: int) -> int:
        if self.epoch_size is None:
            return samples * math.ceil((self.least_epoch_size or 1) / samples)
        return min(self.epoch_size, MAX_PASSES * samples)

    def _budget(self, samples: int) -> tuple[int, int, int]:
        """The samples and the batches of an epoch, and the steps in all."""
        size = self._epoch_size(samples)
        batches = math.ceil(size / self.batch_size)
        if self.max_steps is None or self.epochs * batches <= self.max_steps:
            return size, batches, self.epochs * batches
        batches = min(batches, math.ceil(self.max_steps / 2))  # so that there are two epochs to choose between
        return min(size, batches * self.batch_size), batches, self.max_steps

    def _step(self, loss: torch.Tensor, optimizer: torch.optim.Optimizer) -> float:
        optimizer.zero_grad()
        loss.backward()
        if self.clip:
            nn.utils.clip_grad_norm_([p for group in optimizer.param_groups for p in group["params"]], self.clip)
        optimizer.step()
        return loss.item()

    def _rate_factor(self, step: int, steps: int, epoch: int) -> float:
        if self.schedule == "cosine":
            return min(1.0, (step + 1) / (WARM_UP * steps)) * (1 + math.cos(math.pi * step / steps)) / 2
        return self.decay ** (epoch - 1) if self.schedule == "exponential" else 1.0


def _draw(rng: np.random.Generator, samples: int, size: int, weights: np.ndarray | None) -> np.ndarray:
    if weights is not None:
        return rng.choice(samples, size, p=weights / weights.sum(dtype=float))
    return np.concatenate([rng.permutation(samples) for _ in range(math.ceil(size / samples))])[:size]
