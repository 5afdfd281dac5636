"""explanation.csv: each well's mean gas over the horizon, after each step of the pipeline."""

import numpy as np
import pandas as pd

from cbm.production.data.units import unit
from cbm.production.outputs.tables import DECIMALS
from cbm.production.outputs.volumes import Volumes


def explanation(volumes: Volumes, wells: pd.Index, units: str) -> pd.DataFrame:
    """Return the table `well, step, gas, change, unit`, with each well's steps in order.

    Args:
        volumes: Of the forecast.
        wells: The names of the field's wells.
        units: The system of units.
    """
    name, size = unit(units, "gas")
    table = volumes.gas_after.sort_values("position", kind="stable", ignore_index=True)
    # The last row is the well's total as totals.csv has it, which was summed in another order.
    unchanged_since = table.gas == table.groupby("position").gas.transform("last")
    gas = np.where(unchanged_since, volumes.by_well.total[0, table.position, 0, 0], table.gas)
    table["gas"] = (gas / size).round(DECIMALS)
    change = (table.gas - table.groupby("position").gas.shift(fill_value=0)).round(DECIMALS)
    return pd.DataFrame(
        {"well": wells[table.position], "step": table.step, "gas": table.gas, "change": change, "unit": name}
    )
