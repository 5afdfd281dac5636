"""The rule for a lone value far above a well's other records."""

from collections.abc import Iterator

import numpy as np

from cbm.production.data.field import Field
from cbm.production.quality.finding import Action, Finding

# How many times the nearby records a spike is. A slipped decimal point is ten times, less the noise. Water comes in
# slugs, and casing pressure builds from nil.
_RATIOS = {"gas": 7, "water": 50, "bhp": 7, "casing_pressure": 50}
_NEARBY = 4  # steps on each side
_STEADY = 1.5  # the most that steady records differ by, as a ratio
_UNCHANGED = 1.2  # the most that another channel moves by, if it contradicts a spike
_NO_REAL_EVENT = 50  # times the nearby records: past any refrac or flush
_ABOVE_OTHER_WELLS = 5  # times the best of them
_TRICKLE, _MOST_FIRST_GAS = 100.0, 30_000.0  # m³/d: a jump from under the one to under the other may be first gas


def spike(field: Field) -> Iterator[Finding]:
    """Find values far above the records around them, which other records contradict.

    A jump that lasts, comes with a change in the well's other channels, or follows a shut-in is a real event. So is a
    jump in a well's latest record, unless it is far beyond any real one: only later records can tell.
    """
    for name in (name for name in _RATIOS if name in field.channels):
        values = field.channel(name)
        lowered = values / np.float32(_RATIOS[name])
        lone = lowered > 0
        lone[1:] &= ~(values[:-1] >= lowered[1:])
        lone[:-1] &= ~(values[1:] >= lowered[:-1])
        time, well = np.divmod(np.flatnonzero(lone), lone.shape[1])
        nearby = _nearby(values, time, well)
        high = (lowered[time, well] > np.fmax.reduce(nearby, axis=1)) & ((nearby > 0).sum(axis=1) >= 3)
        if not high.any():
            continue
        time, well, nearby = time[high], well[high], nearby[high]
        wrong = _is_contradicted(field, name, time, well, nearby)
        detail = f"A lone spike of {name}, which the well's other records contradict."
        yield Finding(Action.EXCLUDED, detail, time[wrong], well[wrong], (name,))
        latest = ~wrong & np.isnan(nearby[:, _NEARBY:]).all(axis=1)
        detail = f"The well's last record of {name} is far above those before it. It is taken for real: check it."
        yield Finding(Action.NOTED, detail, time[latest], well[latest])


def _nearby(values: np.ndarray, time: np.ndarray, well: np.ndarray) -> np.ndarray:
    """Return [record, step]: the values before and after each record, with NaN past the field's ends."""
    steps = time[:, None] + np.r_[-_NEARBY:0, 1 : _NEARBY + 1]
    inside = (steps >= 0) & (steps < len(values))
    return np.where(inside, values[steps.clip(0, len(values) - 1), well[:, None]], np.nan)


def _is_contradicted(field: Field, name: str, time: np.ndarray, well: np.ndarray, nearby: np.ndarray) -> np.ndarray:
    values = field.channel(name)
    value, level = values[time, well], np.fmax.reduce(nearby, axis=1)
    steady = (level <= _STEADY * np.fmin.reduce(nearby, axis=1)) & (nearby[:, _NEARBY - 1] > 0)
    later = (nearby[:, _NEARBY:] > 0).any(axis=1)

    witnessed, moved = np.zeros((2, len(time)), bool)
    for other in {*_RATIOS, "uptime"}.intersection(field.channels) - {name}:
        now, around = field.channel(other)[time, well], _nearby(field.channel(other), time, well)
        low, high = np.fmin.reduce(around, axis=1), np.fmax.reduce(around, axis=1)
        moved |= (now > _UNCHANGED * high) | (_UNCHANGED * now < low)
        witnessed |= (other != "uptime") & (now > 0) & (high > 0)

    # The best that the well has done at any other time, and that any other well does at this one.
    own, others = values[:, well], values[time]
    own[time, np.arange(len(time))] = others[np.arange(len(time)), well] = 0
    may_be_first_gas = (name == "gas") & ~later & (level < _TRICKLE) & (value < _MOST_FIRST_GAS)
    unmatched = (value > 2 * np.fmax.reduce(own, axis=0)) & ~may_be_first_gas
    beyond_field = (value > _NO_REAL_EVENT * level) & (value > _ABOVE_OTHER_WELLS * np.fmax.reduce(others, axis=1))
    alone = steady & witnessed & ~moved & (value > 3 * _RATIOS[name] * level) & (name != "water")  # it breaks through
    # Token records, far under a rate that the well has had, show only that it runs now and then.
    falls_back = steady & later & ~moved & (unmatched | (value < _NO_REAL_EVENT * level))
    return falls_back | (unmatched & (beyond_field | alone))
