"""Month-to-month noise and outages, to be resampled from the field's own recent months."""

import numpy as np

from cbm.life.histories import MonthlyHistories

CHOICES = 64
OWN_MONTHS = 36
HIGHEST = 1.4
"""A month far above its neighbours is mostly a usual one between outages."""
DEFAULT_SPREAD = 0.08
"""Of the logarithm, for a field too young to show its own."""


def monthly_noise(lives: MonthlyHistories) -> np.ndarray:
    """[well, (gas, water), CHOICES] of factors with a mean of 1: the well's own months, filled up with the field's."""
    rates = np.stack([lives.gas, lives.water])
    begun = np.cumsum(rates > 0, axis=1) > 1  # the wait for first gas, and its part month, are no outage
    recent = np.where(begun, rates, np.nan)[:, -OWN_MONTHS - 4 :].transpose(2, 0, 1)
    padding = OWN_MONTHS + 4 - recent.shape[-1]
    recent = np.pad(recent, ((0, 0), (0, 0), (padding, 0)), constant_values=np.nan)
    either_side = np.lib.stride_tricks.sliding_window_view(recent, 5, axis=-1)[..., [0, 1, 3, 4]]
    usual = np.median(either_side, axis=-1)
    own = np.minimum(recent[..., 2:-2] / np.where(usual > 0, usual, np.nan), HIGHEST)
    # Where only one stream flows, the other stops when it does.
    own = np.where(np.isnan(own), own[:, ::-1], own)
    # Water that is booked by the load has months of zero, in which the well did not stop making it.
    own[:, 1] = np.where(own[:, 1] == 0, own[:, 0], own[:, 1])

    random = np.random.default_rng(0)
    pool = own.transpose(1, 0, 2)[:, ~np.isnan(own[:, 0])]
    if pool.shape[1] < OWN_MONTHS:
        pool = np.hstack([pool, random.lognormal(0, DEFAULT_SPREAD, (2, OWN_MONTHS - pool.shape[1]))])
    # Evenly spaced ranks, so that the field's share of outages is kept.
    ranked = pool[:, np.argsort(pool[0], kind="stable")]
    spaced = ((random.permutation(CHOICES) + 0.5) / CHOICES * pool.shape[1]).astype(int)
    table = np.tile(ranked[:, spaced], (len(own), 1, 1))
    table[..., :OWN_MONTHS] = np.where(np.isnan(own), table[..., :OWN_MONTHS], own)
    return table / table.mean(axis=-1, keepdims=True)
