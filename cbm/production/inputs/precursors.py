"""What a neighbour's last steps say of a well's next ones, at the lag by which it has lately been ahead."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.inputs.swings import Swings, tamed

PATHS = 4
EDGES_AT_ONCE = 500
PRIOR_STEPS = 10  # of no likeness, which are added to those that two wells share


class Match(NamedTuple):
    """Each is [edge]."""

    lag: np.ndarray
    slope: np.ndarray
    """Of the well's relative changes on the neighbour's, a lag earlier."""
    correlation: np.ndarray
    evidence: np.ndarray
    """What the correlation has over that at the opposite lag, which swings that both feel at once give too."""
    at_once: np.ndarray
    """The correlation with no lag."""


class Precursors:
    """For origins from step `first` of `field` on. What it gives for an origin depends on no later step."""

    def __init__(self, field: Field, first: int, span: int, longest_lag: int) -> None:
        self.span, self.longest_lag, self.recent = span, longest_lag, field.step.recent
        month, stride = field.step.pick(day=30, month=6), field.step.pick(day=4, month=1)
        lookback = max(span, longest_lag + self.recent) + month + stride
        self.dropped = first - lookback
        gas = rolling.tail(field.channel("gas"), len(field) - self.dropped)
        gas = np.pad(gas, ((max(-self.dropped, 0), 0), (0, 0)), constant_values=np.nan)
        self.swings = Swings.of(gas, month)
        # Changes over a few days show a slow swing through the meter's noise.
        changes = np.ascontiguousarray(self.swings.changes(stride).T)
        self.changes = np.lib.stride_tricks.sliding_window_view(changes, span, axis=1)  # [well, first step, step]

    def along(
        self, origins: np.ndarray, wells: np.ndarray, neighbours: np.ndarray, leads: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of each edge: features [edge, feature], and the changes of the well's rate in m³/d, [edge, lead, path].

        A path is level once the lag has passed, since the neighbour's next steps are unknown too.
        """
        swings, now = self.swings, origins - self.dropped
        parts = np.array_split(np.arange(len(now)), len(now) // EDGES_AT_ONCE + 1)
        matches = [self._match(now[part], wells[part], neighbours[part]) for part in parts]
        match = Match(*map(np.concatenate, zip(*matches, strict=True)))
        then = now - match.lag
        gain = (match.slope * swings.level[now, wells] / swings.level[then, neighbours])[:, None]

        def read(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
            """The neighbour's change since the step that matches the origin, in the well's own size."""
            return gain * (
                values[np.minimum(steps, now[:, None]), neighbours[:, None]] - values[then, neighbours, None]
            )

        ahead = then[:, None] + leads
        smooth = np.mean([read(swings.flowing, ahead + shift) for shift in (-1, 0, 1)], axis=0)
        # Both wells' last records are noisy. The steps before them tell by how much.
        back = np.arange(self.recent)
        own = swings.flowing[now[:, None] - back, wells[:, None]] - swings.flowing[now, wells, None]
        offset = (own - read(swings.flowing, then[:, None] - back)).mean(axis=1, keepdims=True)
        offset = np.broadcast_to(offset * match.correlation[:, None] ** 2, smooth.shape)
        paths = np.stack([read(swings.rate, ahead), read(swings.flowing, ahead), smooth, offset], axis=-1)

        level = swings.level[now, wells, None, None]
        paths = paths.clip(-2 * level, 2 * level) * (swings.flowing[now, wells, None, None] > 0)
        whole_change = np.arcsinh(10 * paths[:, -1, 1] / level[:, 0, 0])
        lag = np.log(match.lag) / 2
        features = [match.evidence, np.abs(match.correlation), match.slope, match.at_once, lag, whole_change]
        return np.stack(features, axis=-1, dtype=np.float32), paths.astype(np.float32)

    def _match(self, now: np.ndarray, wells: np.ndarray, neighbours: np.ndarray) -> Match:
        own, other = (tamed(self.changes[each, now - self.span + 1], axis=1) for each in (wells, neighbours))
        size = fft.next_fast_len(self.span + 2 * self.longest_lag + 1, real=True)
        products = fft.irfft(fft.rfft(own, size) * fft.rfft(other, size).conj(), size)
        own_size, other_size = (np.sqrt(np.einsum("es,es->e", each, each)) + 1e-6 for each in (own, other))
        shared = np.minimum(np.count_nonzero(own, axis=1), np.count_nonzero(other, axis=1)).astype(np.float32)
        correlations = products * (shared / (shared + PRIOR_STEPS) / own_size / other_size)[:, None]

        # The flank of a peak at no lag is no lead.
        sizes = np.abs(correlations[:, : self.longest_lag + 1])
        lag = np.where(sizes[:, 1:] >= sizes[:, :-1], sizes[:, 1:], 0).argmax(axis=1) + 1
        edges = np.arange(len(lag))
        correlation = correlations[edges, lag]
        evidence = np.maximum(np.abs(correlation) - np.maximum(np.sign(correlation) * correlations[edges, -lag], 0), 0)
        return Match(lag, (correlation * own_size / other_size).clip(-3, 3), correlation, evidence, correlations[:, 0])
