"""Training samples: an origin and a well, with what was measured afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cbm.errors import TooShort
from cbm.production.data.field import Field
from cbm.production.forecaster import Holdout

MOST_WELL_STEPS = 1_000_000  # bounds the memory of the inputs, at up to 1 kB each, and the graphs that are built


@dataclass(frozen=True)
class Samples:
    origins: np.ndarray
    wells: np.ndarray
    future: np.ndarray
    """[time, well, lead, target]: a view of the measured values after each step, NaN past the field's end."""

    @classmethod
    def training(cls, field: Field, targets: Sequence[str], horizon: int) -> "Samples":
        """Every step of every well that has gas measured both up to it and within the horizon after it.

        A very large field gives a fixed random choice of its steps, each with all its wells.
        """
        seen = np.cumsum(~np.isnan(field.channel("gas")), axis=0, dtype=np.int32)
        later = seen[np.minimum(np.arange(len(field)) + horizon, len(field) - 1)] > seen
        usable = (seen > 0) & later
        steps = np.flatnonzero(usable.any(axis=1))
        if not len(steps):
            raise TooShort(f"{field.name} has too few gas records to train on. Use a longer history.")
        chosen = np.sort(np.random.default_rng(0).permutation(steps)[: MOST_WELL_STEPS // len(field.wells)])
        rows, wells = np.nonzero(usable[chosen])
        return cls(chosen[rows], wells, _future(field, targets, horizon))

    @classmethod
    def held_out(cls, holdout: Holdout, targets: Sequence[str]) -> "Samples":
        origins, wells = np.nonzero(holdout.active)
        return cls(holdout.origins[origins], wells, _future(holdout.field, targets, holdout.horizon))

    def __len__(self) -> int:
        return len(self.wells)

    def take(self, rows: np.ndarray) -> "Samples":
        return Samples(self.origins[rows], self.wells[rows], self.future)

    @property
    def actual(self) -> np.ndarray:
        """[sample, lead, target]."""
        return self.future[self.origins, self.wells]


def _future(field: Field, targets: Sequence[str], horizon: int) -> np.ndarray:
    padded = np.pad(field.stack(targets)[1:], ((0, horizon), (0, 0), (0, 0)), constant_values=np.nan)
    return np.lib.stride_tricks.sliding_window_view(padded, horizon, axis=0).transpose(0, 1, 3, 2)
