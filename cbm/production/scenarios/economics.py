"""Prices and costs, and what follows from them: cash flow, the economic limit and net present value (NPV)."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
import pandas as pd

from cbm.production.data.step import DAYS_A_MONTH, DAYS_A_YEAR
from cbm.production.data.units import unit
from cbm.settings import NotNegative, Positive, Settings, wanted

COSTS = ("water_cost", "well_cost", "drilling_cost")  # the settings that may also be columns of the wells table


@dataclass(frozen=True)
class Economics(Settings):
    """The keys under `economics`, all in one currency. The methods take volumes in m³, so call `per_m3` first.

    Attributes:
        gas_price: For a unit of gas.
        water_cost: For a unit of water.
        well_cost: For one well and one month in which the well makes gas or water.
        drilling_cost: For one new well, paid at its start.
        discount: The effective rate a year.
    """

    config_group = "economics"

    gas_price: Positive
    water_cost: NotNegative = 0.0
    well_cost: NotNegative = 0.0
    drilling_cost: NotNegative = 0.0
    discount: Annotated[float, wanted("from 0 to below 1, such as 0.1 for 10% a year", lambda r: 0 <= r < 1)] = 0.1

    def per_m3(self, units: str) -> Self:
        """Return these settings with gas and water priced by the m³. `units` are those in which they were given."""
        gas, water = unit(units, "gas")[1], unit(units, "water")[1]
        return replace(self, gas_price=self.gas_price / gas, water_cost=self.water_cost / water)

    def costs(self, wells: pd.DataFrame) -> pd.DataFrame:
        """Return the columns `COSTS` for these rows of the wells table: a well's own cost, or else the setting."""
        return wells.reindex(columns=list(COSTS)).astype(float).fillna({name: getattr(self, name) for name in COSTS})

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


def economic_limit(cash_flow: np.ndarray) -> np.ndarray:
    """Return how many periods each path runs: the fewest that maximise its cumulative cash flow.

    Args:
        cash_flow: [well, period, path], not discounted.

    Returns:
        [well, path]. It is 0 for a path that never makes up for its losses.
    """
    cumulative = cash_flow.cumsum(axis=1)
    return np.where(cumulative.max(axis=1) > 0, cumulative.argmax(axis=1) + 1, 0)
