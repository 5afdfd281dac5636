"""Proper scores of the network's paths. What is not yet known of a future is left out."""

import torch
from torch import Tensor
from torch.nn import functional

from cbm.life.examples import Examples
from cbm.life.layout import Layout
from cbm.life.network import RUNNING, STOPPED, WAITING, Encoding, Running, log_rates

WEIGHTS = {"volume": 1.0, "rate": 0.25, "water": 0.1, "running": 0.3}


def scores(
    examples: Examples, encoding: Encoding, steps: Tensor, running: Running, layout: Layout
) -> dict[str, Tensor]:
    """[example] for each key of WEIGHTS. The paths must be independent draws."""
    rates = log_rates(steps).exp() * running.share
    gas, water = rates.unbind(2)
    true_gas, true_water = examples.rates.unbind(1)
    return {
        "volume": _crps(to_date(gas, layout), to_date(true_gas, layout), knee=1.0),
        "rate": _crps(gas, true_gas, knee=0.2),
        "water": _crps(water, true_water, knee=0.3),
        "running": _state_loss(encoding.odds, examples, layout),
    }


def total(parts: dict[str, Tensor]) -> Tensor:
    return torch.stack([WEIGHTS[name] * part for name, part in parts.items()]).sum(dim=0)


def importance(examples: Examples) -> Tensor:
    """Larger wells count for more, as they do in a field's total, but no one well counts for all."""
    return examples.size.sqrt().clamp(0.2, 3)


def to_date(rates: Tensor, layout: Layout) -> Tensor:
    """The mean rate from the origin to the end of each period."""
    lengths = torch.from_numpy(layout.lengths).float()
    return (rates * lengths).cumsum(dim=-1) / lengths.cumsum(dim=0)


def _crps(paths: Tensor, outcome: Tensor, knee: float) -> Tensor:
    """The continuous ranked probability score, E|X - y| - E|X - X'| / 2, linear below `knee` and logarithmic above."""
    paths, outcome = torch.log1p(paths / knee), torch.log1p(outcome / knee)
    miss = (paths - outcome.nan_to_num()[:, None]).abs()
    spread = (paths - paths.roll(1, dims=1)).abs()
    return ((miss - spread / 2).mean(dim=1) * outcome.isfinite()).mean(dim=1)


def _state_loss(odds: Tensor, examples: Examples, layout: Layout) -> Tensor:
    runs = examples.rates[:, 0] > layout.trickle
    before = torch.cat([examples.flowing[:, :1], runs[:, :-1]], dim=1)
    state = torch.where(before, RUNNING, torch.where(before.cumsum(dim=1) > 0, STOPPED, WAITING))
    chosen = odds.gather(1, state[:, None])[:, 0]
    misses = functional.binary_cross_entropy_with_logits(chosen, runs.float(), reduction="none")
    return (misses * examples.rates[:, 0].isfinite()).mean(dim=1)
