"""Pooled Arps curves as a long-term method. `cbm.life.pooled_arps` has the arithmetic."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from cbm.life.pooled_arps import PooledArps, is_declining
from cbm.production.data.field import Field
from cbm.production.forecasting.long_term import LongTermMethod
from cbm.production.forecasting.origin import Origin
from cbm.production.lives import lives_of


@dataclass(frozen=True)
class PooledArpsMethod(LongTermMethod):
    """Forecasts the gas of a flowing well that is at least 18 months past its peak."""

    name = "pooled_arps"

    seed: int = 0
    pooled: PooledArps | None = field(default=None, repr=False)

    def fit(self, records: Field) -> Self:
        return replace(self, pooled=PooledArps.fit(lives_of(records)))

    def applies(self, origin: Origin) -> np.ndarray:
        return is_declining(origin.monthly, origin.positions) & (self.pooled is not None)

    def paths(self, origin: Origin, months: int, count: int) -> np.ndarray:
        assert self.pooled is not None
        return self.pooled.paths(origin.monthly, origin.positions, months, count, self.seed)[:, :, None]
