"""Calibration of the sample paths: how wide they spread, and how strongly the wells of a field are correlated."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from cbm.life import loss
from cbm.life.examples import LifeExamples
from cbm.life.layout import Layout
from cbm.life.network import LifeNetwork, draw_flow_intervals, log_rates

PATHS = 40
"""Sample paths among which each outcome is ranked."""
HORIZONS = (6, 12, 24, 36)
"""The horizons, in months, at which cumulative gas is compared with the paths."""


@dataclass(frozen=True)
class PathCalibration:
    """The two numbers that calibrate a life model's sample paths."""

    width: float
    """The factor on the normal draws that set the rates. Above 1, the range is wider."""
    common: float
    """The fraction of each draw's variance that all wells of a field share."""


def widen_draws(draws: Tensor, width: float) -> Tensor:
    """Multiply `draws` ([..., draw]) by `width`, except for the first two, which decide when a well produces."""
    return torch.cat([draws[..., :2], width * draws[..., 2:]], dim=-1)


@torch.no_grad()
def outcome_ranks(network: LifeNetwork, examples: LifeExamples, layout: Layout, widths: Sequence[float]) -> Tensor:
    """Rank each example's actual cumulative gas among the sample paths (the probability integral transform).

    Args:
        network: The network to check.
        examples: The examples to check it on.
        layout: The model's time grids.
        widths: The factors on the draws to try, each as in `PathCalibration.width`.

    Returns:
        [width, example, horizon], from 0 to 1, and uniform if the paths are calibrated. NaN where the actual volume
        is unknown or zero.
    """
    generator = torch.Generator().manual_seed(0)
    columns = [layout.periods.index(months) - 1 for months in HORIZONS]
    batches = []
    for rows in torch.arange(len(examples)).split(512):
        batch = examples[rows]
        encoding = network.encode(batch.features.float())
        draws = torch.randn(len(batch), PATHS, layout.draws, generator=generator)
        intervals = draw_flow_intervals(encoding.log_odds, batch.flowing, draws)
        outcome = loss.cumulative_mean(batch.rates[:, :1], layout)[..., columns]
        tie_break = torch.rand(len(batch), 1, generator=generator)
        below = []
        for width in widths:
            log_changes = network.decode(encoding, widen_draws(draws, width), intervals)
            rates = log_rates(log_changes[:, :, 0]).exp() * intervals.flowing_fraction[:, :, 0]
            below.append((loss.cumulative_mean(rates, layout)[..., columns] < outcome).sum(dim=1) + tie_break)
        batches.append(torch.where(outcome[:, 0] > 0, torch.stack(below) / (PATHS + 1), torch.nan))
    return torch.cat(batches, dim=1)


def common_variance_share(ranks: Tensor, group: Tensor) -> float:
    """Estimate the correlation between the errors of two wells of the same field at the same origin.

    Args:
        ranks: [example, horizon], from `outcome_ranks`.
        group: [example]: a number that identifies the field and origin. Each group counts equally.

    Returns:
        The correlation, limited to the range 0 to 1.
    """
    errors = torch.special.ndtri(ranks.clamp(0.01, 0.99))
    _, group_index = group.unique(return_inverse=True)

    def sum_by_group(values: Tensor) -> Tensor:
        sums = torch.zeros(int(group_index.max()) + 1, values.shape[1])
        return sums.index_add_(0, group_index, values.nan_to_num())

    count = sum_by_group(errors.isfinite().float())
    total = sum_by_group(errors)
    squares = sum_by_group(errors**2)
    pair_products = ((total**2 - squares) / (count * (count - 1)))[count > 1]
    correlation = pair_products.mean() / (errors**2).nanmean()
    return float(correlation.nan_to_num().clamp(0, 1))
