"""The life model's time grids and layer sizes, which are saved with the weights."""

from dataclasses import dataclass

import numpy as np

VERSION = 1
"""The version of the code for features, network and sampling. Raise it when a change alters a saved model's output."""


@dataclass(frozen=True)
class Layout:
    """The time grids and layer sizes of a life model. Each grid is a tuple of bin edges, in months."""

    periods: tuple[int, ...] = (0, 1, 2, 3, 4, 6, 9, 12, 18, 24, 30, 36, 48, 60, 84, 120, 168, 240, 330, 450, 600)
    """The forecast periods, counted forward from the origin. The network predicts one mean rate for each."""
    gas_spans: tuple[int, ...] = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 24, 30, 36, 48, 72, 120)
    """The bins in which past gas rates are averaged, counted back from the origin."""
    other_spans: tuple[int, ...] = (0, 1, 2, 3, 6, 12, 24, 48)
    """The same for water, pressure and uptime."""
    sibling_spans: tuple[int, ...] = (0, 3, 6, 12, 24, 36, 60, 120)
    """The bins of the field's type curve, counted forward from a well's age at the origin."""
    field_lags: tuple[int, ...] = (3, 6, 12, 24, 48)
    """The lags, in months, over which the trend of the whole field is measured."""
    late_months: int = 2
    """A gap of up to this many months is taken for late reporting.

    After a longer one, a well is taken to have stopped.
    """
    trickle: float = 0.01
    """A gas rate below this fraction of the well's scale counts as no production."""
    default_rate: float = 1000.0
    """m³/d: the typical gas rate assumed for a field that has produced no gas yet."""
    width: int = 256
    """Units in each layer of the encoder."""
    blocks: int = 2
    """Residual blocks in the encoder."""
    decoder_width: int = 64
    draws: int = 16
    """The number of standard normal variables that determine one sample path."""

    @property
    def lengths(self) -> np.ndarray:
        """[period]: the number of months in each forecast period."""
        return np.diff(self.periods)
