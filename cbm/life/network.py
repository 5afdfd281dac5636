"""The life model's network: from a well's features and some normal draws to its mean rates in each forecast period.

A "stream" is gas or water, in that order.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cbm.life.layout import Layout

WAITING, RUNNING, STOPPED = range(3)
"""A well's state in a period.

WAITING: no gas at the origin or since. RUNNING: producing gas. STOPPED: no gas now, but some at the origin or since.
"""
LOG_RANGE = (-14.0, 9.0)
"""The limits of the log of a rate relative to the well's scale."""


class Encoding(NamedTuple):
    """The encoder's output for each well: the parameters of the distribution of its future."""

    log_odds: Tensor
    """[well, state, period]: the log odds of producing gas in a period, given the state in the period before."""
    log_changes: Tensor
    """[well, stream, period]: the central change in the log rate since the period before."""
    spread: Tensor
    """[well, stream, period]: the scale of the random part of that change."""
    context: Tensor
    """[well, decoder_width]: the input that conditions the decoder on the well."""

    def select_wells(self, wells: Tensor) -> "Encoding":
        """Return the encoding of the wells at the positions `wells`."""
        return Encoding(*(part[wells] for part in self))


class FlowIntervals(NamedTuple):
    """When each stream flows within each period.

    Both tensors are [well, path, stream, period], as fractions of the period. Both are 0 in a period with no flow.
    """

    start: Tensor
    stop: Tensor

    @property
    def flowing_fraction(self) -> Tensor:
        """[well, path, stream, period]: the fraction of the period in which the stream flows."""
        return self.stop - self.start


class LifeNetwork(nn.Module):
    """A residual encoder of a well's features, and a decoder that turns normal draws into a sample path.

    Args:
        columns: The number of input columns.
        layout: The layer sizes and the forecast periods.
    """

    def __init__(self, columns: int, layout: Layout) -> None:
        super().__init__()
        width = layout.width
        narrow = layout.decoder_width
        periods = len(layout.lengths)
        self.sizes = [3 * periods, 2 * periods, 2 * periods, narrow]
        self.entry = nn.Linear(columns, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, width))
            for _ in range(layout.blocks)
        )
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, sum(self.sizes)))
        self.from_draws = nn.Linear(layout.draws + periods, narrow, bias=False)
        self.decoder = nn.Sequential(nn.SiLU(), nn.Linear(narrow, narrow), nn.SiLU(), nn.Linear(narrow, 2 * periods))
        self.direct = nn.Linear(layout.draws, 2 * periods, bias=False)

    def encode(self, features: Tensor) -> Encoding:
        """Encode `features`, which are [well, column]."""
        hidden = self.entry(features)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        log_odds, log_changes, spread, context = self.head(hidden).split(self.sizes, dim=1)
        return Encoding(
            log_odds=2 * log_odds.unflatten(1, (3, -1)),
            log_changes=(0.1 * log_changes).unflatten(1, (2, -1)),
            spread=(0.2 * functional.softplus(spread)).unflatten(1, (2, -1)),
            context=context,
        )

    def decode(self, encoding: Encoding, draws: Tensor, intervals: FlowIntervals) -> Tensor:
        """Turn normal draws into sample paths of the rate while flowing.

        Args:
            encoding: From `encode`.
            draws: [well, path, draw], standard normal.
            intervals: When each path flows, from `draw_flow_intervals`.

        Returns:
            [well, path, stream, period]: the change in the log rate since the period before.
        """
        downtime = 1 - intervals.flowing_fraction[:, :, 0]
        hidden = encoding.context[:, None] + self.from_draws(torch.cat([draws, downtime], dim=-1))
        departures = (self.decoder(hidden) + self.direct(draws)).unflatten(-1, (2, -1))
        return encoding.log_changes[:, None] + encoding.spread[:, None] * departures


def log_rates(log_changes: Tensor) -> Tensor:
    """Accumulate the decoder's changes ([..., period]) into log rates relative to the well's scale.

    Because each period builds on the one before, what is learned at short leads carries over to long ones.
    """
    return log_changes.cumsum(dim=-1).clamp(*LOG_RANGE)


@torch.no_grad()
def draw_flow_intervals(log_odds: Tensor, flowing: Tensor, draws: Tensor) -> FlowIntervals:
    """Sample when each well produces, as a Markov chain over the states WAITING, RUNNING and STOPPED.

    The first draw decides the whole chain: it becomes one uniform number, which each period compares with the
    probability of being idle and then rescales for the next period. Stratified draws therefore give stratified chains,
    and the lowest draw gives the most downtime. The second draw places starts and stops within a period.

    Water flows whenever gas does. A well that produces only water at the origin goes on doing so until gas arrives.

    Args:
        log_odds: [well, state, period], from `Encoding.log_odds`.
        flowing: [well, stream]: whether the stream flowed at the origin.
        draws: [well, path, draw], standard normal.
    """
    uniform, timing = torch.special.ndtr(draws[..., :2]).unbind(-1)
    idle_chances = torch.sigmoid(-log_odds).clamp(1e-6, 1 - 1e-6).permute(2, 1, 0)[..., None]
    has_produced = flowing[:, :1].expand_as(uniform)
    states = [has_produced]
    for chances in idle_chances:
        if_not_running = torch.where(has_produced, chances[STOPPED], chances[WAITING])
        idle_chance = torch.where(states[-1], chances[RUNNING], if_not_running)
        produces = uniform >= idle_chance
        uniform = torch.where(produces, (uniform - idle_chance) / (1 - idle_chance), uniform / idle_chance)
        has_produced = has_produced | produces
        states.append(produces)
    gas = torch.stack([*states, states[-1]], dim=-1).float()
    dewatering = (gas.cumsum(dim=-1) == 0) & flowing[:, 1, None, None]
    flows = torch.stack([gas, gas + dewatering], dim=2)
    before = flows[..., :-2]
    during = flows[..., 1:-1]
    after = flows[..., 2:]
    missed_fraction = (0.95 * (1 - timing))[..., None, None]
    start = (1 - before) * missed_fraction
    stop = 1 - (1 - after) * missed_fraction * (1 - start)
    return FlowIntervals(start * during, stop * during)
