"""Prices and costs, and what follows from them: cash flow, the economic limit and net present value (NPV)."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.data.costs import COSTS, WATER_COST_PER_M3
from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH, DAYS_A_YEAR
from cbm.production.data.units import unit
from cbm.production.forecasting.abandonment import LIVES, Abandonment
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.quantiles import quantiles_of
from cbm.settings import NotNegative, Positive, Settings, wanted

KEYS = ("gas_price", *COSTS, "discount")  # what a user sets


@dataclass(frozen=True)
class Economics(Settings):
    """The keys under `economics`, all in one currency. The methods take volumes in m³, so call `per_m3` first.

    Attributes:
        gas_price: For a unit of gas.
        water_cost: For a unit of water.
        well_cost: For one well and one month in which the well makes gas or water.
        drilling_cost: For one new well, paid at its start.
        discount: The effective rate a year.
        water_unit: The m³ to which a well's own `water_cost` refers. It is for `per_m3` to set.
    """

    config_group = "economics"

    gas_price: Positive
    water_cost: NotNegative = 0.0
    well_cost: NotNegative = 0.0
    drilling_cost: NotNegative = 0.0
    discount: Annotated[float, wanted("from 0 to below 1, such as 0.1 for 10% a year", lambda r: 0 <= r < 1)] = 0.1
    water_unit: float = 1.0

    def per_m3(self, units: str) -> Self:
        """Return these settings with gas and water priced by the m³. `units` are those in which they were given."""
        gas, water = unit(units, "gas")[1], unit(units, "water")[1]
        return replace(self, gas_price=self.gas_price / gas, water_cost=self.water_cost / water, water_unit=water)

    def costs(self, wells: pd.DataFrame) -> pd.DataFrame:
        """Return the columns `COSTS` for these rows of the wells table: a well's own cost, or else the setting."""
        own = wells.reindex(columns=[*COSTS, WATER_COST_PER_M3]).astype(float)
        own["water_cost"] = own.pop(WATER_COST_PER_M3).fillna(own["water_cost"] / self.water_unit)
        return own.fillna({name: getattr(self, name) for name in COSTS})

    def require_water(self, wells: pd.DataFrame, targets: tuple[str, ...]) -> None:
        """Refuse a cost of water for any of `wells`, unless water is among the `targets` that are forecast."""
        if "water" not in targets and self.costs(wells)["water_cost"].any():
            raise UserError(
                "Water has a cost, but is not forecast for this field. Train on records with water, or else count it "
                "in well_cost, with economics.water_cost=0 and no such column in the wells table."
            )

    def cash_flow(self, wells: pd.DataFrame, gas: np.ndarray, water: np.ndarray, days: np.ndarray) -> np.ndarray:
        """Return revenue less operating costs, not discounted. A period with no gas and no water costs nothing.

        Args:
            wells: The wells' rows of the wells table.
            gas: Volumes in m³, [well, period, path]. The last axis may as well hold alternative plans.
            water: Volumes in m³, in the same shape.
            days: [period], the length of each period.

        Returns:
            Money, [well, period, path].
        """
        water_cost, well_cost, _ = self.costs(wells).to_numpy().T[:, :, None, None]
        months_running = ((gas > 0) | (water > 0)) * (days / DAYS_A_MONTH)[:, None]
        return self.gas_price * gas - water_cost * water - well_cost * months_running

    def discount_factors(self, days: np.ndarray) -> np.ndarray:
        """Return what one unit of money, paid so many `days` after the origin, is worth at the origin."""
        return (1 + self.discount) ** -(days / DAYS_A_YEAR)

    def npv(self, cash_flow: np.ndarray, days: np.ndarray) -> np.ndarray:
        """Discount each period's cash flow from the middle of the period to the origin, and sum.

        Args:
            cash_flow: [well, period, path], from the origin on.
            days: [period], the length of each period.

        Returns:
            Money, [well, path].
        """
        return self.discount_factors(days.cumsum() - days / 2) @ cash_flow

    def drilling(self, wells: pd.DataFrame, start_days: np.ndarray) -> np.ndarray:
        """Return the present cost of drilling `wells`, [well], which start so many days after the origin."""
        return self.costs(wells)["drilling_cost"].to_numpy() * self.discount_factors(start_days)


def require_costs(field: Field) -> None:
    """Refuse economics for a `field` whose wells came with a cost that is wrong or ambiguous."""
    if field.unread_costs and field.unread_costs.fault:
        raise UserError(field.unread_costs.fault)


def economic_limit(cash_flow: np.ndarray) -> np.ndarray:
    """Return how many periods each path runs: the fewest that maximise its cumulative cash flow.

    Args:
        cash_flow: [well, period, path], not discounted.

    Returns:
        [well, path]. It is 0 for a path that never makes up for its losses.
    """
    cumulative = cash_flow.cumsum(axis=1)
    return np.where(cumulative.max(axis=1) > 0, cumulative.argmax(axis=1) + 1, 0)


@dataclass(frozen=True)
class EconomicLimit(Abandonment):
    """Ends each path after the month that maximises its cumulative cash flow, among those that `rate` leaves it.

    Attributes:
        economics: Priced by the m³.
        wells: The field's wells table.
    """

    name = "economic limit"

    economics: Economics
    wells: pd.DataFrame

    def periods_left(self, monthly: Forecast) -> np.ndarray:
        cash_flow = self.cash_flow(monthly)
        if self.rate:
            cash_flow *= np.arange(len(monthly.timeline))[:, None] < super().periods_left(monthly)[:, None]
        return economic_limit(cash_flow)

    def curve_ends(self, forecast: Forecast) -> tuple[np.ndarray, np.ndarray]:
        """The rate is the median of those that just pay for a path's last month. The days are quantiles of its end."""
        monthly = forecast.by_month()
        periods = monthly.timeline.edges.searchsorted(forecast.details[LIVES])  # [well, path]
        profit = self.cash_flow(monthly) / monthly.timeline.days[:, None]
        break_even = monthly.paths[:, :, 0] - profit / self.economics.gas_price
        at_end = np.take_along_axis(break_even, periods[:, None] - 1, axis=1)[:, 0]
        rates = np.ma.median(np.ma.array(at_end, mask=periods == 0), axis=1).filled(0)
        return np.maximum(rates, self.rate), np.rint(quantiles_of(monthly.timeline.day_edges[periods]))

    def npv(self, forecast: Forecast) -> np.ndarray:
        """Return the NPV of each path of a forecast, before any cost of drilling, [well, path]."""
        monthly = forecast.by_month()
        return self.economics.npv(self.cash_flow(monthly), monthly.timeline.days)

    def cash_flow(self, monthly: Forecast) -> np.ndarray:
        """Return the cash flow of a forecast with no period under a month, [well, period, path]."""
        days = monthly.timeline.days
        gas, *water = np.moveaxis(monthly.paths, 2, 0) * days.astype(float)[:, None]
        return self.economics.cash_flow(self.wells.loc[monthly.wells], gas, water[0] if water else 0 * gas, days)
