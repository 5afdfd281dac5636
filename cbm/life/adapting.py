"""Fits the pre-trained network to one field's own past.

Two copies each learn from half of the wells, and are judged on the other half. Their weights are then averaged.
"""

import zlib
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor

from cbm.life import calibration, loss
from cbm.life.calibration import Calibration
from cbm.life.examples import Examples, examples_of
from cbm.life.histories import MonthlyHistories
from cbm.life.layout import Layout
from cbm.life.network import Network, draw_running, log_rates

STEPS = 80
BATCH = 256
PATHS = 4
LEARNING_RATE = 3e-4
HALF_LIFE = 24
"""Months over which an origin loses half its weight: how a field is run changes."""
RATES_ANCHOR, ODDS_ANCHOR = 1.0, 0.01
"""The weights of the pull towards the pre-trained network, at leads that the field's past does not reach."""
MOST_ORIGINS_BY_WELLS = 60_000
MOST_EXAMPLES = 30_000
MOST_JUDGED = 1500
LEAST_WELLS, LEAST_EXAMPLES = 2, 24
"""In each half."""
SHARES = (0.0, 0.5, 1.0)
WIDTHS = (0.8, 1.0, 1.3, 1.7)
COVERAGE = 0.8
PRIOR_WELLS = 8
"""What is measured on this many wells counts as much as the pre-trained value."""


def adapt(
    network: Network,
    prior: Calibration,
    layout: Layout,
    names: tuple[str, ...],
    lives: MonthlyHistories,
    seed: int,
    max_steps: int | None,
) -> tuple[Network, Calibration]:
    steps = STEPS if max_steps is None else min(STEPS, max_steps)
    if len(lives) < 2 or steps < 1:
        return network, prior
    random = np.random.default_rng(seed % 2**63)
    origin_count = min(len(lives) - 1, max(MOST_ORIGINS_BY_WELLS // len(lives.names), 4))
    origins = np.linspace(0, len(lives) - 2, origin_count).round().astype(int)
    examples = examples_of(lives, origins, layout, names, MOST_EXAMPLES, random)
    first_half = _first_half(lives.names, examples.well)
    halves = [examples[first_half], examples[~first_half]]
    if any(len(half) < LEAST_EXAMPLES or len(half.well.unique()) < LEAST_WELLS for half in halves):
        return network, prior

    generator = torch.Generator().manual_seed(seed % 2**63)
    fitted = [_fitted(network, half, layout, steps, generator) for half in halves]
    judges = [half[:MOST_JUDGED] for half in reversed(halves)]
    share = _best_share(network, fitted, judges, layout) * _trust(examples.well)
    fitted = [_blend(network, copy, share) for copy in fitted]
    return _blend(fitted[0], fitted[1], 0.5), _calibrated(fitted, judges, layout, prior)


def _first_half(names: tuple[str, ...], wells: Tensor) -> Tensor:
    """Wells are put in an order that depends on their names alone, so that one more well moves few of the others."""
    ordered = sorted(wells.unique().tolist(), key=lambda well: zlib.crc32(names[well].encode()))
    return torch.isin(wells, torch.tensor(ordered[: len(ordered) // 2], dtype=wells.dtype))


def _trust(wells: Tensor) -> float:
    count = len(wells.unique())
    return count / (count + PRIOR_WELLS)


def _weights(examples: Examples) -> Tensor:
    return loss.importance(examples) * 0.5 ** ((examples.origin.max() - examples.origin) / HALF_LIFE)


def _fitted(prior: Network, examples: Examples, layout: Layout, steps: int, generator: torch.Generator) -> Network:
    network = deepcopy(prior)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    chances = _weights(examples)
    with torch.no_grad():
        prior_encodings = prior.encode(examples.features)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / 5, 2 * (1 - step / steps), 1)
        rows = torch.multinomial(chances, BATCH, replacement=True, generator=generator)
        batch, prior_encoding = examples[rows], prior_encodings.of(rows)
        draws = torch.randn(BATCH, PATHS, layout.draws, generator=generator)
        encoding = network.encode(batch.features)
        running = draw_running(encoding.odds, batch.flowing, draws)
        changes = network.decode(encoding, draws, running)
        with torch.no_grad():
            prior_changes = prior.decode(prior_encoding, draws, running)
        rates_moved = (_visible(changes) - _visible(prior_changes)).square().mean(dim=(1, 2))
        odds_moved = (encoding.odds - prior_encoding.odds).square().mean(dim=1)
        unknown = batch.rates[:, 0].isnan()
        anchor = (unknown * (RATES_ANCHOR * rates_moved + ODDS_ANCHOR * odds_moved)).mean()
        total = loss.total(loss.scores(batch, encoding, changes, running, layout)).mean() + anchor
        optimiser.zero_grad()
        total.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimiser.step()
    return network


def _visible(steps: Tensor) -> Tensor:
    """The steps of the log rate, but for those between rates that are next to nothing."""
    levels = torch.log(log_rates(steps).exp() + 0.05)
    return levels.diff(dim=-1, prepend=torch.zeros_like(levels[..., :1]))


def _blend(first: Network, second: Network, share: float) -> Network:
    """Weights `share` of the way from the first to the second."""
    blended, theirs = deepcopy(first), second.state_dict()
    blended.load_state_dict({name: ours.lerp(theirs[name], share) for name, ours in first.state_dict().items()})
    return blended


def _best_share(prior: Network, fitted: list[Network], judges: list[Examples], layout: Layout) -> float:
    """How far to go from the pre-trained weights: the lowest point of a parabola through the held-out losses."""
    losses = np.zeros(len(SHARES))
    for copy, judge in zip(fitted, judges, strict=True):
        losses += [_held_out_loss(_blend(prior, copy, share), judge, layout) for share in SHARES]
    shares = np.linspace(0, 1, 21)
    return float(shares[np.polyval(np.polyfit(SHARES, losses, 2), shares).argmin()])


@torch.no_grad()
def _held_out_loss(network: Network, examples: Examples, layout: Layout) -> float:
    draws = torch.randn(len(examples), 8, layout.draws, generator=torch.Generator().manual_seed(0))
    encoding = network.encode(examples.features)
    running = draw_running(encoding.odds, examples.flowing, draws)
    parts = loss.scores(examples, encoding, network.decode(encoding, draws, running), running, layout)
    return float((loss.total(parts) * _weights(examples)).mean())


def _calibrated(fitted: list[Network], judges: list[Examples], layout: Layout, prior: Calibration) -> Calibration:
    judged = Examples.joined(judges)

    def ranked(width: float) -> Tensor:
        pairs = zip(fitted, judges, strict=True)
        return torch.cat([calibration.ranks(copy, judge, layout, width) for copy, judge in pairs])

    ranks = {width: ranked(width) for width in WIDTHS}
    known = ranks[1.0].isfinite()
    if not known.any():
        return prior
    covered = [float(((found[known] - 0.5).abs() < COVERAGE / 2).float().mean()) for found in ranks.values()]
    width = float(np.interp(COVERAGE, np.maximum.accumulate(covered), WIDTHS))
    trust = _trust(judged.well[known.any(dim=1)])
    common = calibration.common_share(ranks[1.0], judged.origin)
    return Calibration(width=width**trust * prior.width ** (1 - trust), common=(common + prior.common) / 2)
