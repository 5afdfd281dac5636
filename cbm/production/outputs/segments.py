"""segments.csv: a case's curves as Arps segments, from which economics software rebuilds them."""

import numpy as np
import pandas as pd

from cbm.production.data.units import unit
from cbm.production.outputs.arps_fit import FIRST_YEAR, LEVEL
from cbm.production.outputs.curves import BEST, CaseCurves
from cbm.production.scenarios.projection import Projection
from cbm.reservoir.decline import secant_of


def segments(projection: Projection, curves: CaseCurves, units: str, case: int = BEST) -> pd.DataFrame:
    """Return the table of one case's segments, which follow each other from the origin to the end of each well.

    Args:
        projection: What was forecast.
        curves: Of its wells.
        units: The system of units.
        case: `LOW`, `BEST` or `HIGH`.
    """
    field, (name, size) = projection.field, unit(units, "gas")
    rows = _with_idle_spells(pd.DataFrame(curves.of_case(case)), curves.wells)
    if field.dated:
        start, end = (projection.times[0, 0] + pd.to_timedelta(rows[key], "D") for key in ("first", "last"))
        times = {"start": start, "end": end - pd.Timedelta(days=1)}
    else:
        times = {"start": rows["first"] + 1, "end": rows["last"]}
    decline = rows.decline.round(8)
    columns = {
        "well": field.wells.index[rows.well],
        "segment": rows.groupby("well").cumcount() + 1,
        **times,
        "days": rows["last"] - rows["first"],
        "rate": [float(f"{rate / size:.6g}") for rate in rows.rate],
        "b": rows.b,
        "nominal_decline": decline,
        "secant_decline": secant_of(decline.to_numpy(), rows.b.to_numpy()).round(8),
    }
    return pd.DataFrame(columns).assign(unit=f"{name}/d")


def _with_idle_spells(rows: pd.DataFrame, wells: int) -> pd.DataFrame:
    """Fill each gap with a segment at a rate of zero. A well with no gas gets one of a year."""
    reached = rows.groupby("well")["last"].shift(fill_value=0)
    gaps = pd.DataFrame({"well": rows.well, "first": reached, "last": rows["first"]})[rows["first"] > reached]
    no_gas = pd.DataFrame({"well": np.setdiff1d(np.arange(wells), rows.well), "first": 0.0, "last": FIRST_YEAR})
    idle = pd.concat([gaps, no_gas]).assign(rate=0.0, decline=LEVEL, b=0.0)
    return pd.concat([rows, idle]).sort_values(["well", "first"], ignore_index=True)
