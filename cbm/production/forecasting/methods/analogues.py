"""Analogues as a long-term method. `cbm.life.analogues` has the arithmetic."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from cbm.life.analogues import Analogues
from cbm.production.data.field import Field
from cbm.production.forecasting.long_term import LongTermMethod
from cbm.production.forecasting.origin import Origin
from cbm.production.lives import lives_of

SHOWN = 3  # analogues of each well


@dataclass(frozen=True)
class AnalogueMethod(LongTermMethod):
    """Forecasts the gas of any well that has made some, if the field shows what wells do in their next year of age."""

    name = "analogues"

    seed: int = 0
    analogues: Analogues | None = field(default=None, repr=False)

    def fit(self, records: Field) -> Self:
        return replace(self, analogues=Analogues.fit(lives_of(records)))

    def applies(self, origin: Origin) -> np.ndarray:
        if self.analogues is None:
            return np.zeros(len(origin.positions), bool)
        has_made_gas = np.any(origin.monthly.filled_gas[:, origin.positions] > 0, axis=0)
        return has_made_gas & (self.reach(origin) >= 12)

    def reach(self, origin: Origin) -> np.ndarray:
        assert self.analogues is not None
        return self.analogues.reach(origin.monthly, origin.positions)

    def details(self, origin: Origin) -> pd.DataFrame | None:
        """Return each well's closest analogues among the other wells, and their ages when they were most like it."""
        if self.analogues is None:
            return None
        origin = origin.select_wells(np.flatnonzero(self.applies(origin)))
        states, _ = self.analogues.nearest(origin.monthly, origin.positions)
        table = pd.DataFrame({"well": origin.wells.repeat(states.shape[1])})
        table["analogue"] = np.array(self.analogues.names, object)[self.analogues.well[states.ravel()]]
        table["age_months"] = self.analogues.age[states.ravel()]
        others = table[table.well != table.analogue].drop_duplicates(["well", "analogue"])
        return others.groupby("well").head(SHOWN)

    def paths(self, origin: Origin, months: int, count: int) -> np.ndarray:
        assert self.analogues is not None
        return self.analogues.paths(origin.monthly, origin.positions, months, count, self.seed)[:, :, None]
