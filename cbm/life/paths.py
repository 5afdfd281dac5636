"""Sample paths by month, from the network's rates by period."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from scipy.special import ndtri
from torch import Tensor

from cbm.life import series
from cbm.life.calibration import Calibration, widened
from cbm.life.features import describe
from cbm.life.histories import DAYS_A_MONTH, MonthlyHistories
from cbm.life.in_place import Claims
from cbm.life.layout import Layout
from cbm.life.network import Encoding, Network, Running, draw_running, log_rates
from cbm.life.noise import CHOICES, monthly_noise

VALUES_AT_ONCE = 400_000
"""Wells x paths x months, few enough to stay in the processor's cache."""
TAPER = 0.15
"""The last share of the gas left, over which a path fades out."""
LONG_STOP = 6
"""Months with neither gas nor water, after which a well can return at no more than `MOST_BACK` times its own best."""
MOST_BACK = 1.5


@dataclass(frozen=True)
class Outlook:
    """All that the paths need of a field at its origin. Arrays start with [well]."""

    encoding: Encoding
    flowing: Tensor
    scale: Tensor
    ceiling: Tensor
    """[well, stream]: the m³/d that no path passes."""
    noise: Tensor
    claims: Claims


@lru_cache(maxsize=1)  # a large field is asked about some wells at a time
@torch.no_grad()
def outlook_of(lives: MonthlyHistories, network: Network, layout: Layout, names: tuple[str, ...]) -> Outlook:
    described = describe(lives, np.array([len(lives) - 1]), layout)
    return Outlook(
        encoding=network.encode(torch.from_numpy(described.matrix(names)[0])),
        flowing=torch.from_numpy(described.flowing[0]),
        scale=torch.from_numpy(described.scale[0]).float(),
        ceiling=torch.from_numpy(_ceiling(lives, layout)).float(),
        noise=torch.from_numpy(monthly_noise(lives)).float(),
        claims=Claims.of(lives, described.scale[0, :, 0].astype(np.float32)),
    )


@torch.no_grad()
def sample(
    lives: MonthlyHistories,
    outlook: Outlook,
    network: Network,
    layout: Layout,
    calibration: Calibration,
    wells: np.ndarray,
    months: int,
    count: int,
    seed: int,
) -> np.ndarray:
    """[path, well, month, (gas, water)]."""
    field_random = np.random.default_rng([seed % 2**63, 0])
    shared = _mirrored(field_random, layout.draws + 1, count)
    calendar = _Calendar(layout, months)
    paths = torch.empty(count, len(wells), months, 2)
    at_once = max(VALUES_AT_ONCE // (count * max(calendar.months, 36)), 1)
    for first in range(0, len(wells), at_once):
        some = torch.from_numpy(wells[first : first + at_once])
        randoms = [_random_of(lives.names[well], seed) for well in some.tolist()]
        own = np.stack([_mirrored(random, layout.draws, count) for random in randoms])
        draws = _stratified(np.sqrt(calibration.common) * shared[:-1] + np.sqrt(1 - calibration.common) * own)

        encoding = outlook.encoding.of(some)
        running = draw_running(encoding.odds, outlook.flowing[some], draws)
        trend = log_rates(network.decode(encoding, widened(draws, calibration.width), running))
        rates = calendar.by_month(trend, running) * outlook.scale[some, None, :, None]
        rates[..., calendar.noisy_from : months] *= _noise(
            outlook.noise[some], randoms, count, months - calendar.noisy_from
        )
        rates = torch.minimum(rates[..., :months], outlook.ceiling[some, None, :, None])
        left = torch.from_numpy(outlook.claims.gas_left(some.numpy(), shared[-1])).float()
        if left.isfinite().any():
            rates[:, :, 0] *= _fading(rates[:, :, 0], left)
        paths[:, first : first + at_once] = rates.permute(1, 0, 3, 2)
    return paths.numpy()


class _Calendar:
    """The months of the periods that cover a horizon."""

    def __init__(self, layout: Layout, horizon: int) -> None:
        edges, lengths = np.array(layout.periods), layout.lengths
        self.periods = int(np.searchsorted(edges, horizon))
        self.months = int(edges[self.periods])
        # A period of one month has its noise from the network.
        self.noisy_from = min(int((lengths == 1).sum()), horizon)
        month = np.arange(self.months)
        period = np.searchsorted(edges, month, side="right") - 1
        middles = edges[:-1] + (lengths - 1) / 2
        blend = np.stack([np.interp(month, middles, unit) for unit in np.eye(len(lengths))])
        blend[-2:] += np.outer([-1, 1], np.maximum(month - middles[-1], 0) / (middles[-1] - middles[-2]))
        self.blend = torch.from_numpy(blend).float()
        self.member = torch.from_numpy(period == np.arange(self.periods)[:, None]).float()
        self.lengths = torch.from_numpy(lengths[: self.periods]).float()
        self.elapsed = torch.from_numpy(month - edges[period]).float()

    def by_month(self, trend: Tensor, running: Running) -> Tensor:
        """[well, path, stream, month]: a smooth curve over the months that the well runs, with each period's volume."""
        start, stop = (share[..., : self.periods] * self.lengths for share in running)
        started, stopped = ((edge @ self.member - self.elapsed).clamp(0, 1) for edge in (start, stop))
        curve = (trend @ self.blend).exp() * (stopped - started)
        volumes = trend[..., : self.periods].exp() * (stop - start)
        return curve * ((volumes / (curve @ self.member.T).clamp(min=1e-20)) @ self.member)


def _random_of(name: str, seed: int) -> np.random.Generator:
    digest = hashlib.sha256(name.encode()).digest()
    return np.random.default_rng([seed % 2**63, int.from_bytes(digest[:8])])


def _mirrored(random: np.random.Generator, draws: int, count: int) -> np.ndarray:
    """[draw, path]: normal numbers, each odd path the opposite of the one before."""
    half = random.standard_normal((draws, (count + 1) // 2), dtype=np.float32)
    return np.stack([half, -half], axis=-1).reshape(draws, -1)[:, :count]


def _stratified(draws: np.ndarray) -> Tensor:
    """From [well, draw, path] to [well, path, draw], each moved to the middle of its own slice of the normal."""
    count = draws.shape[-1]
    even = np.empty(draws.shape, np.float32)
    np.put_along_axis(even, draws.astype(np.float32).argsort(axis=-1), ndtri((np.arange(count) + 0.5) / count), axis=-1)
    return torch.from_numpy(even).transpose(1, 2).contiguous()


def _noise(table: Tensor, randoms: list[np.random.Generator], count: int, months: int) -> Tensor:
    """[well, path, stream, month]. Drawn month by month, so that a longer horizon starts the same."""
    # Each month deals the whole table out evenly, or its mean and its cases would jump about from month to month.
    evenly = ((np.arange(count) + (np.arange(months)[:, None] * 0.618) % 1) * CHOICES / count).astype(np.uint8)
    picks = np.stack([random.permuted(evenly, axis=1) for random in randoms])
    index = torch.from_numpy(picks).transpose(1, 2).long()[:, :, None].expand(-1, -1, 2, -1)
    return table[:, None].expand(-1, count, -1, -1).gather(3, index)


def _fading(gas: Tensor, left: Tensor) -> Tensor:
    """Factors under which the volume nears the gas left, and never passes it."""
    used = gas.cumsum(dim=-1) * DAYS_A_MONTH / left[..., None].clamp(min=1e-6)
    return ((1 - TAPER - used) / TAPER).clamp(-30, 0).exp()


def _ceiling(lives: MonthlyHistories, layout: Layout) -> np.ndarray:
    """A few times the field's best month, and more for a field that has yet to show what it can do."""
    rates = np.nan_to_num(np.stack([lives.gas, lives.water], axis=-1))
    own_best = rates.max(axis=0)
    best_gas, best_water = own_best.max(axis=0)
    months_flowing = series.running_total(lives.gas > 0)[-1].max()
    headroom = np.interp(months_flowing, [6, 48], [20, 3])
    unproven = np.interp(months_flowing, [3, 18], [5 * layout.default_rate, 0])
    stopped = (own_best[:, 0] > 0) & ~rates[-LONG_STOP:].any(axis=(0, 2))
    return np.where(stopped[:, None], MOST_BACK * own_best, [max(headroom * best_gas, unproven), 5 * best_water])
