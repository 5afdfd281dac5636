"""How wide the ranges must be, and how much of their error a field's wells share."""

from dataclasses import dataclass

import torch
from torch import Tensor

from cbm.life import loss
from cbm.life.examples import Examples
from cbm.life.layout import Layout
from cbm.life.network import Network, draw_running, log_rates

PATHS = 40
HORIZONS = (6, 12, 24, 36)
"""Months whose volumes are checked."""


@dataclass(frozen=True)
class Calibration:
    width: float
    """Multiplies the draws that set the rates."""
    common: float
    """The share of each draw's variance that all wells of a field have in common."""


def widened(draws: Tensor, width: float) -> Tensor:
    """The first two draws say when a well runs, and keep their odds."""
    return torch.cat([draws[..., :2], width * draws[..., 2:]], dim=-1)


@torch.no_grad()
def ranks(network: Network, examples: Examples, layout: Layout, width: float) -> Tensor:
    """[example, horizon]: where the volume fell among the paths, from 0 to 1. NaN if unknown, or if it was nothing."""
    generator = torch.Generator().manual_seed(0)
    columns = [layout.periods.index(months) - 1 for months in HORIZONS]
    found = []
    for rows in torch.arange(len(examples)).split(512):
        part = examples[rows]
        encoding = network.encode(part.features.float())
        draws = torch.randn(len(part), PATHS, layout.draws, generator=generator)
        running = draw_running(encoding.odds, part.flowing, draws)
        rates = (
            log_rates(network.decode(encoding, widened(draws, width), running)[:, :, 0]).exp() * running.share[:, :, 0]
        )
        paths, outcome = (loss.to_date(gas, layout)[..., columns] for gas in (rates, part.rates[:, :1]))
        below = (paths < outcome).sum(dim=1) + torch.rand(len(part), 1, generator=generator)
        found.append(torch.where(outcome[:, 0] > 0, below / (PATHS + 1), torch.nan))
    return torch.cat(found)


def common_share(ranked: Tensor, group: Tensor) -> float:
    """The correlation of two wells' errors at the same origin of the same field, each such group counting once."""
    errors = torch.special.ndtri(ranked.clamp(0.01, 0.99))
    _, member = group.unique(return_inverse=True)

    def summed(values: Tensor) -> Tensor:
        return torch.zeros(int(member.max()) + 1, values.shape[1]).index_add_(0, member, values.nan_to_num())

    count, total, squares = summed(errors.isfinite().float()), summed(errors), summed(errors**2)
    products = ((total**2 - squares) / (count * (count - 1)))[count > 1]
    return float((products.mean() / (errors**2).nanmean()).nan_to_num().clamp(0, 1))
