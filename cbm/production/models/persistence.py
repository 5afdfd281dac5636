"""The persistence forecast, which is the trivial baseline."""

from collections.abc import Sequence

import numpy as np

from cbm.production import rolling
from cbm.production.data.field import TARGETS, Field
from cbm.production.forecaster import Forecaster, Holdout, Plan


class Persistence(Forecaster):
    """`model=persistence`: repeats each well's last measured rate, or 0 if there is none."""

    targets = TARGETS

    def fit(self, train: Field, validation: Holdout) -> None:
        pass

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        last = np.stack([rolling.last_value(history.channel(target)) for target in self.targets], axis=-1)
        return np.nan_to_num(last[history.positions(wells), None]).repeat(horizon, axis=1)
