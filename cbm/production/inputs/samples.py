"""The samples that a learned model is trained and validated on: one well at one origin, with what was measured next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cbm.errors import TooShort
from cbm.production.data.field import Field
from cbm.production.forecaster import Holdout

MAX_WELL_STEPS = 1_000_000
"""Bounds the memory of the inputs, which take up to 1 kB for each well and step, and the number of graphs built."""


@dataclass(frozen=True)
class ForecastSamples:
    """A set of (origin, well) pairs of one field."""

    origins: np.ndarray
    """[sample]: step indices."""
    wells: np.ndarray
    """[sample]: well positions."""
    future: np.ndarray
    """[time, well, lead, target]: a view of the measured rates after every step of the field, with NaN past its end."""

    @classmethod
    def training(cls, field: Field, targets: Sequence[str], horizon: int) -> "ForecastSamples":
        """Return a sample for every well and step that has a gas record both up to that step and within the horizon.

        For a very large field, a fixed random subset of the steps is used, each with all its wells.

        Args:
            field: The training records.
            targets: The channels to forecast.
            horizon: The number of leads.

        Raises:
            TooShort: If there is no such sample.
        """
        records_so_far = np.cumsum(~np.isnan(field.channel("gas")), axis=0, dtype=np.int32)
        horizon_end = np.minimum(np.arange(len(field)) + horizon, len(field) - 1)
        usable = (records_so_far > 0) & (records_so_far[horizon_end] > records_so_far)
        steps = np.flatnonzero(usable.any(axis=1))
        if not len(steps):
            raise TooShort(f"{field.name} has too few gas records to train on. Use a longer history.")
        max_steps = MAX_WELL_STEPS // len(field.wells)
        chosen = np.sort(np.random.default_rng(0).permutation(steps)[:max_steps])
        rows, wells = np.nonzero(usable[chosen])
        return cls(chosen[rows], wells, _future(field, targets, horizon))

    @classmethod
    def held_out(cls, holdout: Holdout, targets: Sequence[str]) -> "ForecastSamples":
        """Return a sample for every active well at every origin of `holdout`, for the channels `targets`."""
        origins, wells = np.nonzero(holdout.active)
        return cls(holdout.origins[origins], wells, _future(holdout.field, targets, holdout.horizon))

    def __len__(self) -> int:
        return len(self.wells)

    def take(self, rows: np.ndarray) -> "ForecastSamples":
        """Return the samples at the indices `rows`."""
        return ForecastSamples(self.origins[rows], self.wells[rows], self.future)

    @property
    def actual(self) -> np.ndarray:
        """[sample, lead, target]: the measured rates after each sample's origin, with NaN where there are none."""
        return self.future[self.origins, self.wells]


def _future(field: Field, targets: Sequence[str], horizon: int) -> np.ndarray:
    from_next_step = field.stack(targets)[1:]
    padded = np.pad(from_next_step, ((0, horizon), (0, 0), (0, 0)), constant_values=np.nan)
    return np.lib.stride_tricks.sliding_window_view(padded, horizon, axis=0).transpose(0, 1, 3, 2)
