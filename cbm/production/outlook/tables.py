"""A projection as long tables in the user's units: rates by step, and volumes by month, by well and for the field."""

import numpy as np
import pandas as pd

from cbm.production.outlook.projection import Projection
from cbm.production.reading.steps import days_in_step, step_numbers
from cbm.production.stack.rates import Method
from cbm.production.step import Step
from cbm.production.units import unit

DECIMALS = 4
LABELS = np.array([method.label for method in Method], object)
Bounds = tuple[np.ndarray, np.ndarray]


def well_rates(projection: Projection, units: str) -> pd.DataFrame:
    names, methods = np.array(projection.field.names, object), projection.methods
    leads = np.arange(1, projection.horizon + 1)
    status = np.array([each.name for each in projection.statuses], object)
    keys = {"well": names[:, None, None], "time": projection.times()[..., None]}
    further = {
        "method": LABELS[methods],
        "status": status[:, None, None],
        "range": np.where(methods >= Method.CLOSED, "none", _basis(projection, leads)),
        "lead": leads[:, None],
    }
    return _long(projection, units, "/d", keys, (projection.rates, *projection.bounds()), further)


def field_rates(projection: Projection, units: str) -> pd.DataFrame:
    """Wells that share no calendar are summed by lead, and the table has no time."""
    leads, total = np.arange(1, projection.horizon + 1), projection.rates.sum(axis=0, dtype=float)
    bounds = projection.fitted.ranges.sum_bounds("field_step", total, projection.width.sum(axis=0), leads)
    bounds = _for_fewer_wells(projection, bounds, projection.bounds())
    keys = {"time": projection.times()[0, :, None]} if projection.field.calendar else {}
    further = {"range": _basis(projection, leads), "lead": leads[:, None]}
    return _long(projection, units, "/d", keys, (total, *bounds), further)


def monthly_volumes(projection: Projection, units: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By well, and for the field. With no dates, months are counted from the origin, and are 30 days of daily data."""
    field, ranges = projection.field, projection.fitted.ranges
    times, days = projection.times()[0], days_of(projection.times()[0], field.step)
    if times.dtype.kind == "M":
        months = np.datetime_as_string(times, "M")
    else:
        months = np.arange(projection.horizon) // field.step.per_month + 1
    labels, firsts = np.unique(months, return_index=True)
    ends = np.append(firsts[1:], projection.horizon)
    daily = (projection.rates, projection.width, projection.gather(lambda forecast: forecast.ceiling))
    volume, width, ceiling = (np.add.reduceat(each * days[:, None], firsts, axis=1) for each in daily)
    month = {"month" if times.dtype.kind == "M" else "month_ahead": labels[:, None]}
    further = {"days": np.add.reduceat(days, firsts)[:, None], "range": _basis(projection, ends)}

    p90, p10 = ranges.sum_bounds("well_month", volume, width, ends)
    keys = {"well": np.array(field.names, object)[:, None, None]} | month
    status = {"status": np.array([each.name for each in projection.statuses], object)[:, None, None]}
    method = {"method": LABELS[projection.methods[:, ends - 1]]}
    may_stay_down = projection.gather(lambda forecast: forecast.may_stay_down)[:, ends - 1]
    values = (volume, np.where(may_stay_down, 0, p90), np.minimum(p10, ceiling))
    by_well = _long(projection, units, "", keys, values, further | method | status)
    bounds = ranges.sum_bounds("field_month", volume.sum(axis=0), width.sum(axis=0), ends)
    bounds = _for_fewer_wells(projection, bounds, values[1:])
    return by_well, _long(projection, units, "", month, (volume.sum(axis=0), *bounds), further)


def days_of(times: np.ndarray, step: Step) -> np.ndarray:
    """The length of each step."""
    return np.broadcast_to(days_in_step(step_numbers(times, step), step, times.dtype.kind == "M"), times.shape)


def lone_share(projection: Projection) -> float:
    """How far a total's range is moved towards the sum of the wells' ranges: 1 for one well, 0 for a whole field.

    Errors cancel as 1 / sqrt(wells), so a range calibrated on the run's field is too narrow for a part of it.
    """
    now, then = (count**-0.5 for count in (len(projection.field.names), len(projection.fitted.outline.wells)))
    return 1.0 if now == 1 else 0.0 if now <= then else (now - then) / (1 - then)


def _for_fewer_wells(projection: Projection, field: Bounds, wells: Bounds) -> Bounds:
    share = lone_share(projection)
    p90, p10 = ((1 - share) * total + share * own.sum(axis=0) for total, own in zip(field, wells, strict=True))
    return p90, p10


def _basis(projection: Projection, leads: np.ndarray) -> np.ndarray:
    calibrated = leads[:, None] <= projection.fitted.ranges.leads[-1]
    return np.array(["extrapolated", "calibrated"], object)[calibrated.astype(int)]


def _long(
    projection: Projection,
    units: str,
    per: str,
    keys: dict[str, np.ndarray],
    values: tuple[np.ndarray, ...],
    further: dict[str, np.ndarray],
) -> pd.DataFrame:
    """Every array broadcasts to [..., period, target]. Rows run by well, then target, then period."""
    targets = projection.fitted.targets
    names, sizes = zip(*(unit(units, target) for target in targets), strict=True)
    numbers = {
        name: (each / np.array(sizes)).round(DECIMALS)
        for name, each in zip(("forecast", "p90", "p10"), values, strict=True)
    }
    columns = keys | {"target": np.array(targets, object)} | numbers
    columns |= {"unit": np.array([name + per for name in names], object)} | further
    return pd.DataFrame(
        {name: np.broadcast_to(each, values[0].shape).swapaxes(-1, -2).ravel() for name, each in columns.items()}
    )
