from dataclasses import replace

import numpy as np
import pytest

from cbm.errors import Unsuitable, UserError
from cbm.learning.splits import Split, TimeSplit, WellSplit, ZoneSplit
from cbm.production.data.sampling import Sample
from cbm.production.data.splits import divide, zones
from cbm.production.evaluation.origins import Schedule
from cbm.production.inputs.samples import ForecastSamples
from tests.fields import make_field
from tests.parts import partition_of

FIELD = make_field(wells=20, steps=400)
SCHEDULE = Schedule(horizon=10, min_history=30, stride=7, count=25)


def parts(split, field=FIELD):
    partition = partition_of(field, split, SCHEDULE)
    return *SCHEDULE.training(partition), SCHEDULE.test(partition)


def wells_of(part, field, split):
    partition = divide(split, field, 30)
    return partition.wells(getattr(partition, part))


def test_by_time_training_validation_and_test_follow_each_other():
    train, validation, test = parts(TimeSplit())
    assert len(validation.field) == 320
    assert test.origins.tolist() == list(range(319, 390, 7))
    assert validation.origins[0] == len(train) - 1 < 300
    last = ForecastSamples.training(train, ["gas"], 10).future[-2]
    assert np.isnan(last[:, 1:]).all()  # no training target reaches into the validation stretch


def test_by_wells_the_three_parts_share_no_well():
    train, validation, test = parts(WellSplit(validation_share=0.25))
    held, tested = ({*h.field.wells.index[h.active.any(axis=0)]} for h in (validation, test))
    assert (len(train.names), len(held), len(tested)) == (12, 4, 4)
    assert len({*train.names, *held, *tested}) == 20
    assert not tested & set(validation.field.names)
    origins, wells = np.nonzero(test.active)
    assert (test.origins[origins] - FIELD.start[wells] + 1).min() >= 30
    assert ((test.origins - 29) % 7 == 0).all()


def test_a_cutoff_keeps_later_dates_from_training_under_any_split():
    for split in (WellSplit(cutoff="2020-09-01"), ZoneSplit(cutoff="2020-09-01"), TimeSplit(cutoff=20200901)):
        _, validation, test = parts(split)
        assert validation.field.label(-1) == FIELD.label(test.origins[0]) == "2020-09-01"


def test_folds_test_every_well_once():
    tested = [wells_of("test", FIELD, WellSplit(folds=3, fold=fold)) for fold in range(3)]
    assert sorted(well for fold in tested for well in fold) == FIELD.names


def test_zones_come_from_the_table_or_the_long_axis():
    along = replace(FIELD, wells=FIELD.wells.assign(x=np.arange(20) % 2, y=np.arange(20.0) * 100))
    assert zones(along).tolist() == ["I"] * 10 + ["II"] * 10
    named = replace(FIELD, wells=FIELD.wells.assign(zone=["north"] * 5 + ["south"] * 15))
    assert wells_of("test", named, ZoneSplit(test_zone="north")) == FIELD.names[:5]
    assert wells_of("train", named, ZoneSplit(test_zone=2)) == FIELD.names[:5]
    with pytest.raises(Unsuitable, match="two zones"):
        divide(ZoneSplit(), replace(FIELD, wells=FIELD.wells[[]]), 30)


def test_thinning_draws_in_proportion_from_each_cell():
    field = replace(FIELD, wells=FIELD.wells.assign(x=[0] * 12 + [1000] * 8, y=0))
    for seed in range(5):
        assert Sample(0.25, seed=seed).divide(field, Split(), 30).field.wells.x.tolist() == [0, 0, 0, 1000, 1000]
    kept = Sample(0.5, keep_test=True).divide(field, WellSplit(), 30)
    assert kept.wells(kept.test) == wells_of("test", field, WellSplit())
    assert len(kept.wells(kept.train)) == 8


@pytest.mark.parametrize(
    ("split", "message"),
    [
        (TimeSplit(cutoff="2031-01-01"), "from 2020-01-01 to before"),
        (TimeSplit(cutoff="2020-01-05"), "too short to split"),
        (WellSplit(test_wells=["W99"]), "W99"),
        (WellSplit(test_share=1), "no well to train on"),
        (ZoneSplit(test_zone="east"), "Choose from: I, II"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(split, message):
    with pytest.raises(UserError, match=message):
        parts(split)


def test_one_long_lived_well_does_not_become_the_whole_test():
    field = make_field(wells=10, steps=200, gaps=False)
    values = np.ones_like(field.values)
    assert set(divide(TimeSplit(), replace(field, values=values.copy()), 30).train.end) == {159}
    values[100:, 1:] = np.nan  # 1,100 records, of which 880 lie in the first 88 steps
    assert set(divide(TimeSplit(), replace(field, values=values), 30).train.end) == {87}
