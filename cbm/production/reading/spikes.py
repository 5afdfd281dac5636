"""Lone values far above what a well makes."""

from dataclasses import dataclass
from math import inf

import numpy as np


@dataclass(frozen=True)
class Limits:
    """How many times a record may exceed the well's others."""

    all_records: float
    nearby: float
    """The highest of the records around it."""
    steady: float
    """Records around it that hardly differ."""
    restart: float
    """All its records, as it starts or after a shut-in."""
    above_other_wells: bool = False
    """A spike must also top all that any other well has reached."""


# A slipped decimal point is ten times, less the noise. Water comes in slugs, and casing pressure builds from nil.
LIMITS = {
    "gas": Limits(all_records=8, nearby=30, steady=7, restart=30),
    "water": Limits(all_records=300, nearby=300, steady=50, restart=inf, above_other_wells=True),
    "bhp": Limits(all_records=8, nearby=50, steady=50, restart=30),
    "casing_pressure": Limits(all_records=50, nearby=500, steady=500, restart=inf),
}
_LONE = 5  # times the records before and after it
_TOWERING = 50  # times its nearest records, for a well's highest
_OTHER_UNIT = 200  # times: more than any flush
_STEADY = 1.5  # the most that steady records differ by, as a ratio
_FEWEST = 6  # records to judge by
_NEAREST = 4  # records: in a steep decline, more would reach back to the peak
_MOST = 3  # spikes in a well, or one in 100 records; with more it is an erratic well


def find_spikes(values: np.ndarray, uptime: np.ndarray, limits: Limits) -> np.ndarray:
    """[time, well], as both arrays are. A record that is high for its time on is no spike."""
    spikes = np.zeros(values.shape, bool)
    peaks = np.sort(np.r_[0, np.nan_to_num(np.fmax.reduce(values, axis=0))])
    for well in range(values.shape[1]):
        steps = np.flatnonzero(~np.isnan(values[:, well]))
        if len(steps) < 2:
            continue
        records = values[steps, well].astype(float)
        running = records / np.where(uptime[steps, well] > 0, uptime[steps, well], 1)
        other_wells = peaks[-2] if records.max() == peaks[-1] else peaks[-1]
        if found := _of_well(records, steps, limits, other_wells):
            found &= _of_well(running, steps, limits, other_wells)
            spikes[steps[sorted(found)], well] = True
    return spikes


def _of_well(records: np.ndarray, steps: np.ndarray, limits: Limits, other_wells: float) -> set[int]:
    """Positions in `records`. `other_wells` is the most that any other well has reached."""
    before, after = np.r_[0, records[:-1]], np.r_[records[1:], 0]
    lone = records > _LONE * np.maximum(before, after)
    if (records > 0).sum() >= 2 * _FEWEST:  # two or three in a row, in another unit
        lone |= records > max(_OTHER_UNIT * np.sort(records)[-_MOST - 1], _LONE * other_wells)
    if not lone.any():
        return set()
    ordinary = np.flatnonzero(~lone & (records > 0))
    if len(ordinary) < _FEWEST:
        return _of_short_life(records, limits, other_wells)
    peak, found = records[ordinary].max(), set()
    for at in np.flatnonzero(lone):
        around = records[ordinary[np.argsort(np.abs(ordinary - at), kind="stable")[: 2 * _FEWEST]]]
        # Stored gas blows down after a shut-in, which a return may show as a zero, a trickle or no row.
        restart = at == 0 or before[at] < 0.2 * np.median(around) or steps[at] - steps[at - 1] > 2
        if restart:
            spike = records[at] > limits.restart * min(peak, 10 * around.max())
        else:
            spike = records[at] > min(limits.all_records * peak, limits.nearby * around.max())
            towers = records[at] > max(peak, max(_TOWERING, limits.nearby) * around[:_NEAREST].max())
            spike = spike or towers or _slipped(records[at], around[:_FEWEST], limits)
        if spike and (records[at] >= other_wells or not limits.above_other_wells):
            found.add(int(at))
    return found if len(found) <= max(_MOST, len(records) / 100) else set()


def _of_short_life(records: np.ndarray, limits: Limits, other_wells: float) -> set[int]:
    """A first real flow may tower over a trickle, but then stays up, or is no more than other wells have made."""
    top = int(records.argmax())
    others = np.delete(records, top)
    flowing = int((others > 0).sum())
    if flowing == 0 or records[top] <= limits.restart * others.max():
        return set()
    falls_back = flowing >= 2 and records[top + 1 : top + 2].any()
    comparable = flowing >= 2 or other_wells > 0
    unmatched = comparable and records[top] > max(_TOWERING * others.max(), 2 * other_wells)
    return {top} if falls_back or unmatched else set()


def _slipped(record: float, around: np.ndarray, limits: Limits) -> bool:
    """An old well's rate with its decimal point slipped may be under its peak, but fits steady records once mended."""
    running = around[around > 0.5 * np.median(around)]
    if len(running) < _FEWEST - 1 or running.max() > _STEADY * running.min():
        return False
    ratio = record / np.median(running)
    mended = ratio / 10 ** np.round(np.log10(ratio))
    return bool(ratio > limits.steady and 0.7 < mended < 1.4)
