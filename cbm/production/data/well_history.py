"""One well's records, as decline curves and history matches read them."""

from dataclasses import dataclass

import numpy as np

from cbm.production.data.field import Field
from cbm.reservoir.decline import YEAR

CLOSED_AFTER_DAYS = 60.0
"""A well that has been shut in for this many days is assumed to stay closed. Any other is assumed to reopen at once."""


@dataclass(frozen=True)
class WellHistory:
    """One well's history, from its first record to the origin, prepared for fitting."""

    rates: np.ndarray
    """[step, (gas, water)]: m³ per producing day (corrected for uptime), with NaN where not measured."""
    flowing: np.ndarray
    """[step]: False where the well is known to have been shut in."""
    usual_uptime: float
    """The median uptime over the last year of producing steps."""
    closed: bool
    """Whether the well has never produced, or has been shut in for `CLOSED_AFTER_DAYS` or more."""

    @classmethod
    def from_field(cls, history: Field, well: int) -> "WellHistory":
        """Extract the well at position `well` from `history`."""
        start = history.start[well]
        gas, water, uptime = (history.channel(name)[start:, well] for name in ("gas", "water", "uptime"))
        # A well with no gas is still open if it lifts water, or if its water is unknown and it has had no gas yet.
        before_first_gas = ~np.logical_or.accumulate(gas > 0)
        dewatering = (water > 0) | (np.isnan(water) & before_first_gas)
        shut = ((gas == 0) & ~dewatering) | (np.isnan(gas) & (water == 0))
        uptime = np.where(uptime > 0, uptime, 1.0).astype(float)
        rates = np.column_stack([gas, water]) / uptime[:, None]

        producing = np.flatnonzero((gas > 0) | (water > 0))
        if not len(producing):
            return cls(rates, ~shut, usual_uptime=1.0, closed=True)
        steps_per_year = round(YEAR / history.step.days)
        usual_uptime = float(np.median(uptime[producing][-steps_per_year:]))
        idle_days = shut[producing[-1] + 1 :].sum() * history.step.days
        return cls(rates, ~shut, usual_uptime, closed=bool(idle_days >= CLOSED_AFTER_DAYS))
