"""A forecast in plain words, for the first screen of the report and of the workbook."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import pandas as pd

from cbm.production.data.units import unit, volume_text
from cbm.production.forecasting.status import SHUT_IN
from cbm.production.outputs.hindcast import Hindcast, span
from cbm.production.outputs.reserves import TOO_MUCH, uneconomic
from cbm.production.scenarios.projection import Projection
from cbm.words import counted, some


@dataclass(frozen=True)
class Brief:
    period: str
    """Such as 'the 365 days after 2024-12-31'."""
    volume: str
    value: list[str]
    """The NPV and the prices behind it. Empty with no economics."""
    track_record: str
    """How far off such a forecast has been on this field, at this horizon."""
    decisions: list[str]
    """What the variance, the edits, a plan and new wells come to."""
    attention: list[str]

    @classmethod
    def of(
        cls,
        projection: Projection,
        gas: pd.Series,
        value: list[str],
        past: Hindcast,
        decisions: list[str],
        watched: pd.DataFrame,
        reserves: pd.DataFrame,
        overdue: list[str],
        units: str,
    ) -> Self:
        """`gas` is the field's row of the totals."""
        field = projection.field
        start = field.label(-1) if field.calendar else "each well's last record"
        period = f"the {span(projection.horizon, field.step)} after {start}"
        mean, low, high = (volume_text(gas[measure], units) for measure in ("forecast", "p90", "p10"))
        volume = f"Expect {mean} of gas in {period}. The low case is {low}, and the high case {high}."
        return cls(period, volume, value, past.plain, decisions, _attention(watched, reserves, overdue, units))


def _attention(watched: pd.DataFrame, reserves: pd.DataFrame, overdue: list[str], units: str) -> list[str]:
    found = []
    if len(watched):
        lost, worst = watched[f"lost gas ({unit(units, 'gas')[0]})"], watched.iloc[0]
        kinds = "; ".join(f"{what}: {count}" for what, count in Counter(watched["what happened"]).most_common())
        found.append(
            f"{counted(len(watched), 'well')} on the watch list ({kinds}), with {volume_text(lost.sum(), units)} lost "
            f"so far. The largest loss is at {worst.well}: {worst['what happened']}, since {worst.since}."
        )
    if overdue:
        found.append(f"Still stopped after the return date of their edit: {some(overdue)}. Give a new one.")
    if shut := list(reserves.well[reserves.status == SHUT_IN]):
        found.append(f"{counted(len(shut), 'well')} shut in: {some(shut)}. Give a return date for any that has one.")
    if unpaid := list(reserves.well[uneconomic(reserves)]):
        found.append(f"{counted(len(unpaid), 'well')} unlikely to cover the running costs: {some(unpaid)}.")
    if "check" in reserves and (over := list(reserves.well[reserves.check == TOO_MUCH])):
        found.append(f"{counted(len(over), 'well')} forecast to make more gas than the coal holds: {some(over)}.")
    return found
