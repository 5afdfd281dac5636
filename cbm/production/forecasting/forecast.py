"""`Forecast`: sample paths of some wells' rates. Every mean, quantile, volume and reserve is computed from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Self

import numpy as np

from cbm.errors import UserError
from cbm.production.forecasting.quantiles import Quantiles, quantiles_of
from cbm.production.forecasting.timeline import Timeline


class Method(IntEnum):
    """What made a forecast rate. Its label is the `method` column of forecast.csv."""

    MODEL = 0
    MODEL_AFTER_RESTART = 1
    LIFE_MODEL = 2
    DECLINE_CURVE = 3
    HELD_LEVEL = 4
    CLOSED = 5
    PLANNED_SHUT_IN = 6
    OWN_DECLINE = 7
    LONG_TERM_METHOD = 8

    @property
    def label(self) -> str:
        return self.name.lower().replace("shut_in", "shut-in").replace("long_term", "long-term").replace("_", " ")


@dataclass(frozen=True)
class Forecast:
    """Equally likely futures of some wells. Path number k of every well belongs to one future of the field.

    Attributes:
        wells: [well], their names.
        timeline: The periods.
        targets: What is forecast, gas first.
        paths: [well, period, target, path], float32 mean rates in m³/d.
        methods: [well, period, target], the `Method` that made each rate.
        gas_after: By the name of each step so far, in order: [well], the mean gas in m³ after that step.
        details: Anything else that a step wants reported, by name. Each value is [well, ...].
    """

    wells: np.ndarray
    timeline: Timeline
    targets: tuple[str, ...]
    paths: np.ndarray
    methods: np.ndarray
    gas_after: Mapping[str, np.ndarray] = field(default_factory=dict)
    details: Mapping[str, np.ndarray] = field(default_factory=dict)

    def mean(self) -> np.ndarray:
        """Return the mean rates, [well, period, target]."""
        count = self.paths.shape[-1]
        return self.paths @ np.full(count, 1 / count, np.float32)

    def quantiles(self) -> Quantiles:
        """Return P90, P50 and P10 of the rates, each [well, period, target]."""
        return quantiles_of(self.paths)

    def volumes(self, firsts: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
        """Sum each path over spans of periods, such as calendar months.

        Args:
            firsts: [span], the first period of each span, starting with 0.
            counted: [well, period, target], or broadcast to that: which rates to include. By default all.

        Returns:
            Volumes in m³, [well, span, target, path].
        """
        days = self.timeline.days[:, None] if counted is None else self.timeline.days[:, None] * counted
        days = np.broadcast_to(days.astype(np.float32), self.methods.shape)
        ends = np.append(firsts[1:], len(self.timeline))
        volumes = self.paths[:, firsts] * days[:, firsts, :, None]
        for span in np.flatnonzero(ends - firsts > 1):
            periods = slice(firsts[span], ends[span])
            volumes[:, span] = np.einsum("wltp,wlt->wtp", self.paths[:, periods], days[:, periods])
        return volumes

    def mean_gas(self, first_period: int = 0) -> np.ndarray:
        """Return each well's mean gas in m³, from `first_period` to the end."""
        return self.mean()[:, first_period:, 0] @ self.timeline.days[first_period:]

    def scaled(self, factors: np.ndarray) -> Self:
        """Return it with every path multiplied by `factors`, which broadcast to [well, period, target]."""
        return replace(self, paths=self.paths * np.asarray(factors, np.float32)[..., None])

    def with_wells(self, rows: np.ndarray, paths: np.ndarray, methods: np.ndarray | None = None) -> Self:
        """Return it with other `paths`, and `methods` if they are given, for the wells in `rows`."""
        new_paths, new_methods = self.paths.copy(), self.methods.copy()
        new_paths[rows] = paths
        if methods is not None:
            new_methods[rows] = methods
        return replace(self, paths=new_paths, methods=new_methods)

    def by_month(self) -> Self:
        """Return it with daily periods merged into months, counted from the origin."""
        firsts = self.timeline.month_firsts
        if len(firsts) == len(self.timeline):
            return self
        timeline = self.timeline.monthly_after(0)
        rates = self.volumes(firsts) / timeline.days.astype(np.float32)[:, None, None]
        lasts = np.append(firsts[1:], len(self.timeline)) - 1
        return replace(self, timeline=timeline, paths=rates, methods=self.methods[:, lasts])

    def recorded(self, step: str, gas: np.ndarray | None = None) -> Self:
        """Return it with a step added to `gas_after`. `gas` is [well], and by default its own mean gas."""
        while step in self.gas_after:
            step += " again"
        return replace(self, gas_after={**self.gas_after, step: self.mean_gas() if gas is None else gas})


def require_rates(paths: np.ndarray, shape: tuple[int, ...], source: str) -> None:
    """Refuse sample paths that are not finite rates of the given shape. `source` names what made them."""
    if paths.shape != shape or not 0 <= paths.min() <= paths.max() < np.inf:
        raise UserError(
            f"{source} must give finite rates, none negative, as [well, period, target, path]. That is the shape "
            f"{shape} here. It gave the shape {paths.shape}, with rates from {paths.min():g} to {paths.max():g}."
        )
