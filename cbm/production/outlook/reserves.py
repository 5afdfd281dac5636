"""Each well's estimated ultimate recovery (EUR) of gas, and a check of it against the gas in place."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import spatial

from cbm.production import rolling
from cbm.production.outlook.projection import CLOSED, Projection
from cbm.production.outlook.request import MAX_YEARS
from cbm.production.outlook.status import last_records
from cbm.production.outlook.tables import DECIMALS, days_of
from cbm.production.units import unit
from cbm.reservoir.decline import YEAR
from cbm.reservoir.isotherm import gas_in_place

VOLUMES = ("produced", "remaining", "eur", "gas_in_place")
TOO_MUCH = "EUR exceeds gas in place"


def reserves(projection: Projection, abandonment: float, area: float, units: str) -> pd.DataFrame:
    """`abandonment` is in m³/d, and `area` in m², or NaN. The curve starts where the model stops."""
    field = projection.field
    recorded = np.arange(len(field))[:, None] <= last_records(field)
    # A gap within a well's records counts at the rate before it.
    produced = days_of(field.times.to_numpy(), field.step) @ (
        np.nan_to_num(rolling.carry(field.channel("gas"))) * recorded
    )
    table = pd.DataFrame([_future(projection, well, abandonment) for well in range(len(field.names))])
    table.insert(0, "produced", produced)
    table.insert(2, "eur", table.produced + table.remaining)
    rock = field.wells.reindex(columns=["thickness", "gas_content"]).to_numpy(float)
    if np.isfinite(in_place := gas_in_place(area, *rock.T)).any():
        table["gas_in_place"] = np.where(in_place > 0, in_place, np.nan)
        table["recovery"] = table.eur / table.gas_in_place
        table["check"] = np.where(table.recovery > 1, TOO_MUCH, "")
    name, size = unit(units, "gas")
    table[table.columns.intersection(VOLUMES)] /= size
    wells = pd.DataFrame({"well": field.names, "status": [status.name for status in projection.statuses]})
    return pd.concat([wells, table.round(DECIMALS)], axis=1).assign(unit=name)


def spacing_area(wells: pd.DataFrame) -> float:
    """m² of seam a well, or NaN. A pattern has two Delaunay triangles a well; their corners' depths give the dip."""
    places = wells.reindex(columns=["x", "y", "depth"]).dropna(subset=["x", "y"]).to_numpy(float)
    if len(places) >= 3:
        with suppress(spatial.QhullError):  # wells in a line enclose no area
            corners = places[spatial.Delaunay(places[:, :2] - places[0, :2]).simplices]
            sides = np.nan_to_num(corners[:, 1:] - corners[:, :1])
            return float(np.median(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)))
    return np.nan


def _future(projection: Projection, well: int, abandonment: float) -> dict[str, float | str]:
    step, gas = projection.field.step.days, projection.modelled[well, :, 0]
    extension, closed = projection.extensions[well][0], projection.model_methods[well, -1] >= CLOSED
    row: dict[str, float | str] = dict.fromkeys(("remaining", "years_left", "decline", "b"), np.nan)
    # A well that has yet to reach the abandonment rate, or to decline, may have all its gas ahead of it.
    if not (closed or extension.fitted or (projection.field.channel("gas")[:, well] >= abandonment).any()):
        return row | {"basis": "too early to tell"}
    economic = int(np.flatnonzero(gas >= abandonment).max(initial=-1)) + 1
    days = min(extension.curve.days_to(abandonment), max(MAX_YEARS * YEAR - len(gas) * step, 0))
    row["remaining"] = float(gas[:economic].sum(dtype=float) * step + extension.curve.volume(days))
    row["years_left"] = (economic * step + days) / YEAR
    if extension.fitted:
        return row | {"decline": extension.curve.decline, "b": extension.curve.b, "basis": "decline curve"}
    return row | {"basis": "closed" if closed else "held level"}
