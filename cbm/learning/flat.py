"""Holding a network's parameters in one tensor while it trains.

For a small network on a CPU, an optimiser mostly costs a fixed amount for each tensor. Adam, AdamW and RMSprop treat
every number by itself, so they take the same step on one long tensor, in a third of the time.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn


class FlatParameters:
    """Makes the parameters of each group, and their gradients, views of one tensor.

    Args:
        parameters: Tensors, or torch's parameter groups.

    Attributes:
        groups: What to give the optimiser in their place. A group that cannot be joined stays as it is.
    """

    def __init__(self, parameters: Iterable[Any]) -> None:
        given = list(parameters)
        groups = given if isinstance(given[0], dict) else [{"params": given}]
        self._joined: list[Tensor] = []
        self.groups = [group | {"params": self._join(list(group["params"]))} for group in groups]

    def release(self) -> None:
        """Give each parameter its own memory again, and no gradient."""
        for weight in self._joined:
            weight.data, weight.grad = weight.detach().clone(), None

    def _join(self, weights: list[Tensor]) -> list[Tensor]:
        if not weights or not all(w.is_cpu and w.requires_grad and w.dtype == torch.float32 for w in weights):
            return weights
        flat = nn.Parameter(torch.cat([weight.detach().flatten() for weight in weights]))
        flat.grad, sizes = torch.zeros_like(flat), [weight.numel() for weight in weights]
        for weight, values, gradient in zip(weights, flat.detach().split(sizes), flat.grad.split(sizes), strict=True):
            weight.data, weight.grad = values.view_as(weight), gradient.view_as(weight)
        self._joined += weights
        return [flat]
