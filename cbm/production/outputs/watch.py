"""The watch list: wells that have stopped, run below their forecast, or have a dead or stuck meter."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cbm.production.data.field import Field
from cbm.production.data.units import unit
from cbm.production.forecasting.pipeline import Pipeline
from cbm.production.outputs.faults import DROPPED, LATELY, SLIDING, Fault, Review
from cbm.production.outputs.tables import DECIMALS
from cbm.production.scenarios.projection import Projection, origins_of

PATHS = 40  # enough, since the list reads only P50 and P90, which are exact for the wells that the model forecasts
MONTHS = 3  # a fault that is older has become the well's new normal
OLD_SHORTFALL = 0.3  # of a fall from before the last month, which must also have been sudden


def watch_list(field: Field, pipeline: Pipeline, units: str) -> pd.DataFrame:
    """The largest loss comes first."""
    found: dict[int, Fault] = {}
    pipeline = pipeline.gas_only(PATHS)
    ends, month = origins_of(field), field.step.per_month
    for months in range(MONTHS, 0, -1):
        for well, review in _reviews(field, pipeline, months * month):
            fault = None if well in found else review.fault()
            if fault and fault.lost > 0 and (months == 1 or _stands_out(fault, month)):
                found[well] = fault._replace(since=ends[well] - months * month + 1 + fault.since)

    wells = np.array(list(found), int)
    faults = pd.DataFrame(list(found.values()), columns=Fault._fields)
    since, rates = faults.since.to_numpy(int), faults[["lost", "rate", "forecast", "p90"]].astype(float)
    name, size = unit(units, "gas")
    columns = {
        "well": field.wells.index[wells],
        "what happened": faults.what.astype("str"),
        "since": field.times[since].strftime(field.step.date_format) if field.dated else field.times[since],
        f"lost gas ({name})": rates.lost / size,
        f"rate now ({name}/d)": rates.rate / size,
        f"forecast ({name}/d)": rates.forecast / size,
        f"P90 ({name}/d)": rates.p90 / size,
        "shortfall (%)": 100 * (1 - rates.rate / rates.forecast),
    }
    table = pd.DataFrame(columns | _clues(field, wells, since, units)).round(DECIMALS)
    return table.sort_values([f"lost gas ({name})", "well"], ascending=[False, True], ignore_index=True)


def _reviews(field: Field, pipeline: Pipeline, steps: int) -> Iterator[tuple[int, Review]]:
    """Of each well that was on line `steps` ago."""
    origins = origins_of(field) - steps
    past = Projection(field, pipeline, np.where(field.start <= origins, origins, -1), steps)
    gas, trickle = field.channel("gas"), pipeline.settings.status.trickle
    for wells, forecast in past.forecasts():
        quantiles, days = forecast.quantiles(), forecast.timeline.days
        for row, well in enumerate(wells):
            first = origins[well] + 1
            before = gas[:first, well][-MONTHS * field.step.per_month :]
            rates = gas[first : first + steps, well], quantiles.p50[row, :, 0], quantiles.p90[row, :, 0]
            yield well, Review(*rates, days, before, field.step, trickle)


def _stands_out(fault: Fault, month: int) -> bool:
    """Against an older forecast. What began after its first month is left to a newer one."""
    if fault.since >= month or fault.what == SLIDING:
        return False
    return fault.what != DROPPED or fault.rate < (1 - OLD_SHORTFALL) * fault.forecast


def _clues(field: Field, wells: np.ndarray, since: np.ndarray, units: str) -> dict[str, np.ndarray]:
    """Water and pressure before the fault and now, which tell a failed pump from a choked line."""
    columns = {}
    for channel, quantity, per in (("water", "water", "/d"), ("bhp", "pressure", "")):
        if channel in field.channels:
            name, size = unit(units, quantity)
            for when, ends in (("then", since), ("now", origins_of(field)[wells] + 1)):
                steps = np.maximum(ends - np.arange(1, LATELY[field.step] + 1)[:, None], 0)
                records = pd.DataFrame(field.channel(channel)[steps, wells], dtype=float)
                columns[f"{channel} {when} ({name}{per})"] = records.median().to_numpy() / size
    return columns
