"""Where a field's records end: before stray rows, a template's zeros, planned pressures and a part of a step."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.data.step import ByStep, Step, days_in_step, step_numbers
from cbm.production.reading.channels import gas_volume
from cbm.production.reading.headers import FLUIDS
from cbm.production.reading.settings import KEEP

_FEWEST_WELLS = 3  # before what they all do at once says something of the file
_LATE_DAYS = 92  # by which some wells' returns may lag others'
_LONG_SHUT_IN = ByStep(day=30, month=2)  # steps of zeros, from which a forecast takes a well for closed
_LONG_GAP = ByStep(day=14, month=3)  # steps from the record before
_HISTORY = 12  # steps that show how a field usually moves
_LEAST_DROP = 0.88  # above this, the lengths of months explain a drop
_LEAST_DROP_ALONE = 0.75  # of one or two wells, whose downtime looks the same

Where = Callable[[np.ndarray], str]
"""The file's rows, for a mask [time, well] over the first steps."""


@dataclass(frozen=True)
class Cut:
    steps: int
    """How many stay."""
    reason: str


def volume_of(field: Field, which: np.ndarray) -> float:
    """m³ of gas, for a mask [time, well]."""
    days = days_in_step(step_numbers(field.times.to_numpy(), field.step), field.step, field.dated)
    return float((np.nansum(field.channel("gas"), axis=1, where=which, dtype=float) * days).sum())


def end_with_gas(field: Field, where: Where) -> Field:
    last = int(np.flatnonzero(~np.isnan(field.channel("gas")).all(axis=1))[-1])
    if last == len(field) - 1:
        return field
    reason = "no well has gas there. Planned pressures belong in a plan, given as plan=FILE."
    return _cut(field, Cut(last + 1, reason), where)


def settle_end(field: Field, where: Where, reported: float | None = None) -> Field:
    """`reported` is the share of the last month that its date gives."""
    length = len(field)
    field = end_with_gas(field, where)
    if not field.calendar:  # by age, each well ends when it likes
        return field
    while cut := _template(field, where) or _strays(field, where):
        field = end_with_gas(_cut(field, cut, where), where)
    return _whole_last_step(field, where, reported if len(field) == length else None)


def _after(field: Field, steps: int) -> np.ndarray:
    return np.broadcast_to(np.arange(len(field))[:, None] >= steps, field.values.shape[:2])


def _cut(field: Field, cut: Cut, where: Where) -> Field:
    late = _after(field, cut.steps)
    volume = volume_of(field, late)
    held = f", with {gas_volume(volume)}" if volume else ""
    note = f"The records end at {field.label(cut.steps - 1)}. Set aside{held}: {where(late)}; {cut.reason}"
    return replace(field.until(cut.steps - 1), notes=(*field.notes, note))


def _template(field: Field, where: Where) -> Cut | None:
    """Last steps in which no well makes gas, though several did just before, and nothing else shows a real outage."""
    gas = field.channel("gas")
    flowing = (gas > 0).sum(axis=1)
    steps = int(np.flatnonzero(flowing).max(initial=-1)) + 1
    if steps in (0, len(field)) or flowing[steps - 1] < 2 or _is_gauged(field, steps):
        return None
    uptime = field.channel("uptime")[steps:]
    said_off, said_on = (uptime == 0).any(), (uptime > 0).any()
    short = len(field) - steps < _LONG_SHUT_IN[field.step]
    if short and not said_on and (said_off or field.step is Step.DAY):
        return None
    if said_off and not said_on:
        raise UserError(
            f"{where(_after(field, steps))}: from {field.label(steps)} on, every well has no gas and no time on, and "
            "would be forecast as closed. If the field was shut in, set dataset.as_recorded=true. If these are a "
            "template's rows, delete them."
        )
    return Cut(steps, f"every well's gas is 0 there, as in a template. {KEEP}")


def _is_gauged(field: Field, steps: int) -> bool:
    """Water flows from step `steps` on, or a pressure moves. A planned pressure stands still."""
    if (field.channel("water")[steps:] > 0).any():
        return True
    pressures = field.stack(["bhp", "casing_pressure"])[steps - 1 :]
    return bool((np.fmax.reduce(pressures, axis=0) > np.fmin.reduce(pressures, axis=0)).any())


def _strays(field: Field, where: Where) -> Cut | None:
    """Records that go on after most flowing wells' have stopped at once, or that stand alone after a gap."""
    gas = field.channel("gas")
    recorded = ~np.isnan(gas)
    counts = recorded.sum(axis=1)
    last = np.where(recorded.any(axis=0), len(field) - 1 - recorded[::-1].argmax(axis=0), -1)
    was_flowing = gas[last, np.arange(len(last))] > 0
    stopping = np.bincount(last[was_flowing], minlength=len(field))
    ended = np.cumsum(np.bincount(last + 1, minlength=len(field) + 1))[1:]  # by each step, or never recorded
    going_on = len(last) - ended
    for step in np.flatnonzero((stopping > going_on) & (stopping >= 2) & (going_on > 0))[::-1]:
        late_days = (counts[step + 1 :] > 0).sum() * field.step.days
        if late_days <= _LATE_DAYS:
            return Cut(step + 1, f"most wells have no record there. {KEEP}")
        if stopping[step] >= _FEWEST_WELLS * going_on[step]:
            raise UserError(
                f"{where(_after(field, step + 1))}: these go on to {field.label(-1)}, but {stopping[step]:,} flowing "
                f"wells' records stop at {field.label(step)}, so they would be forecast as closed. If they are, set "
                "dataset.as_recorded=true. If not, delete the later rows, or bring the other wells up to date."
            )
    steps = np.flatnonzero(counts)
    if len(steps) > _HISTORY / 2 and counts[-1] == 1 and steps[-1] - steps[-2] >= _LONG_GAP[field.step]:
        return Cut(steps[-2] + 1, f"one record stands alone, long after all others. {KEEP}")
    return None


def _whole_last_step(field: Field, where: Where, reported: float | None) -> Field:
    """A last month that is partly reported is scaled up. A day is set aside, as is a month of one or two wells."""
    if len(field) < 2:
        return field
    gas = field.channel("gas")[-_HISTORY - 2 :].astype(float)
    wells = (gas[-2] > 0) & (gas[-1] > 0)
    if not wells.any():
        return field
    fall = float(np.median(gas[-1, wells] / gas[-2, wells]))
    uptime = field.channel("uptime")[-_HISTORY - 2 :, wells]
    share: float | None
    if reported is not None:
        share, sign = reported, "its date"
    elif np.isfinite(uptime[-2:]).any(axis=1).all():
        share, sign = _share_by_uptime(field, uptime), "the time on"
    else:
        share, sign = _share_by_drop(gas), "a like drop in all wells" if gas.shape[1] > 1 else "its drop"
    if share is None or fall > np.sqrt(share):  # a mean rate over the days so far has not dropped
        return field
    if field.step is Step.DAY or (reported is None and wells.sum() < _FEWEST_WELLS):
        return _cut(field, Cut(len(field) - 1, f"by {sign}, only {share:.0%} of it is reported. {KEEP}"), where)
    values = field.values.copy()
    for name in {*FLUIDS, "uptime"} & set(field.channels):
        values[-1, :, field.channels.index(name)] /= share
    if "uptime" in field.channels:
        at = field.channels.index("uptime")
        values[-1, :, at] = values[-1, :, at].clip(max=1)
    volume = volume_of(field, _after(field, len(field) - 1))
    note = (
        f"By {sign}, only {share:.0%} of {field.label(-1)} is reported. Its {gas_volume(volume)} was scaled to "
        f"{volume / share:,.0f} for the whole month. If it is whole already, set dataset.as_recorded=true."
    )
    return replace(field, values=values, last_reported=share, notes=(*field.notes, note))


def _share_by_uptime(field: Field, uptime: np.ndarray) -> float | None:
    """No well ran past the day that the report was made, and most ran up to it. An outage is more ragged."""
    tops = np.fmax.reduce(uptime, axis=1)
    earlier = tops[-7:-1][np.isfinite(tops[-7:-1])]
    usual = float(np.median(earlier))
    last = uptime[-1][np.isfinite(uptime[-1])]
    if len(last) < _FEWEST_WELLS:  # one well's downtime looks the same
        dropped = 0 < tops[-1] < _LEAST_DROP_ALONE * usual
        return float(tops[-1] / usual) if dropped and earlier.min() > 0.9 * usual else None
    top = float(tops[-1])
    same_days_as_ever = usual < 0.99 and top > _LEAST_DROP * usual  # 28 days booked in every month
    whole = top > 0.95 * min(usual, tops[-2])
    ragged = (last > 0.9 * top).mean() < 0.4
    if top == 0 or whole or same_days_as_ever or ragged:
        return None
    return top / usual if usual < 0.9 else top


def _share_by_drop(gas: np.ndarray) -> float | None:
    """All wells fall by one factor, far more than the field ever moves. In an outage some stop and some run on."""
    with np.errstate(divide="ignore", invalid="ignore"):
        changes = np.diff(np.log(gas), axis=0)
    if gas.shape[1] == 1:
        return _share_of_one_well(changes[:, 0])
    moves = [row[np.isfinite(row)] for row in changes]
    last, earlier = moves[-1], [row for row in moves[:-1] if len(row) > 1]
    if len(last) < 2 or len(earlier) < 2 or len(last) < 0.8 * (gas[-2] > 0).sum():
        return None
    medians = np.array([np.median(row) for row in earlier])
    usual = min(float(np.median(medians)), 0)
    drop = float(np.median(last)) - usual
    spread, *spreads = (float(np.subtract(*np.quantile(row, [0.75, 0.25]))) for row in (last, *earlier))
    deep = drop < min(np.log(_LEAST_DROP), -6 * np.median(np.abs(medians - usual)))
    widest = max(1.5 * np.quantile(spreads, 0.75) + 0.02, -drop / 6)  # a few months show little of the usual spread
    alike = spread <= widest and (last - usual < drop / 2).mean() >= 0.8
    after_a_peak = medians[-1] - usual > -drop / 2
    return float(np.exp(drop)) if deep and alike and not after_a_peak else None


def _share_of_one_well(changes: np.ndarray) -> float | None:
    """With no other well to compare, the fall in the log of its gas must be twice any move before it."""
    earlier, drop = np.abs(changes[:-1]), changes[-1]
    if len(earlier) < _HISTORY / 2 or not np.isfinite(changes).all():
        return None
    return float(np.exp(drop)) if drop < min(np.log(_LEAST_DROP_ALONE), -2 * earlier.max()) else None
