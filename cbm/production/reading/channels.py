"""The rules that turn a table's numbers into measurements. Each says what it did in the table's notes."""

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.data.step import Step
from cbm.tables import PRODUCT_UNITS, Source, Table, find_unit

MAX_PRESSURE = 200  # MPa: above any reservoir's
_FLOAT32 = float(np.finfo(np.float32).max)


def written_by_cbm(table: Table) -> bool:
    """Its own tables have `time` and bare names, and hold rates in its own units."""
    return all(name in table.sources and table.sources[name].header == name for name in ("time", "gas"))


def to_share(table: Table, step: Step, days: np.ndarray | float) -> None:
    """Uptime as a share of its step."""
    uptime, source = table.frame["uptime"], table.sources["uptime"]
    if source.quantity == "duration":
        uptime = uptime / days
    elif source.quantity is None and (top := uptime.quantile(0.95)) > 1.05:
        if top <= (25 if step is Step.DAY else 31):
            unit, full = ("h", 24.0) if step is Step.DAY else ("d", days)
        else:
            unit, full = ("%", 100.0) if top <= 100 else ("h", 24 * days)
        uptime = uptime / full
        table.sources["uptime"] = Source(source.header, unit)
        table.notes.append(f"By its range, '{source.header}' is in {unit}. If not, set dataset.units.uptime.")
    # A day of 25 hours, or 31 days booked in February, is a full step.
    impossible = (uptime < 0) | (uptime > 31.5 / 28)
    if impossible.sum() > uptime.count() / 2:
        table.notes.append(f"'{source.header}' mostly exceeds a whole {step}, so it was not taken for uptime.")
        uptime = uptime * np.nan
    table.frame["uptime"] = uptime
    _discard(table, "uptime", impossible & uptime.notna(), f"uptime below zero or above a whole {step}")
    table.frame["uptime"] = table.frame["uptime"].clip(upper=1)


def refuse_unlikely_pressure(table: Table, name: str, most: float = MAX_PRESSURE) -> None:
    """`most` is what a column with no stated unit may usually read before it is more likely psi or kPa."""
    if (usual := table.frame[name].dropna().median()) > (MAX_PRESSURE if table.sources[name].unit else most):
        raise UserError(
            f"{table.labels[0]}: '{table.sources[name].header}' reads as {usual:,.0f} MPa, which is unlikely. "
            f"Put its unit in the header, as in '{name} (psi)'{table.request.remedy(f'units.{name}=UNIT')}."
        )


def discard_negative(table: Table, names: list[str]) -> None:
    """After rows are added up, since a correction may be booked as a negative row."""
    for name in names:
        _discard(table, name, table.frame[name] < 0, f"negative {name}")


def discard_impossible(table: Table, names: list[str]) -> None:
    frame = table.frame
    for name in names:
        _discard(table, name, frame[name].abs() > _FLOAT32, f"an impossibly large {name}")
        if name in ("bhp", "casing_pressure"):
            # Before gas desorbs, the casing of a pumped well truly stands at zero.
            flowing = frame["gas"] > 0 if name == "casing_pressure" else True
            dead = (frame[name] < 0) | ((frame[name] == 0) & flowing)
            _discard(table, name, dead, f"{name} of 0 or less (a dead gauge)")
            refuse_unlikely_pressure(table, name, MAX_PRESSURE if written_by_cbm(table) else 30)


def _discard(table: Table, name: str, bad: pd.Series, what: str) -> None:
    if bad.any():
        table.frame[name] = table.frame[name].mask(bad)
        table.notes.append(f"{table.where(bad)}: {what} counts as not measured.")


def describe_columns(table: Table, names: list[str]) -> str:
    """'gas from 'Gas(MCF)' in Mcf', and so on."""
    quantities = {column.name: column.quantity for column in table.request.columns}
    parts = []
    for name in names:
        source, quantity = table.sources[name], quantities.get(name)
        assumed = PRODUCT_UNITS.get(quantity or "")
        part = source.described(name)
        if assumed and not source.unit:
            part += f" ({assumed} assumed)"
        parts.append(part)
    label = table.labels[0] + (f" and {len(table.labels) - 1} more" if len(table.labels) > 1 else "")
    return f"Read from {label}: {'; '.join(parts)}."


def gas_volume(m3: float) -> str:
    """To the six digits that a Field's values hold."""
    return f"{float(f'{m3:.6g}'):,.0f} m3 of gas"


def factor_of(source: Source) -> float:
    """What the reader multiplied a column by."""
    unit = find_unit(source.unit or "") if source.quantity else None
    return unit.factor if unit else 1
