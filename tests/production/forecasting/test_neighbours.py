from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cbm.production.forecasting.neighbours.ages import rates_by_age, type_curve
from cbm.production.forecasting.neighbours.kriging import NeighbourSettings
from cbm.production.forecasting.neighbours.sizes import WellSizes
from cbm.production.forecasting.young_wells import young_adjustments
from cbm.production.graph import WellGraph
from tests.fields import patchy_field

FIELD = patchy_field()
PLACES = pd.DataFrame({"x": [200.0, 2200.0], "y": 1000.0}, ["west", "east"])


def experience(field=FIELD, **graph):
    return WellSizes.of(field, WellGraph(attributes=(), **graph), NeighbourSettings())


def unzoned(field):
    return replace(field, wells=field.wells.drop(columns="zone"))


def test_the_type_curve_does_not_jump_where_young_wells_drop_out():
    curve = type_curve(rates_by_age(FIELD, "gas"))[:60]
    assert curve / curve[0] == pytest.approx(np.exp(-np.arange(60) / 30), rel=0.03)


def test_neighbours_give_a_places_size_and_narrow_its_range():
    past = experience(unzoned(FIELD))
    near, blind = past.size_quantiles(PLACES, 100), experience(unzoned(FIELD), k=0).size_quantiles(PLACES, 100)
    assert near.mean(axis=1) * past.curve[0] == pytest.approx(500 * 8 ** (PLACES.x.to_numpy() / 2400), rel=0.15)
    assert blind[0] == pytest.approx(blind[1])
    assert (near.std(axis=1) < blind.std(axis=1) / 2).all()


def test_neighbours_that_say_nothing_are_not_trusted():
    dealt = FIELD.wells[["x", "y"]].sample(frac=1, random_state=1).set_axis(FIELD.wells.index)
    sizes = experience(replace(FIELD, wells=dealt)).size_quantiles(PLACES, 100)
    assert sizes.mean(axis=1) == pytest.approx(1, abs=0.35)


def test_an_attribute_counts_where_it_has_told_before():
    wells = pd.DataFrame({"thickness": 2 * 8 ** (FIELD.wells.x / 2400)})
    thin, thick, absurd, most = experience(replace(FIELD, wells=wells)).size_quantiles(
        pd.DataFrame({"thickness": [3, 12, 5000, 16]}), 100
    )
    assert thick.mean() > 2.5 * thin.mean()
    assert absurd == pytest.approx(most)


def test_a_young_well_leans_on_its_neighbours_until_its_records_outweigh_them():
    random, values = np.random.default_rng(0), FIELD.values.copy()
    for well, start in enumerate(FIELD.start):  # a first month says little
        values[start, well] *= random.lognormal(0, 0.8)
    values[:, [3, 45, 46]] = np.nan
    values[-1, [3, 45]], values[-8:, 46] = 1500, 1500
    field = unzoned(replace(FIELD, values=values))
    leans = young_adjustments(field, experience(field), np.full(49, np.nan))
    assert leans[3] < -0.2 and leans[45] > 0.2 and abs(leans[46]) < leans[45] / 3
    assert np.count_nonzero(leans) <= 3


def test_gas_that_the_neighbours_have_made_never_counts_for_a_place():
    later_is_better = FIELD.values / 8 ** (FIELD.wells.x.to_numpy()[:, None] / 2400) * (1 + FIELD.start[:, None] / 10)
    sizes = experience(unzoned(replace(FIELD, values=later_is_better.astype(np.float32))))
    assert sizes.size_quantiles(PLACES, 20) == pytest.approx(replace(sizes, depleted=False).size_quantiles(PLACES, 20))
