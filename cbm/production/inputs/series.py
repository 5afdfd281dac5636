"""A field's input channels with their gaps filled, and the statistics that scale them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from cbm.errors import UserError
from cbm.production import rolling
from cbm.production.data.field import TARGETS, Field
from cbm.production.data.step import Step
from cbm.production.imputation import Imputer

USUAL_CHANNELS = ("gas", "water", "bhp", "casing_pressure", "uptime")


@dataclass(frozen=True)
class Statistics:
    """Of the training data, one value a channel."""

    channels: Sequence[str]
    means: Sequence[float]
    spreads: Sequence[float]
    typical: Sequence[float]
    """The median size of the values that are not zero."""

    @classmethod
    def of(cls, train: Field, wanted: Sequence[str] | None) -> "Statistics":
        if unknown := [name for name in wanted or () if name not in train.channels]:
            raise UserError(f"model.channels names {unknown[0]}. {train.name} has: {', '.join(train.channels)}.")
        names = [name for name in dict.fromkeys(("gas", *(wanted or USUAL_CHANNELS))) if name in train.channels]
        names.sort(key=lambda name: name not in TARGETS)
        names = [name for name in names if name == "gas" or not np.isnan(train.channel(name)).all()]
        means, spreads, typical = zip(*(_statistics(train.channel(name)) for name in names), strict=True)
        return cls(names, list(means), list(spreads), list(typical))

    def refitted(self, train: Field) -> "Statistics":
        """The same channels, with `train`'s statistics of those that it has."""
        new = Statistics.of(train, [name for name in self.channels if name in train.channels])
        rows = {name: row for known in (self, new) for name, *row in zip(*astuple(known), strict=True)}
        return Statistics(list(self.channels), *map(list, zip(*(rows[name] for name in self.channels), strict=True)))

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(name for name in self.channels if name in TARGETS)


def _statistics(channel: np.ndarray) -> tuple[float, float, float]:
    values = channel[~np.isnan(channel)].astype(float)
    if not values.any():
        return 0.0, 1.0, 1.0
    return float(values.mean()), float(values.std() or 1), float(np.median(np.abs(values[values != 0])))


@dataclass(frozen=True)
class Series:
    """Arrays are [time, well, channel]. Step t of each depends on steps up to t of the same well alone."""

    filled: np.ndarray
    """NaN where the imputer left a gap."""
    measured: np.ndarray
    start: np.ndarray
    """[well]: negative for a well older than the kept steps."""
    step: Step

    @classmethod
    def of(cls, field: Field, channels: Sequence[str], imputer: Imputer, keep: int | None = None) -> "Series":
        """`keep` limits it to the last steps, which is all that one forecast needs."""
        kept = min(keep or len(field), len(field))
        values = np.stack([rolling.tail(field.channel(name), kept) for name in channels], axis=-1)
        return cls(imputer.fill(values), ~np.isnan(values), field.start - (len(field) - kept), field.step)

    def __len__(self) -> int:
        return len(self.filled)

    def of_wells(self, wells: slice) -> "Series":
        return Series(self.filled[:, wells], self.measured[:, wells], self.start[wells], self.step)

    @cached_property
    def carried(self) -> np.ndarray:
        """With no gaps: zero before a channel's first value, and before a well's start its first step repeated."""
        steps = np.clip(np.arange(len(self))[:, None], self.start, len(self) - 1)
        return np.nan_to_num(rolling.carry(self.filled))[steps, np.arange(len(self.start))]
