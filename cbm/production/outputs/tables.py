"""Rates and volumes as long tables in the user's units. Rows run by well or group, then target, then period."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cbm.production.data.units import unit
from cbm.production.forecasting.forecast import Method
from cbm.production.outputs.volumes import MEASURES, Periods, Volumes
from cbm.production.scenarios.projection import Projection

DECIMALS = 4
METHODS = np.array([method.label for method in Method], object)
RANGES = np.array(["sampled", "calibrated", "none"], object)
SAMPLED, CALIBRATED, NO_RANGE = range(3)
Columns = dict[str, np.ndarray]
"""Each broadcasts to [well or group, period, target]."""


@dataclass(frozen=True)
class Tables:
    projection: Projection
    volumes: Volumes
    units: str

    def rates(self) -> pd.DataFrame:
        further = {"method": METHODS[self.volumes.methods], **self._status, "range": self._range}
        return self.rates_of(np.s_[:], self.volumes.rates, further)

    def rates_of(self, wells: np.ndarray | slice, rates: np.ndarray, further: Columns) -> pd.DataFrame:
        """`rates` is [measure, well, lead, target], of these wells."""
        keys = {"well": self._wells["well"][wells], "time": self.projection.times[wells, :, None]}
        table = self._long(keys, rates, "/d", further | {"lead": self._leads})
        table.insert(6, "p50", table.pop("p50"))
        return table

    def field_rates(self) -> pd.DataFrame:
        """Wells that share no calendar are summed by lead, and the table has no time."""
        keys = {"time": self.projection.times[0, :, None]} if self.projection.field.calendar else {}
        return self._long(keys, self.volumes.field_rates[:, None], "/d", {"lead": self._leads})

    def monthly(self) -> pd.DataFrame:
        months = self.volumes.months
        last = np.append(months.firsts[1:], self.projection.horizon) - 1
        further = {"range": self._range[:, last], "method": METHODS[self.volumes.methods[:, last]], **self._status}
        return self._by_period(self._wells, months, self.volumes.by_well.monthly, further)

    def yearly(self) -> pd.DataFrame:
        return self._by_period(self._wells, self.volumes.years, self.volumes.by_well.yearly, {})

    def totals(self) -> pd.DataFrame:
        """The last rows, with no well, are the field's."""
        names = np.array([*self.projection.field.names, None], object)[:, None, None]
        values = np.concatenate([self.volumes.by_well.total, self.volumes.by_group.total[:, :1]], axis=1)
        return self._long({"well": names}, values, "", {})

    def field_monthly(self) -> pd.DataFrame:
        return self._by_period({}, self.volumes.months, self.volumes.by_group.monthly[:, :1], {})

    def field_yearly(self) -> pd.DataFrame:
        return self._by_period({}, self.volumes.years, self.volumes.by_group.yearly[:, :1], {})

    def group_monthly(self) -> pd.DataFrame:
        return self._by_period(self._groups, self.volumes.months, self.volumes.by_group.monthly[:, 1:], {})

    def group_yearly(self) -> pd.DataFrame:
        return self._by_period(self._groups, self.volumes.years, self.volumes.by_group.yearly[:, 1:], {})

    def group_totals(self) -> pd.DataFrame:
        return self._long(self._groups, self.volumes.by_group.total[:, 1:], "", {})

    @property
    def _wells(self) -> Columns:
        return {"well": np.array(self.projection.field.names, object)[:, None, None]}

    @property
    def _groups(self) -> Columns:
        return {name: cells.to_numpy(object)[1:, None, None] for name, cells in self.volumes.groups.names.items()}

    @property
    def _status(self) -> Columns:
        return {"status": self.projection.status_names[:, None, None]}

    @property
    def _leads(self) -> np.ndarray:
        return np.arange(1, self.projection.horizon + 1)[:, None]

    @property
    def _range(self) -> np.ndarray:
        methods = self.volumes.methods
        ranges = self.projection.pipeline.calibration.ranges
        within = self._leads <= min(ranges.last_lead if ranges else 0, self.projection.pipeline.near_leads)
        sampled = np.isin(methods, [Method.LIFE_MODEL, Method.LONG_TERM_METHOD, Method.OWN_DECLINE])
        idle = np.isin(methods, [Method.CLOSED, Method.PLANNED_SHUT_IN])
        return RANGES[np.select([idle, within & ~sampled], [NO_RANGE, CALIBRATED], SAMPLED)]

    def _by_period(self, keys: Columns, periods: Periods, values: np.ndarray, further: Columns) -> pd.DataFrame:
        days = np.add.reduceat(self.projection.timeline.days, periods.firsts)[:, None]
        return self._long(keys | {periods.column: periods.labels[:, None]}, values, "", {"days": days} | further)

    def _long(self, keys: Columns, values: np.ndarray, per: str, further: Columns) -> pd.DataFrame:
        targets = self.projection.targets
        names, sizes = zip(*(unit(self.units, target) for target in targets), strict=True)
        numbers = dict(zip(MEASURES, (values / np.array(sizes)).round(DECIMALS), strict=True))
        columns = keys | {"target": np.array(targets, object)} | numbers
        columns |= {"unit": np.array([name + per for name in names], object)} | further
        shape = values.shape[1:]
        return pd.DataFrame({name: _column(each, shape) for name, each in columns.items()}, copy=False)


def _column(cells: np.ndarray, shape: tuple[int, ...]) -> Any:
    """Broadcast cells to [well or group, period, target], and flatten them in the order of a table's rows."""
    if cells.dtype == object and cells.size < np.prod(shape):  # text is converted once, and then repeated
        places = _column(np.arange(cells.size, dtype=np.int32).reshape(cells.shape), shape)
        return pd.Series(cells.ravel()).array.take(places)
    return np.broadcast_to(cells, shape).swapaxes(1, 2).flatten()


def by_target(
    key: str, labels: Sequence, targets: Sequence[str], columns: Sequence[str], volumes: np.ndarray, units: str
) -> pd.DataFrame:
    """A row for each label and target, from `volumes` [column, label, target] in m³."""
    rows = pd.MultiIndex.from_product([labels, targets], names=[key, "target"]).to_frame(index=False)
    names, sizes = zip(*(unit(units, target) for target in rows.target), strict=True)
    numbers = _rounded(volumes.reshape(len(columns), -1) / sizes)
    return rows.assign(**dict(zip(columns, numbers, strict=True)), unit=list(names))


def with_field(wells: pd.DataFrame, whole: pd.Series, units: str) -> pd.DataFrame:
    """From m³ of gas by well and for the field, whose row comes last and has no well."""
    name, size = unit(units, "gas")
    table = pd.concat([wells, whole.to_frame().T.set_axis([None])])
    return _rounded(table / size).rename_axis("well").reset_index().assign(unit=name)


def _rounded(numbers: Any) -> Any:
    return numbers.round(DECIMALS) + 0  # adding zero turns -0.0 into 0.0
