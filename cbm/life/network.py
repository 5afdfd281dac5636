"""From a well's features and some normal draws to its mean rates in each period ahead."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cbm.life.layout import Layout

WAITING, RUNNING, STOPPED = range(3)
"""A well's state in a period: with no gas since before the origin; making gas; or with none after having made some."""
LOG_RANGE = (-14.0, 9.0)


class Encoding(NamedTuple):
    """Each starts with [well]."""

    odds: Tensor
    """[state, period]: log odds of running in a period, from each state in the one before."""
    steps: Tensor
    """[stream, period]: the central change of the log rate from the period before."""
    spread: Tensor
    context: Tensor

    def of(self, wells: Tensor) -> "Encoding":
        return Encoding(*(part[wells] for part in self))


class Running(NamedTuple):
    """[well, path, stream, period]: the shares of a period after which a stream starts and stops; both 0 if idle."""

    start: Tensor
    stop: Tensor

    @property
    def share(self) -> Tensor:
        return self.stop - self.start


class Network(nn.Module):
    def __init__(self, columns: int, layout: Layout) -> None:
        super().__init__()
        width, narrow, periods = layout.width, layout.decoder_width, len(layout.lengths)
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
        hidden = self.entry(features)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        odds, steps, spread, context = self.head(hidden).split(self.sizes, dim=1)
        steps, spread = 0.1 * steps, 0.2 * functional.softplus(spread)
        return Encoding(
            2 * odds.unflatten(1, (3, -1)), steps.unflatten(1, (2, -1)), spread.unflatten(1, (2, -1)), context
        )

    def decode(self, encoding: Encoding, draws: Tensor, running: Running) -> Tensor:
        """[well, path, stream, period]: steps of the log rate while running. `draws` is [well, path, draw]."""
        hidden = encoding.context[:, None] + self.from_draws(torch.cat([draws, 1 - running.share[:, :, 0]], dim=-1))
        departures = (self.decoder(hidden) + self.direct(draws)).unflatten(-1, (2, -1))
        return encoding.steps[:, None] + encoding.spread[:, None] * departures


def log_rates(steps: Tensor) -> Tensor:
    """Each period goes on from the one before, so that what near leads learn carries on to far ones."""
    return steps.cumsum(dim=-1).clamp(*LOG_RANGE)


@torch.no_grad()
def draw_running(odds: Tensor, flowing: Tensor, draws: Tensor) -> Running:
    """A chain of states from the first draw, the lowest giving the most idle life. The second places starts and stops.

    Each period uses up part of one uniform number and hands on the rest, so stratified draws give stratified lives.
    `flowing` is [well, stream] at the origin. Water flows with the gas and, if it flows alone now, until gas comes.
    """
    luck, place = torch.special.ndtr(draws[..., :2]).unbind(-1)
    idle_chances = torch.sigmoid(-odds).clamp(1e-6, 1 - 1e-6).permute(2, 1, 0)[..., None]
    ran = flowing[:, :1].expand_as(luck)
    states = [ran]
    for chances in idle_chances:
        idle = torch.where(states[-1], chances[RUNNING], torch.where(ran, chances[STOPPED], chances[WAITING]))
        runs = luck >= idle
        luck = torch.where(runs, (luck - idle) / (1 - idle), luck / idle)
        ran = ran | runs
        states.append(runs)
    gas = torch.stack([*states, states[-1]], dim=-1).float()
    dewatering = (gas.cumsum(dim=-1) == 0) & flowing[:, 1, None, None]
    on = torch.stack([gas, gas + dewatering], dim=2)
    before, during, after = on[..., :-2], on[..., 1:-1], on[..., 2:]
    lost = (0.95 * (1 - place))[..., None, None]
    start = (1 - before) * lost
    stop = 1 - (1 - after) * lost * (1 - start)
    return Running(start * during, stop * during)
