"""From a partition to the training field, and to the forecasts that validate and test a model."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cbm.errors import TooShort, Unsuitable, UserError
from cbm.learning.splits import Split
from cbm.production.data.field import Field
from cbm.production.data.partition import Partition, SplitPart
from cbm.production.data.step import Step
from cbm.production.forecaster import Holdout
from cbm.settings import Count, ProperShare, Settings

MAX_FORECAST_VALUES = 60_000_000  # origins x wells x leads, about 6 GB in all
MIN_TRAINING_STEPS = 8
MIN_WELLS_TO_VALIDATE_ON = 4
STEADY_WELLS = 60  # with fewer, validation takes more origins, for a steady score
MOST_VALIDATION_ORIGINS = 150
USUAL_ORIGINS, FEWEST_ORIGINS = 25, 4
USUAL_FORECASTS = 25_000  # origins x wells, past which a large field gets fewer origins


@dataclass(frozen=True)
class Backtesting(Settings):
    """conf/task/production.yaml explains each setting."""

    config_group = "backtest"

    origins: Count | None = None
    stride: Count | None = None
    min_history: Count | ProperShare | None = None
    plan: Literal["realised"] | None = None
    validation_origins: Count | None = None

    def schedule(self, field: Field, horizon: int | None) -> "Schedule":
        step = field.step
        if horizon and horizon > (longest := step.pick(day=3660, month=600, quarter=200, year=50)):
            raise UserError(f"horizon={horizon} is past the limit of {longest} {step}s.")
        if self.plan and "bhp" not in field.channels:
            raise Unsuitable(f"backtest.plan=realised needs bhp, which {field.name} lacks. Add it, or leave that out.")
        history = self.min_history or usual_min_history(step)
        steps = math.ceil(history * len(field)) if history < 1 else int(history)
        count = self.origins or int(np.clip(USUAL_FORECASTS // len(field.wells), FEWEST_ORIGINS, USUAL_ORIGINS))
        horizon = horizon or step.pick(day=90, month=12, quarter=4, year=3)
        return Schedule(horizon, steps, self.stride, count, bool(self.plan), self.validation_origins)


def usual_min_history(step: Step) -> int:
    """Return the steps of records that a well needs before a trained model forecasts it."""
    return step.pick(day=30, month=3, quarter=2, year=2)


@dataclass(frozen=True)
class Schedule:
    """When forecasts are made, and how far ahead."""

    horizon: int
    min_history: int
    stride: int | None
    count: int
    realised: bool = False
    """Whether scored forecasts are told the pressures that followed."""
    validation_origins: int | None = None
    """The most origins on which the model is calibrated and gets its `val_*` scores."""

    def test(self, partition: Partition) -> Holdout:
        field, test = partition.field, partition.test
        records = field.ended(np.where(test.used, test.end, len(field) - 1))
        holdout = self.holdout(records, partition.validation.end, test)
        if not holdout.active.any():
            # Where the user has asked for a longer history than usual, that is the cause, and not the field's youth.
            raise (Unsuitable if self.min_history > usual_min_history(field.step) else TooShort)(
                f"No test well has {self.min_history} {field.step}s of history and then more gas records. "
                "Lower backtest.min_history, or choose another split."
            )
        return holdout

    def validated(self, partition: Partition, split: Split) -> Partition:
        """With validation carved from the training part as the test part was: other wells, or the last stretch."""
        field, train, test = partition.field, partition.train, partition.test
        if not train.used.any():
            raise Unsuitable("This split leaves no well to train on. Use split=time, or fewer test wells.")
        if partition.validation.used.any():
            return partition
        steps = int(train.end[train.used].max()) + 1
        held = train.used & (field.start < steps)
        tests_other_wells = test.used.any() and not (test.used & train.used).any()
        if tests_other_wells and held.sum() >= MIN_WELLS_TO_VALIDATE_ON:
            held = field.wells.index.isin(split.draw(list(field.wells.index[held]), split.validation_share))
            first = max(min(self.min_history, steps // 2) - 1, 0)
            shortened = SplitPart(np.where(held, first, train.end), train.used & ~held)
        else:
            length = max(split.validation_share * steps, min(1.5 * self.horizon, steps / 3), 1)
            first = max(steps - round(length) - 1, 0)
            held, shortened = train.used, SplitPart(np.where(train.used, first, train.end), train.used)
        validation = SplitPart(np.where(held, train.end, partition.validation.end), held)
        return replace(partition, train=shortened, validation=validation)

    def training(self, partition: Partition) -> tuple[Field, Holdout]:
        """What a model learns from, and its validation."""
        field, known = partition.field, partition.known
        train, records = partition.records(partition.train), partition.records(known)
        positions = np.flatnonzero(known.used)
        stretch, starts = partition.validation.select(positions), partition.train.end[positions]
        if _shared(starts, stretch):
            wells = (stretch.used & (records.start < len(records))).sum()
            more = round(self.count * np.clip(STEADY_WELLS / max(wells, 1), 1, 6))
            schedule = replace(self, stride=None, count=min(more, max(self.count, MOST_VALIDATION_ORIGINS)))
        else:
            schedule = replace(self, stride=None, min_history=1)
        # A last stretch is short, so it also takes the origins whose later leads lie past its end.
        other_wells = not (partition.validation.used & partition.train.used).any()
        validation = schedule.holdout(records, starts, stretch, every_lead=other_wells)
        if not validation.active.any():  # no well is as old yet as the test asks for
            schedule = replace(schedule, min_history=min(schedule.min_history, usual_min_history(field.step)))
            validation = schedule.holdout(records, starts, stretch, every_lead=other_wells)
        longest = len(train) - int(train.start.min())
        if longest <= max(self.horizon, MIN_TRAINING_STEPS) or not validation.active.any():
            shorter = "a shorter horizon, " if longest > MIN_TRAINING_STEPS else ""
            raise TooShort(
                f"{field.name} is too short to split: its {len(field)} {field.step}s leave {longest} to train on once "
                f"the test and validation parts are set aside, for horizon={self.horizon}. Use {shorter}"
                "a longer history, or split=all."
            )
        return train, validation

    def holdout(self, field: Field, starts: np.ndarray, stretch: SplitPart, every_lead: bool = True) -> Holdout:
        """For the wells of `stretch`, each from its step in `starts`. `field` holds nothing after their ends."""
        measured = ~np.isnan(field.channel("gas")) & stretch.used
        if _shared(starts, stretch):
            origins = self._even_origins(field, measured, int(starts[stretch.used][0]), stretch.used, every_lead)
            wanted = np.broadcast_to(stretch.used, (len(origins), len(stretch.used)))
        else:
            origins, wanted = self._staggered_origins(len(field), starts, stretch)
        seen = np.cumsum(measured, axis=0, dtype=np.int32)
        scored = seen[np.minimum(origins + self.horizon, len(field) - 1)] > seen[origins]
        old_enough = (seen[origins] > 0) & (origins[:, None] - field.start + 1 >= self.min_history)
        active = wanted & scored & old_enough
        used = active.any(axis=1)
        if used.sum() * len(field.names) * self.horizon > MAX_FORECAST_VALUES:
            raise UserError(
                f"{used.sum()} origins by {len(field.names)} wells by {self.horizon} leads is past the limit of "
                f"{MAX_FORECAST_VALUES:,} forecast values. Raise backtest.stride, or lower backtest.origins."
            )
        return Holdout(field, origins[used], active[used], self.horizon)

    def _even_origins(
        self, field: Field, measured: np.ndarray, first: int, wells: np.ndarray, every_lead: bool
    ) -> np.ndarray:
        end = int(np.flatnonzero(measured.any(axis=1)).max(initial=0))
        whole_horizon = every_lead and end - self.horizon >= first
        last = end - self.horizon if whole_horizon else end - 1
        count = self.count
        if (first - field.start[wells] + 1 < self.min_history).all():
            count += 1  # no well takes part at the first origin
        spacing = (last - first) // (count - 1) if count > 1 else end
        return np.arange(first, last + 1, self.stride or max(spacing, 1))

    def _staggered_origins(self, steps: int, starts: np.ndarray, stretch: SplitPart) -> tuple[np.ndarray, np.ndarray]:
        """Origins, and [origin, well]. Wells share multiples of one stride; a short stretch takes every step."""
        lengths = stretch.end - starts
        stride = self.stride or max(int(np.median(lengths[stretch.used])) // self.count, 1)
        origins = np.arange(steps)[:, None]
        inside = stretch.used & (origins >= starts) & (origins < stretch.end)
        wanted = inside & ((origins % stride == 0) | (lengths < 4 * stride))
        used = np.flatnonzero(wanted.any(axis=1))
        return used, wanted[used]


def _shared(starts: np.ndarray, stretch: SplitPart) -> bool:
    """Whether the stretch covers the same steps for all its wells."""
    return not np.ptp(starts[stretch.used]) and not np.ptp(stretch.end[stretch.used])
