"""The rates of many wells together. Their range comes from the sum of the wells' paths, and not of their ranges."""

import numpy as np

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.forecasting.months import Months
from cbm.production.forecasting.paths import Cases, Paths, cases_of
from cbm.production.forecasting.scatter import DAYS, scatter_of, scattered


class FieldRates:
    def __init__(self, history: Field, targets: tuple[str, ...], horizon: int) -> None:
        self.history, self.targets, self.horizon = history, targets, horizon
        self.months = Months.covering(history.step, horizon)
        self.mean = np.zeros((horizon, len(targets)))
        self._monthly: np.ndarray | float = 0.0

    def add(self, paths: Paths, counted: np.ndarray | bool = True) -> None:
        """`counted` is [well, lead, target]: where a backtest has a measurement."""
        self.mean += np.where(counted, paths.mean, 0).sum(axis=0)
        firsts = self.months.edges[self.months.edges < self.horizon]
        self._monthly += paths.volumes(firsts, np.broadcast_to(counted, paths.shape.shape)).sum(axis=0, dtype=float)

    def cases(self) -> Cases:
        """[lead, target]. Each stands to the mean as its month's volume does, with the scatter of single days."""
        assert isinstance(self._monthly, np.ndarray)
        mean = np.maximum(self._monthly.mean(axis=-1), 1e-9)
        lacking = ((0, len(self.months) - len(mean)), (0, 0))
        shares = (np.pad(case / mean, lacking, "edge")[None] for case in cases_of(self._monthly))
        cases = Cases(*(self.months.smooth(share)[:, : self.horizon] * self.mean for share in shares))
        recent = [rolling.carry(rolling.tail(self.history.channel(name), DAYS)) for name in self.targets]
        totals = np.nansum(np.stack(recent, axis=-1), axis=1, keepdims=True)
        return Cases(*(case[0] for case in scattered(cases, scatter_of(totals, self.history.step))))
