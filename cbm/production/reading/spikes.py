"""Lone values far above all that a well has made."""

import numpy as np

_ABOVE_ALL = {"gas": 5, "water": 100, "bhp": 8, "casing_pressure": 50}  # times; water comes in slugs
_FLUSH = 30  # times: what a well may reach as it starts, or after a shut-in
_ABOVE_NEIGHBOURS = 7  # times: a slipped decimal point, less the noise
_STEADY = 1.5  # the most that neighbours may differ by, as a ratio
_NEIGHBOURS = 6
_MOST = 3  # spikes in a well; one with more is an erratic well

CHANNELS = tuple(_ABOVE_ALL)


def find_spikes(values: np.ndarray, channel: str) -> np.ndarray:
    """[time, well], for one channel's values."""
    spikes = np.zeros(values.shape, bool)
    peaks = np.sort(np.nan_to_num(np.fmax.reduce(values, axis=0)))
    for well, series in enumerate(values.T):
        steps = np.flatnonzero(~np.isnan(series))
        if len(steps) > 1:
            other_wells = peaks[-2] if len(peaks) > 1 and series[steps].max() == peaks[-1] else peaks[-1]
            spikes[steps[_of_well(series[steps].astype(float), steps, channel, other_wells)], well] = True
    return spikes


def _of_well(records: np.ndarray, steps: np.ndarray, channel: str, other_wells: float) -> list[int]:
    """Positions in `records`. `other_wells` is the most that any other well has reached."""
    before, after = np.r_[0, records[:-1]], np.r_[records[1:], 0]
    lone = records > 5 * np.maximum(before, after)
    if not lone.any():
        return []
    ordinary = records[~lone & (records > 0)]
    if len(ordinary) < _NEIGHBOURS:  # too few to know the well by
        top = int(records.argmax())
        others = np.delete(records, top).max()
        return [top] if channel == "gas" and 0 < 200 * others < records[top] > 5 * other_wells else []
    # Stored gas blows down after a shut-in, which a return may show as a zero, a trickle or no row.
    restart = (before < 0.2 * np.median(ordinary[-30:])) & (before < 0.5 * after) | (before == 0)
    restart |= np.r_[True, np.diff(steps) > 1]
    times = np.where(restart, max(_FLUSH, _ABOVE_ALL[channel]), _ABOVE_ALL[channel])
    found = set(np.flatnonzero(lone & (records > times * ordinary.max())))
    if channel == "gas":
        found |= {at for at in np.flatnonzero(lone & (before > 0)) if _slipped(records, steps, at)}
    return sorted(found) if len(found) <= max(_MOST, len(records) / 100) else []


def _slipped(records: np.ndarray, steps: np.ndarray, at: int) -> bool:
    """An old well's rate with its decimal point slipped may be under its peak, but fits steady neighbours once mended."""
    nearest = np.argsort(np.abs(steps - steps[at]), kind="stable")[1 : _NEIGHBOURS + 1]
    around = records[nearest]
    running = around[around > 0.5 * np.median(around)]
    if len(running) < _NEIGHBOURS - 1 or running.max() > _STEADY * running.min() or steps[at] - steps[at - 1] > 2:
        return False
    ratio = records[at] / np.median(running)
    mended = ratio / 10 ** np.round(np.log10(ratio))
    return bool(records[at - 1] in running and ratio > _ABOVE_NEIGHBOURS and (0.7 < mended < 1.4 or ratio > _FLUSH))
