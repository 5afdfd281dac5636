"""The rules that judge a field's records by each other. `dataset.as_recorded` turns them off."""

from dataclasses import replace

import numpy as np

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.data.step import Step
from cbm.production.reading import spikes
from cbm.production.reading.channels import gas_volume
from cbm.production.reading.ending import Where, settle_end, volume_of
from cbm.production.reading.headers import FLUIDS
from cbm.production.reading.producers import sums_of_others
from cbm.production.reading.settings import KEEP
from cbm.words import some

_UNITS_APART = 20  # times: m³ and Mcf, the nearest two, are 28 apart
_SETTLED = 4  # records on each side of a change of unit; fewer are spikes


def screen(field: Field, where: Where, reported: float | None = None) -> Field:
    """The same object if nothing is set aside. `reported` is the share of the last month that its date gives."""
    _refuse_changed_unit(field, where)
    _refuse_wells_changed_unit(field, where)
    totals = sums_of_others(field.channel("gas"), field.names)
    field = settle_end(_without_spikes(field, where), where, reported)
    if not totals:
        return field
    note = f"Left out as the sum of all other wells: {some(totals)}. {KEEP}"
    return replace(field.select([name for name in field.names if name not in totals]), notes=(*field.notes, note))


def _refuse_changed_unit(field: Field, where: Where) -> None:
    """All wells jump by one large factor, and stay there."""
    gas = field.channel("gas")
    totals = np.nansum(gas, axis=1, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        jumps = np.diff(np.log(totals))
    for step in np.flatnonzero(np.isfinite(jumps) & (np.abs(jumps) > np.log(_UNITS_APART)))[:100] + 1:
        wells = (gas[step - 1] > 0) & (gas[step] > 0)
        if wells.sum() < 3 or step < 3 or step == len(field) - 1:
            continue
        low, factor, high = np.quantile(gas[step, wells] / gas[step - 1, wells], [0.1, 0.5, 0.9])
        before, after = totals[max(step - 12, 0) : step], totals[step:]
        apart = after.min() > 5 * before.max() or 5 * after.max() < before.min()
        if apart and high < 1.5 * low:
            at_step = np.zeros((step + 1, len(wells)), bool)
            at_step[step] = True
            raise UserError(
                f"{where(at_step)}: from {field.label(step)} on, every well's gas is {factor:.3g} times what it was, "
                "as if the unit changed. Save the two parts as two files, each with its unit in its header, and give "
                "their folder. If the change is real, set dataset.as_recorded=true."
            )


def _refuse_wells_changed_unit(field: Field, where: Where) -> None:
    """One well's steady gas moves by a thousand and stays there, far above all other wells on its higher side."""
    gas = field.channel("gas")
    peaks = np.nan_to_num(np.fmax.reduce(gas, axis=0))
    well = int(peaks.argmax())
    other_wells = np.delete(peaks, well).max(initial=0)
    steps = np.flatnonzero(gas[:, well] > 0)
    records = gas[steps, well].astype(float)
    jumps = np.abs(np.diff(np.log(records)))
    for at in np.flatnonzero(np.abs(jumps - np.log(1000)) < np.log(1.5)) + 1:
        sides = records[max(at - _SETTLED, 0) : at], records[at : at + _SETTLED]
        steady = all(len(side) == _SETTLED and side.max() < 2 * side.min() for side in sides)
        if steady and records[at - 1 : at + 1].max() > _UNITS_APART * other_wells:
            at_step = np.zeros(gas.shape, bool)
            at_step[steps[at], well] = True
            raise UserError(
                f"{where(at_step)}: from {field.label(steps[at])} on, the gas of {field.names[well]} is "
                f"{records[at] / records[at - 1]:.4g} times what it was, as if the unit changed. Give all its rows one "
                "unit. If the change is real, set dataset.as_recorded=true."
            )


def _without_spikes(field: Field, where: Where) -> Field:
    for name in (name for name in spikes.LIMITS if name in field.channels):
        uptime = field.channel("uptime") if name in FLUIDS else np.ones(field.values.shape[:2])
        found = spikes.find_spikes(field.channel(name), uptime, spikes.LIMITS[name])
        if not found.any():
            continue
        values = field.values.copy()
        values[found, field.channels.index(name)] = np.nan
        wells = some(list(field.wells.index[found.any(axis=0)]))
        held = gas_volume(volume_of(field, found)) if name == "gas" else name
        note = f"{where(found)}: lone spikes of {held}, far above the other records of {wells}, count as not measured."
        field = replace(field, values=values, notes=(*field.notes, f"{note} {KEEP}"))
    return field


def remarks(field: Field) -> list[str]:
    """What was kept as it stands, and moves a forecast or a sum."""
    gas, notes = field.channel("gas"), []
    recorded = ~np.isnan(gas)
    if field.step is Step.MONTH:
        gaps = ~recorded & np.logical_or.accumulate(recorded) & np.logical_or.accumulate(recorded[::-1])[::-1]
        if gaps.any():
            notes.append(
                f"Months with no gas record between a well's others are not measured, and add nothing to what it has "
                f"produced: {gaps.sum():,} in {some(list(field.wells.index[gaps.any(axis=0)]))}."
            )
    flowing = np.flatnonzero((gas > 0).any(axis=1))
    if not field.calendar or len(flowing) == 0 or len(field) < 2:
        return notes
    both = (gas[-2] > 0) & recorded[-1]
    if flowing[-1] < len(field) - 1:
        notes.append(f"No well makes gas after {field.label(flowing[-1])}, which is taken for a real shut-in.")
    elif gas[-1, both].sum() < 0.6 * gas[-2, both].sum():
        fall = 1 - gas[-1, both].sum() / gas[-2, both].sum()
        notes.append(
            f"The field's gas falls {fall:.0%} in {field.label(-1)}, which is taken for real. If that {field.step} is "
            "only partly reported, delete its rows."
        )
    return notes
