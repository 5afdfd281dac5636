"""Which wells and dates each kind of split keeps for the test."""

from functools import singledispatch

import numpy as np
import pandas as pd

from cbm.errors import Unsuitable, UserError
from cbm.learning.splits import Split, TimeSplit, WellSplit, ZoneSplit, others
from cbm.production.data.field import Field
from cbm.production.data.partition import Partition, Stretch
from cbm.production.data.target_split import TargetSplit


@singledispatch
def divide(split: Split, field: Field, min_history: int) -> Partition:
    """`Schedule.validated` then carves validation from the training part, unless the split has done so."""
    if type(split) is not Split:
        raise UserError("That split belongs to another task. Use split=time, wells, zone or all.")
    return _partition(field, field.names, [], None, min_history)


@divide.register
def _by_time(split: TimeSplit, field: Field, min_history: int) -> Partition:
    cutoff = _usual_cutoff(field, split.test_share) if split.cutoff is None else step_of(field, split.cutoff)
    return _partition(field, field.names, field.names, cutoff, min_history)


@divide.register
def _by_wells(split: WellSplit, field: Field, min_history: int) -> Partition:
    test = split.test_of(field.names)
    return _partition(field, others(field.names, test), test, step_of(field, split.cutoff), min_history)


@divide.register
def _by_zone(split: ZoneSplit, field: Field, min_history: int) -> Partition:
    zone = zones(field)
    names = sorted(zone.dropna().unique())
    chosen = str(split.test_zone)
    if chosen not in names and chosen.isdigit() and 1 <= int(chosen) <= len(names):
        chosen = names[int(chosen) - 1]
    if chosen not in names:
        raise UserError(f"split.test_zone={split.test_zone} is not a zone. Choose from: {', '.join(names)}.")
    inside = list(zone.index[zone == chosen])
    pool = {"other": others(field.names, inside), "same": inside, "all": field.names}[split.train_on]
    test = split.draw(inside, split.test_share)
    return _partition(field, others(pool, test), test, step_of(field, split.cutoff), min_history)


@divide.register
def _by_targets(split: TargetSplit, field: Field, min_history: int) -> Partition:
    targets = split.targets_of(field)
    is_target = field.wells.index.isin(targets)
    ends = np.full((len(field.names), 3), len(field) - 1)
    ends[field.positions(list(targets))] = list(targets.values())
    learns = is_target & (split.train_on == "all")
    train, validation, test = map(Stretch, ends.T, (~is_target | learns, learns, is_target))
    return Partition(field, train, validation, test)


def _partition(field: Field, train: list[str], test: list[str], cutoff: int | None, min_history: int) -> Partition:
    """With no cutoff, training sees every step, and test forecasts start as soon as there is history."""
    last = len(field) - 1
    train_end, test_start = (last, min_history - 1) if cutoff is None else (cutoff, cutoff)
    return Partition(
        field, Stretch.of(field, train, train_end), Stretch.of(field, [], test_start), Stretch.of(field, test, last)
    )


def _usual_cutoff(field: Field, test_share: float) -> int:
    """Before the last share of the steps or, where few wells last that long, of the gas records."""
    cutoff = max(min(round((1 - test_share) * len(field)) - 1, len(field) - 2), 0)
    records = (~np.isnan(field.channel("gas"))).sum(axis=1).cumsum()
    if records[cutoff] > (1 - test_share / 2) * records[-1]:
        return int(records.searchsorted((1 - test_share) * records[-1]))
    return cutoff


def step_of(field: Field, cutoff: float | str | None) -> int | None:
    if cutoff is None:
        return None
    time = pd.to_datetime(str(cutoff), format="ISO8601", errors="coerce") if field.dated else cutoff
    if pd.isna(time) or isinstance(time, str) or not field.times[0] <= time < field.times[-1]:
        raise UserError(
            f"split.cutoff={cutoff} must be {'a date (year first)' if field.dated else 'a number'} "
            f"from {field.label(0)} to before {field.label(-1)}."
        )
    return int(field.times.searchsorted(time, side="right")) - 1


def zones(field: Field) -> pd.Series:
    """Each well's zone: from the wells table, else the two halves of the field's long axis."""
    if "zone" in field.wells and field.wells.zone.nunique() > 1:
        return field.wells.zone
    places = field.wells.reindex(columns=["x", "y"]).dropna()
    if len(places) < 2:
        raise Unsuitable("split=zone needs a wells table with two zones, or with coordinates. Or use split=wells.")
    centred = places.to_numpy(float) - places.to_numpy(float).mean(axis=0)
    axis = np.linalg.svd(centred, full_matrices=False)[2][0]
    eastward = axis * np.sign(axis[np.abs(axis).argmax()])  # or northward: an axis has no sign of its own
    along = pd.Series(centred @ eastward, places.index)
    second_half = along.rank(method="first") > len(along) / 2
    return second_half.map({False: "I", True: "II"}).reindex(field.names)
