"""A field as the monthly histories that the life model reads."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import spatial

from cbm.learning.memo import remembered
from cbm.life import in_place, series
from cbm.life.histories import CHANNELS, DAYS_A_MONTH, MonthlyHistories
from cbm.production.data.field import Field
from cbm.reservoir.isotherm import gas_in_place

ROW_SINE = 0.5  # of a triangle's widest angle: under this, its three wells are in a row


def lives_of(field: Field, drainage_area: float | None = None) -> MonthlyHistories:
    """`drainage_area` is m² a well; without it, the wells' spacing gives the area.

    Where steps are each well's own age, each history is moved to end at the origin: records that stop there have not
    reached a greater age yet, and say nothing of a well's death.
    """
    channels = {name: field.channel(name) for name in CHANNELS}
    if not field.calendar:
        channels = _ending_together(channels)
    if field.step == "day":
        channels = _by_month(channels)
    elif field.step != "month":
        channels = {name: values.repeat(int(field.step.months), axis=0) for name, values in channels.items()}
    wells = field.wells.reindex(columns=["x", "y", "depth", "thickness", "gas_content"]).to_numpy(float)
    x, y, _, thickness, gas_content = wells.T
    area = _area_between(wells[:, :3]) if drainage_area is None else drainage_area
    stated = gas_in_place(area, thickness, gas_content)
    lives = MonthlyHistories(
        **channels,
        names=tuple(field.names),
        gas_in_place=stated,
        x=x,
        y=y,
        age_at_start=field.age_at_start() / DAYS_A_MONTH,
        step_months=max(int(field.step.months), 1),
    )
    return replace(lives, gas_in_place=in_place.credible(stated, *in_place.produced_and_rate(lives)))


def spacing_area(wells: pd.DataFrame) -> float:
    """m² of seam a well, or NaN. A pattern has two Delaunay triangles a well; their corners' depths give the dip.

    Wells in a row, straight or not, say nothing of how far each drains to the sides.
    """
    return _area_between(wells.reindex(columns=["x", "y", "depth"]).to_numpy(float))


@remembered  # every origin of a backtest asks
def _area_between(places: np.ndarray) -> float:
    places = places[~np.isnan(places[:, :2]).any(axis=1)]
    if len(places) >= 3:
        with suppress(spatial.QhullError):
            corners = places[spatial.Delaunay(places[:, :2] - places[0, :2]).simplices]
            sides = np.nan_to_num(corners - np.roll(corners, 1, axis=1))
            areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
            lengths = np.sort(np.linalg.norm(sides, axis=2))
            if np.median(areas / (lengths[:, 1] * lengths[:, 0])) > ROW_SINE:
                return float(np.median(areas))
    return np.nan


def _ending_together(channels: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    recorded = ~(np.isnan(channels["gas"]) & np.isnan(channels["water"]))
    steps_short = recorded[::-1].argmax(axis=0)
    source = np.arange(len(recorded))[:, None] - steps_short
    return {name: series.values_at(values, source) for name, values in channels.items()}


def _by_month(daily: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Means of the measured days, in blocks counted back from the last day."""
    gas, water = daily["gas"], daily["water"]
    running = (gas > 0) | (water > 0)
    seen_running = np.where(np.isnan(gas) & np.isnan(water), np.float32(np.nan), running)
    daily = daily | {"uptime": np.where(np.isnan(daily["uptime"]), seen_running, daily["uptime"])}
    days_back = np.round(np.arange(1, len(gas) / DAYS_A_MONTH + 1) * DAYS_A_MONTH).astype(int)
    first_days = np.unique(np.maximum(len(gas) - days_back, 0))

    def means(values: np.ndarray) -> np.ndarray:
        measured = ~np.isnan(values)
        if not measured.any():
            return np.full((len(first_days), values.shape[1]), np.nan)
        totals = np.add.reduceat(np.where(measured, values, 0), first_days, dtype=float)
        return series.safe_ratio(totals, np.add.reduceat(measured, first_days, dtype=int))

    return {name: means(values) for name, values in daily.items()}
