from dataclasses import replace

import numpy as np
import pytest

from cbm.errors import Unsuitable
from cbm.production.data.target_split import TargetSplit
from cbm.production.evaluation.origins import Schedule
from tests.fields import make_field
from tests.parts import partition_of

FIELD = make_field(gaps=False)
YOUNG = TargetSplit(validation_share=0.2, history=100, count=3)
SCHEDULE = Schedule(horizon=5, min_history=30, stride=None, count=25)


def scored_steps(holdout, position):
    origin, lead = np.nonzero(~np.isnan(holdout.actual(["gas"])[:, position, :, 0]))
    return np.unique(holdout.origins[origin] + lead + 1)


def test_a_young_target_has_64_16_and_20_days_from_its_own_first_gas():
    values = FIELD.values.copy()
    for position, start in enumerate(FIELD.start):
        values[start : start + 7, position, 0] = 0  # dewatering
    field = replace(FIELD, values=values)
    partition = partition_of(field, YOUNG, SCHEDULE)
    (train, validation), test = SCHEDULE.training(partition), SCHEDULE.test(partition)
    assert len(partition.wells(partition.test)) == 3
    for position in field.positions(partition.wells(partition.test)):
        first = field.start[position] + 7
        assert np.flatnonzero(~np.isnan(train.values[:, position]).all(axis=1)).max() == first + 63
        assert np.isnan(validation.field.values[first + 80 :, position]).all()
        np.testing.assert_array_equal(scored_steps(validation, position), first + np.arange(64, 80))
        np.testing.assert_array_equal(scored_steps(test, position), first + np.arange(80, 100))
    sources = np.flatnonzero(partition.train.used & ~partition.test.used)
    assert len(sources) == 5
    np.testing.assert_array_equal(train.values[:, sources], values[:, sources])
    assert not test.active[:, sources].any()


def test_a_whole_history_is_divided_8_to_2():
    assert TargetSplit(test_wells="W01").targets_of(FIELD)["W01"].validation + 1 == 208  # of 260 days


def test_training_on_the_others_sees_nothing_of_the_targets():
    split = replace(YOUNG, train_on="others")
    partition = partition_of(FIELD, split, SCHEDULE)
    _, validation = SCHEDULE.training(partition)
    assert sorted(validation.field.names + partition.wells(partition.test)) == FIELD.names


def test_groups_share_no_target():
    assert not set(YOUNG.targets_of(FIELD)) & set(replace(YOUNG, group=1).targets_of(FIELD))


def test_a_well_that_is_too_short_is_named():
    with pytest.raises(Unsuitable, match="W02 is too short"):
        TargetSplit(test_wells=["W02"], history=300).targets_of(FIELD)
