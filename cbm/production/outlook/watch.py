"""The watch list: wells that run below what was forecast for them a month ago."""

import numpy as np
import pandas as pd

from cbm.production.field import Field
from cbm.production.fitted import Forecasting
from cbm.production.outlook.projection import Projection, days_of, origins_of
from cbm.production.outlook.tables import DECIMALS
from cbm.production.step import Step
from cbm.production.units import unit

LATELY = 7
"""The last measured days, whose median is a well's present rate: one lost day is no fault."""
SHORTFALL = 0.1


def month_in_review(field: Field, forecaster: Forecasting) -> pd.DataFrame:
    """The gas forecast of a month ago beside what was measured since, in the columns of a backtest."""
    month = field.step.per_month
    past = Projection(field, forecaster, origins_of(field) - month, month)
    found = [pd.DataFrame({name: np.empty(0) for name in ("well", "time", "actual", "forecast", "p90")})]
    for wells, forecast in past.forecasts:
        ahead = slice(len(forecast.history), len(forecast.history) + month)
        actual = field.channel("gas")[ahead, wells].T
        row, lead = cells = np.nonzero(~np.isnan(actual) & (field.start[wells, None] < ahead.start))
        columns = {"actual": actual, "forecast": forecast.cases.p50[..., 0], "p90": forecast.cases.p90[..., 0]}
        where = {"well": field.wells.index[wells[row]], "time": field.times[ahead][lead]}
        found.append(pd.DataFrame(where | {name: each[cells] for name, each in columns.items()}))
    return pd.concat(found[1:] or found, ignore_index=True)


def watch_list(rows: pd.DataFrame, step: Step, units: str) -> pd.DataFrame:
    """From one origin's gas rows for each well, in order of time. The largest loss comes first."""
    name, size = unit(units, "gas")
    days = days_of(rows.time.to_numpy(), step)
    lost = ((rows.forecast - rows.actual) * days).groupby(rows.well).sum()
    now = rows.groupby("well").tail(LATELY).groupby("well")[["actual", "forecast", "p90"]].median().astype(float)
    listed = (now.actual <= now.p90) & (now.actual < (1 - SHORTFALL) * now.forecast) & (lost > 0)
    table = pd.DataFrame(
        {
            f"lost gas ({name})": lost / size,
            f"rate now ({name}/d)": now.actual / size,
            f"forecast ({name}/d)": now.forecast / size,
            f"P90 ({name}/d)": now.p90 / size,
            "shortfall (%)": 100 * (1 - now.actual / now.forecast),
        }
    )
    return table[listed].sort_values(table.columns[0], ascending=False, kind="stable").reset_index()


def with_clues(listed: pd.DataFrame, field: Field, units: str) -> pd.DataFrame:
    """Water and pressure a month ago and now, which tell a failed pump from a choked line."""
    origins, month = origins_of(field), field.step.per_month
    lately = min(LATELY, month)
    for channel, quantity, per in (("water", "water", "/d"), ("bhp", "pressure", "")):
        if channel in field.channels:
            name, size = unit(units, quantity)
            for when, back in (("then", month), ("now", 0)):
                listed[f"{channel} {when} ({name}{per})"] = [
                    pd.Series(field.channel(channel)[: origins[well] - back + 1, well][-lately:], dtype=float)
                    .dropna()
                    .median()
                    / size
                    for well in field.positions(listed.well)
                ]
    return listed.round(DECIMALS)
