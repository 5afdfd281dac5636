"""Costs as columns of a wells table."""

import pandas as pd
import pytest

from cbm.errors import UserError
from cbm.production.checking import clean_tables
from cbm.production.reading import read_field
from cbm.production.scenarios.economics import Economics

BBL = 0.158987294928
RECORDS = pd.DataFrame({"well": list("AAABBB"), "time": [1, 2, 3] * 2, "gas": 100.0})
SETTINGS = Economics(1, water_cost=7, well_cost=7, drilling_cost=7)


def read(header, cell):
    return read_field(RECORDS, pd.DataFrame({"well": ["A", "B"], header: [cell, ""]}), step="day")


@pytest.mark.parametrize(
    ("header", "cell", "name", "cost"),
    [
        ("well_cost", "0", "well_cost", 0),
        ("Well Cost ($/well/month)", "$1,200.50", "well_cost", 1200.5),
        ("Operating cost, EUR per year", "12 000 €", "well_cost", 1000),
        ("Monthly well cost", " $ -   ", "well_cost", 0),
        ("DrillingCost (USD)", "450000", "drilling_cost", 450_000),
        ("water_cost_usd_per_bbl", "0.5", "water_cost", 0.5 / BBL),
        ("水处理费（元/方）", "12", "water_cost", 12),
        ("Well cost centre", "4410", "well_cost", 7),
    ],
)
def test_a_cost_is_read_as_typed_and_a_blank_takes_the_setting(header, cell, name, cost):
    field = read(header, cell)
    assert list(SETTINGS.costs(field.wells)[name]) == pytest.approx([cost, 7])
    again = read_field(*clean_tables(field).values())
    pd.testing.assert_frame_equal(SETTINGS.costs(again.wells), SETTINGS.costs(field.wells))


def test_a_cost_of_water_with_no_unit_has_that_of_the_setting():
    bare, stated = (SETTINGS.per_m3("field").costs(read(name, "2").wells) for name in ("Water cost", "Water cost $/m3"))
    assert list(bare.water_cost) == [2 / BBL, 7 / BBL] and list(stated.water_cost) == [2, 7 / BBL]


@pytest.mark.parametrize(
    ("header", "cell", "message"),
    [
        ("well_cost", "($500)", "row 1: 'well_cost' is negative"),
        ("drilling_cost", "$1.2MM", "row 1: .* is not a number"),
        ("Drilling cost ($M)", "450", "not a known unit"),
        ("Drilling cost ($/ft)", "90", "not a known unit"),
        ("Operating cost ($/Mcf)", "1", "not a known unit"),
    ],
)
def test_an_unclear_cost_is_refused(header, cell, message):
    with pytest.raises(UserError, match=message):
        read(header, cell)
