"""Predicting a well's next changes from those of a neighbour that has been leading it."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.inputs.gas_changes import GasChanges, clip_and_centre

PATHS = 4
"""The number of alternative estimates of a well's change that each neighbour gives."""
CHUNK_EDGES = 500
PRIOR_STEPS = 10
"""Correlations are shrunk as if this many uncorrelated steps were added to those that two wells share."""


class LagMatch(NamedTuple):
    """The lag at which a neighbour's changes best match a well's. Each array is [edge]."""

    lag: np.ndarray
    slope: np.ndarray
    """The regression slope of the well's relative changes on the neighbour's, `lag` steps earlier."""
    correlation: np.ndarray
    evidence: np.ndarray
    """The excess of the correlation over that at the opposite lag. Simultaneous changes give both, and so no excess."""
    simultaneous: np.ndarray
    """The correlation at lag zero."""


class LaggedNeighbours:
    """Finds the lag by which a neighbour leads a well, and projects the neighbour's changes onto the well.

    No result for an origin depends on a later step.

    Args:
        field: The records.
        first: The earliest origin that will be asked for, as a step index.
        span: The number of steps before an origin over which two wells are correlated.
        longest_lag: The longest lag to consider, in steps.
    """

    def __init__(self, field: Field, first: int, span: int, longest_lag: int) -> None:
        self.span = span
        self.longest_lag = longest_lag
        self.recent = field.step.recent
        month = field.step.pick(day=30, month=6)
        stride = field.step.pick(day=4, month=1)
        lookback = max(span, longest_lag + self.recent) + month + stride
        self.first_step = first - lookback
        gas = rolling.tail(field.channel("gas"), len(field) - self.first_step)
        steps_before_field = max(-self.first_step, 0)
        gas = np.pad(gas, ((steps_before_field, 0), (0, 0)), constant_values=np.nan)
        self.rates = GasChanges.from_rates(gas, month)
        # Differences over several days show a slow fluctuation better than daily ones, which are mostly meter noise.
        changes = np.ascontiguousarray(self.rates.changes(stride).T)
        self.changes = np.lib.stride_tricks.sliding_window_view(changes, span, axis=1)  # [well, first step, step]

    def project_changes(
        self, origins: np.ndarray, wells: np.ndarray, neighbours: np.ndarray, leads: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Describe some edges, and estimate each well's coming change in gas rate from its neighbour.

        Args:
            origins: [edge]: step indices into the field.
            wells: [edge]: the position of the well being forecast.
            neighbours: [edge]: the position of its neighbour.
            leads: The leads at which to estimate the change.

        Returns:
            Features of the match, [edge, feature], with the evidence of a lead first; and the changes in m³/d, [edge,
            lead, path]. The four paths are the neighbour's rate, its rate with shut-ins bridged, a smoothed version of
            that, and a correction for noise at the origin. They are constant after the lag, where the neighbour's rate
            is unknown too.
        """
        rates = self.rates
        now = origins - self.first_step
        chunks = np.array_split(np.arange(len(now)), len(now) // CHUNK_EDGES + 1)
        matches = [self._best_lag(now[chunk], wells[chunk], neighbours[chunk]) for chunk in chunks]
        match = LagMatch(*map(np.concatenate, zip(*matches, strict=True)))
        matched_step = now - match.lag
        gain = (match.slope * rates.level[now, wells] / rates.level[matched_step, neighbours])[:, None]

        def neighbour_change(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
            """Return the neighbour's change since the step that matches the origin, scaled to the well's size."""
            known_steps = np.minimum(steps, now[:, None])
            return gain * (values[known_steps, neighbours[:, None]] - values[matched_step, neighbours, None])

        ahead = matched_step[:, None] + leads
        smooth = np.mean([neighbour_change(rates.flowing, ahead + shift) for shift in (-1, 0, 1)], axis=0)
        # Both wells' latest records are noisy. Comparing the steps before them estimates the resulting offset.
        back = np.arange(self.recent)
        own_change = rates.flowing[now[:, None] - back, wells[:, None]] - rates.flowing[now, wells, None]
        offset = (own_change - neighbour_change(rates.flowing, matched_step[:, None] - back)).mean(
            axis=1, keepdims=True
        )
        offset = np.broadcast_to(offset * match.correlation[:, None] ** 2, smooth.shape)
        paths = np.stack(
            [neighbour_change(rates.rate, ahead), neighbour_change(rates.flowing, ahead), smooth, offset], axis=-1
        )

        level = rates.level[now, wells, None, None]
        paths = paths.clip(-2 * level, 2 * level) * (rates.flowing[now, wells, None, None] > 0)
        total_change = np.arcsinh(10 * paths[:, -1, 1] / level[:, 0, 0])
        lag = np.log(match.lag) / 2
        features = [match.evidence, np.abs(match.correlation), match.slope, match.simultaneous, lag, total_change]
        return np.stack(features, axis=-1, dtype=np.float32), paths.astype(np.float32)

    def _best_lag(self, now: np.ndarray, wells: np.ndarray, neighbours: np.ndarray) -> LagMatch:
        """Cross-correlate each pair's changes over the last `span` steps, and pick the best lag."""
        own, other = (clip_and_centre(self.changes[each, now - self.span + 1], axis=1) for each in (wells, neighbours))
        fft_length = fft.next_fast_len(self.span + 2 * self.longest_lag + 1, real=True)
        products = fft.irfft(fft.rfft(own, fft_length) * fft.rfft(other, fft_length).conj(), fft_length)
        own_norm, other_norm = (np.sqrt(np.einsum("es,es->e", each, each)) + 1e-6 for each in (own, other))
        overlap = np.minimum(np.count_nonzero(own, axis=1), np.count_nonzero(other, axis=1)).astype(np.float32)
        shrinkage = overlap / (overlap + PRIOR_STEPS)
        correlations = products * (shrinkage / own_norm / other_norm)[:, None]

        # Only lags at which the correlation is rising count, which excludes the side of a peak at lag zero.
        magnitudes = np.abs(correlations[:, : self.longest_lag + 1])
        rising = magnitudes[:, 1:] >= magnitudes[:, :-1]
        lag = np.where(rising, magnitudes[:, 1:], 0).argmax(axis=1) + 1
        edges = np.arange(len(lag))
        correlation = correlations[edges, lag]
        opposite = np.maximum(np.sign(correlation) * correlations[edges, -lag], 0)
        evidence = np.maximum(np.abs(correlation) - opposite, 0)
        slope = (correlation * own_norm / other_norm).clip(-3, 3)
        return LagMatch(lag, slope, correlation, evidence, correlations[:, 0])
