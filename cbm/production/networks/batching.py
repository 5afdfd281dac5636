"""How a network's training samples are drawn, and turned into batches for the network and the loss."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cbm.production.inputs.samples import ForecastSamples
from cbm.production.inputs.windows import Windows
from cbm.production.networks.loss import Loss, Targets
from cbm.production.networks.parts import Batch

Batcher = Callable[[np.ndarray, np.ndarray, torch.device], Batch]
"""Builds a `Batch` on a device, from each sample's origin (a step index) and well (a position)."""


class Draws(NamedTuple):
    """What the trainer draws to make a batch: single samples, or groups of them."""

    size: int
    """How many there are to draw from."""
    weights: np.ndarray | None
    """[size]: the relative chance of each, or None for the same chance."""
    rows: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
    """From the drawn indices to the batch's samples, and each sample's weight in the batch's loss."""


class Prepared(NamedTuple):
    """One batch, ready for the network and the loss."""

    batch: Batch
    terms: Tensor
    targets: Targets


def prepare_batches(
    samples: ForecastSamples,
    rows: Sequence[np.ndarray],
    shares: np.ndarray,
    windows: Windows,
    batcher: Batcher,
    loss: Loss,
    device: torch.device,
) -> Iterator[Prepared]:
    """Yield a batch for each array of `rows`. `shares` has each sample's weight in the loss, in that order."""
    together = samples.take(np.concatenate(rows))
    scaling = windows.output_scaling(together.origins, together.wells)
    tensors = torch.from_numpy(scaling.terms).to(device), *loss.targets(scaling, together.actual, shares, device)
    sizes = [len(each) for each in rows]
    for batch, terms, *targets in zip(rows, *(tensor.split(sizes) for tensor in tensors), strict=True):
        yield Prepared(batcher(samples.origins[batch], samples.wells[batch], device), terms, Targets(*targets))
