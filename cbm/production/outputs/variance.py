"""Newer records against an earlier prediction: why they differ, and how the reserves have moved."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.data.step import Step
from cbm.production.data.units import volume_text
from cbm.production.forecasting.forecast import Method
from cbm.production.forecasting.status import ENDED, STOPPED, UNDRILLED, last_records
from cbm.production.forecasting.timeline import step_lengths
from cbm.production.outputs.earlier import Earlier
from cbm.production.outputs.hindcast import span
from cbm.production.outputs.reserves import Reserves
from cbm.production.outputs.tables import by_target, with_field
from cbm.production.outputs.volumes import Periods
from cbm.production.scenarios.projection import Projection, origins_of
from cbm.words import some

CAUSES = ("downtime", "performance", "new_wells", "not_measured")
COLUMNS = ("forecast", "actual", *CAUSES)


@dataclass(frozen=True)
class Variance:
    by_well: pd.DataFrame
    """The last rows, with no well, are the field's."""
    by_month: pd.DataFrame
    reconciliation: pd.DataFrame
    text: str
    notes: list[str]

    @classmethod
    def of(cls, earlier: Earlier, projection: Projection, reserves: Reserves, units: str) -> Self:
        compared = _Compared.of(earlier, projection)
        targets = [target for target in projection.targets if (earlier.rates.target == target).any()]
        causes = np.stack([compared.causes(target) for target in targets], axis=-1)  # [column, step, well, target]

        by_well = np.concatenate([causes.sum(axis=1), causes.sum(axis=(1, 2))[:, None]], axis=1)
        table = by_target("well", [*compared.wells, None], targets, COLUMNS, by_well, units)
        months = compared.months()
        monthly = np.add.reduceat(causes.sum(axis=2), months.firsts, axis=1)
        by_month = by_target(months.column, list(months.labels), targets, COLUMNS, monthly, units)
        closing = pd.Series(reserves.by_well[0], projection.field.wells.index)
        moved = compared.reconciliation(closing, units)
        text = _text(table[table.well.isna()].iloc[0], moved.iloc[-1], compared, units)
        return cls(table, by_month, moved, text, compared.notes())


@dataclass(frozen=True)
class _Compared:
    """Arrays are [step, well], over the steps since the earlier origin and the wells of either side."""

    earlier: Earlier
    projection: Projection
    wells: pd.Index
    first: np.ndarray
    """[well]: the field's step at which the earlier forecast began."""
    steps: int
    """Of that forecast, which the records have reached."""

    @classmethod
    def of(cls, earlier: Earlier, projection: Projection) -> Self:
        field, spans = projection.drilled, earlier.rates.groupby("well").step.agg(["min", "size"])
        wells = field.wells.index.union(spans.index)
        first = spans["min"].reindex(wells, fill_value=spans["min"].min() if field.calendar else 0).to_numpy()
        ends = pd.Series(origins_of(projection.field), projection.field.wells.index).reindex(spans.index)
        reached = int((ends + 1 - spans["min"]).max())
        if reached < 1:
            raise UserError(
                f"{field.name} has no record after the origin of {earlier.folder}, so there is nothing to compare. "
                "Add dataset.production=FILE with newer records."
            )
        if first.min() < 0:
            raise UserError(
                f"The forecast in {earlier.folder} starts before the records of {field.name}, at {field.label(0)}. "
                "Give the field's whole history."
            )
        horizon = spans["size"].max() // earlier.rates.target.nunique()
        return cls(earlier, projection, wells, first, min(reached, horizon))

    @property
    def field(self) -> Field:
        return self.projection.drilled

    def causes(self, target: str) -> np.ndarray:
        """[column, step, well], in m³."""
        forecast, median, to_be_idle = self._budget(target)
        rate = self._records(self.field.channel(target))
        actual, unmeasured = np.nan_to_num(rate), np.isnan(rate) & ~self._taken_for_idle()
        lost = forecast * (1 - self._running(target))
        # Gas from a well that was expected to stay down is downtime that did not happen.
        back_early = to_be_idle & (median <= self.projection.pipeline.settings.status.trickle * actual)
        downtime = np.where(back_early, actual - forecast, -lost)

        new, difference = self._is_new, actual - forecast
        measured = ~new & ~unmeasured
        causes = {
            "downtime": np.where(measured, downtime, 0),
            "performance": np.where(measured, difference - downtime, 0),
            "new_wells": np.where(new, difference, 0),
            "not_measured": np.where(~new & unmeasured, -forecast, 0),
        }
        return np.array([forecast, actual, *(causes[name] for name in CAUSES)]) * self._days

    def months(self) -> Periods:
        times = self.field.times[self.first.min() :][: self.steps]
        return Periods.of(self.field, times.to_numpy(), "month")

    def reconciliation(self, closing: pd.Series, units: str) -> pd.DataFrame:
        """Of the mean remaining gas. The last row, with no well, is the field's."""
        field = self.field
        since = np.arange(len(field))[:, None] >= self.first[self.wells.get_indexer(field.wells.index)]
        produced = _reported_days(field) @ np.where(since, np.nan_to_num(field.channel("gas")), 0)
        volumes = {"opening": self.earlier.remaining, "produced": pd.Series(produced, field.wells.index)}
        table = pd.DataFrame(volumes | {"closing": closing}).sort_index().fillna(0)
        change = table.closing + table.produced - table.opening
        known = table.index.isin(self.earlier.remaining.index)
        table.insert(2, "revised", change.where(known, 0))
        table.insert(3, "added", change.where(~known, 0))
        return with_field(table, table.sum(), units)

    def notes(self) -> list[str]:
        folder, notes = self.earlier.folder, []
        if gone := list(self.wells[~self.wells.isin(self.field.names) & ~self._is_new]):
            notes.append(
                f"In {folder} and not in these records, so not measured, and revised to nothing: {some(gone)}."
            )
        if self.field.calendar and self.first[0] + self.steps < len(self.field):
            notes.append(
                f"The forecast in {folder} ends at {self.field.label(self.first[0] + self.steps - 1)}, and so does the "
                "variance. The reserves are reconciled to the end of the records."
            )
        if self.earlier.has_edits and not self.projection.edits:
            notes.append(f"{folder} had edits, and this forecast has none. To carry them on, add edits={folder}.")
        return notes

    def _budget(self, target: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The earlier mean and median, and where it took the well for stopped."""
        rows = self.earlier.rates[self.earlier.rates.target == target]
        idle = rows.status.isin(STOPPED) | (rows.method == Method.PLANNED_SHUT_IN.label)
        well = self.wells.get_indexer(rows.well)
        lead = rows.step.to_numpy() - self.first[well]
        found, reached = np.zeros((3, self.steps, len(self.wells))), lead < self.steps
        found[:, lead[reached], well[reached]] = np.array([rows.forecast, rows.p50, idle], float)[:, reached]
        return found[0], found[1], found[2] > 0

    def _running(self, target: str) -> np.ndarray:
        """The share of each step. A well that has made gas is down without it, as its status has it."""
        gas, water = self.field.channel("gas"), self.field.channel("water")
        runs = (gas > 0) | (water > 0)
        if target == "gas":
            runs &= (gas > 0) | ~np.logical_or.accumulate(gas > 0)
        uptime = np.nan_to_num(self.field.channel("uptime"), nan=1.0).clip(0, 1)
        return np.nan_to_num(self._records(runs * np.where(uptime > 0, uptime, 1)))

    def _taken_for_idle(self) -> np.ndarray:
        """With no record: after a well's records have ended, and in a month that its returns leave out."""
        field, last = self.field, last_records(self.field)
        ended = self.projection.status_names[~self.projection.is_new] == ENDED
        steps = np.arange(len(field))[:, None]
        left_out = (field.step is not Step.DAY) & np.isnan(field.channel("gas")) & (steps < last)
        return self._records((ended & (steps > last)) | left_out) == 1

    def _records(self, values: np.ndarray) -> np.ndarray:
        """From [time, well] of the field. NaN past its end, and for a well that it lacks."""
        well = self.field.wells.index.get_indexer(self.wells)
        step = self.first + np.arange(self.steps)[:, None]
        return np.where((well >= 0) & (step < len(values)), values[np.minimum(step, len(values) - 1), well], np.nan)

    @property
    def _days(self) -> np.ndarray:
        """Where steps are each well's own age, a step that it has not reached counts for none."""
        field = self.field
        if field.calendar:
            return _reported_days(field)[self.first[0] :][: self.steps, None]
        reached = np.arange(len(field))[:, None] <= last_records(field)
        return field.step.days * (self._records(reached) == 1)

    @cached_property
    def _is_new(self) -> np.ndarray:
        """[well]"""
        rates = self.earlier.rates
        return ~self.wells.isin(rates.well[rates.status != UNDRILLED].unique())


def _reported_days(field: Field) -> np.ndarray:
    """[time]: a last month that is only partly reported counts for that part."""
    days = step_lengths(field.times.to_numpy(), field.step).copy()
    days[-1] *= field.last_reported
    return days


def _text(gas: pd.Series, reserves: pd.Series, compared: _Compared, units: str) -> str:
    def signed(volume: float) -> str:
        return f"{'+' if volume > 0 else ''}{volume_text(volume, units)}"

    share = f" ({gas.actual / gas.forecast - 1:+z.1%})" if gas.forecast else ""
    causes = ", ".join(f"{cause.replace('_', ' ')} {signed(gas[cause])}" for cause in CAUSES if gas[cause])
    explained = f": {causes}" if causes else ""
    return (
        f"Against the earlier forecast: in {span(compared.steps, compared.field.step)} the wells made "
        f"{volume_text(gas.actual, units)} of a forecast {volume_text(gas.forecast, units)}{share}"
        f"{explained}. Remaining reserves went from {volume_text(reserves.opening, units)} to "
        f"{volume_text(reserves.closing, units)}: produced {signed(-reserves.produced)}, revised "
        f"{signed(reserves.revised)}, added {signed(reserves.added)}."
    )
