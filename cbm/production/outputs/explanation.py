"""explanation.csv: each well's mean gas over the horizon, after each step of the pipeline."""

import numpy as np
import pandas as pd

from cbm.production.data.units import unit
from cbm.production.outputs.tables import DECIMALS
from cbm.production.outputs.volumes import Volumes


def explanation(volumes: Volumes, wells: pd.Index, units: str) -> pd.DataFrame:
    """Return the table `well, step, gas, change, unit`, with the steps that changed each well's gas, in order.

    Args:
        volumes: Of the forecast.
        wells: The names of the field's wells.
        units: The system of units.
    """
    name, size = unit(units, "gas")
    table = volumes.gas_after.sort_values("position", kind="stable", ignore_index=True)
    table = table[table.groupby("position").gas.diff().abs().fillna(np.inf) > 1e-6 * table.gas].reset_index(drop=True)
    # A well's last row takes its figure in totals.csv, which is the same sum in another order.
    is_last = ~table.position.duplicated(keep="last")
    gas = pd.Series(np.where(is_last, volumes.by_well.total[0, table.position, 0, 0], table.gas) / size).round(DECIMALS)
    change = (gas - gas.groupby(table.position).shift(fill_value=0)).round(DECIMALS)
    return pd.DataFrame({"well": wells[table.position], "step": table.step, "gas": gas, "change": change, "unit": name})
