"""`Origin`: all that the steps of the pipeline may read. Nothing in it comes from after the forecast's origin."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cbm.life import MonthlyHistories
from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.forecasting.status import Status


@dataclass(frozen=True)
class ModelForecast:
    """The trained model's own forecast of some wells, after the rules for stopped wells.

    Attributes:
        statuses: [well], what each well is doing at the origin.
        rates: [well, lead, target], the median in m³/d, for as many leads as the model forecasts.
        methods: [well, lead, target], the `Method` of each rate.
        by_model: [well, target], false where the model is not used, as for a well that is too young or long shut in.
        volatility: [well, target, measure], to which the width of each well's range is scaled.
    """

    statuses: list[Status]
    rates: np.ndarray
    methods: np.ndarray
    by_model: np.ndarray
    volatility: np.ndarray


@dataclass(frozen=True)
class Origin:
    """Some wells of a field, as known when their forecast is made.

    Attributes:
        records: The whole field, cut at the origin, as its files have it.
        history: The same, less the records that the quality rules keep from the models.
        monthly: The same field by month, as the life model reads it.
        positions: [well], where the wells that are being forecast stand in `history`.
        targets: What is forecast, gas first.
        model: The trained model's forecast of those wells.
    """

    records: Field
    history: Field
    monthly: MonthlyHistories
    positions: np.ndarray
    targets: tuple[str, ...]
    model: ModelForecast

    @property
    def wells(self) -> np.ndarray:
        """[well]: the names."""
        return self.history.wells.index[self.positions].to_numpy(object)

    @property
    def status_names(self) -> np.ndarray:
        """[well]: such as "flowing" or "shut in"."""
        return np.array([status.name for status in self.model.statuses], object)

    def last_rates(self) -> np.ndarray:
        """Return each well's last measured rates, [well, target], with zero where there is none."""
        rates = [rolling.last_value(self.history.channel(name)[:, self.positions]) for name in self.targets]
        return np.nan_to_num(np.stack(rates, axis=-1))

    def select_wells(self, rows: np.ndarray) -> Self:
        """Return the origin for the wells in `rows`."""
        model = self.model
        statuses = [model.statuses[row] for row in rows]
        arrays = model.rates, model.methods, model.by_model, model.volatility
        selected = ModelForecast(statuses, *(each[rows] for each in arrays))
        return replace(self, positions=self.positions[rows], model=selected)
