"""Sample paths of some wells' rates. Every volume, and its range, is a sum over them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cbm.production.forecasting.months import Months


class Cases(NamedTuple):
    """The low, middle and high case. Each is exceeded with the chance in its name."""

    p90: np.ndarray
    p50: np.ndarray
    p10: np.ndarray


def cases_of(samples: np.ndarray) -> Cases:
    """Over the last axis, which is the paths'."""
    ordered = np.sort(samples, axis=-1)
    places = np.clip(np.array([0.1, 0.5, 0.9]) * samples.shape[-1] - 0.5, 0, samples.shape[-1] - 1)
    below, above = np.floor(places).astype(int), np.ceil(places).astype(int)
    share = (places - below).astype(samples.dtype)
    return Cases(*np.moveaxis(ordered[..., below] * (1 - share) + ordered[..., above] * share, -1, 0))


def moved(samples: np.ndarray, to: Cases) -> np.ndarray:
    """The samples in their own order, stretched so that their cases are the given ones."""
    # Paths that are level, as those of a stopped well are, keep one order from month to month.
    order = np.linspace(0, 1, samples.shape[-1], dtype=np.float32)
    samples = samples * (1 + 1e-4 * order) + 1e-6 * order
    low, middle, high = (case[..., None] for case in cases_of(samples))
    new_low, new_middle, new_high = (case[..., None] for case in to)

    stretched = np.maximum(samples - high, 0) * np.minimum(new_high / np.maximum(high, np.float32(1e-12)), 1)
    passed = np.empty_like(samples)  # worked on in place: a large field spends a tenth of its time here
    pieces = (0, low, new_low), (low, middle, new_middle - new_low), (middle, high, new_high - new_middle)
    for start, end, rise in pieces:
        np.subtract(samples, start, out=passed)
        passed /= np.maximum(end - start, np.float32(1e-12))
        passed.clip(0, 1, out=passed)
        passed *= rise
        stretched += passed
    return stretched


@dataclass(frozen=True)
class Paths:
    """A path's rate at a lead is its mean in that month times the lead's `shape`."""

    rows: np.ndarray
    """Of these wells, among those of the forecast."""
    months: Months
    monthly: np.ndarray
    """[well, month, target, path], m³/d."""
    shape: np.ndarray
    """[well, lead, target], up to the horizon."""

    @cached_property
    def mean(self) -> np.ndarray:
        """[well, lead, target]"""
        return self.months.repeat(self.monthly.mean(axis=-1))[:, : self.shape.shape[1]] * self.shape

    def volumes(self, firsts: np.ndarray, days: np.ndarray) -> np.ndarray:
        """[well, period, target, path] of the periods that start at the leads `firsts`, the first of them 0.

        `days` is how long each lead counts for, and broadcasts to [well, lead, target].
        """
        cuts = np.union1d(firsts, self.months.edges[self.months.edges < self.shape.shape[1]])
        month = self.months.edges.searchsorted(cuts, side="right") - 1
        weights = np.add.reduceat(self.shape * days, cuts, axis=1).astype(np.float32)
        pieces = self.monthly[:, month] * weights[..., None]
        if len(cuts) > len(firsts):
            pieces = np.add.reduceat(pieces, cuts.searchsorted(firsts), axis=1)
        return pieces
