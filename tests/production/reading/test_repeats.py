"""Several rows for one well and step."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from tests.production.reading.records import WELLS, advised, assert_rates, clean, monthly, noted, volumes


def shares(header, **parts):
    return pd.concat([monthly(**{header: name, "gas (m3)": volumes() * share}) for name, share in parts.items()])


@pytest.mark.parametrize("header", ["formation", "Pool", "Completion No", "层位", "pool_idn"])
def test_parts_of_a_well_add_up(read, header):
    field = read(shares(header, **{"3": 0.7, "15": 0.3}).assign(**{"days on": 28, "bhp (MPa)": 2}))
    assert_rates(field)
    assert noted(field, "added up", header)
    assert (field.channel("bhp") == 2).all() and (field.channel("uptime") <= 1).all()


@pytest.mark.parametrize(
    ("header", "old", "new"),
    [
        ("amended", "N", "Y"),
        ("amend_ind", "", "A"),
        ("Revision", 2, 10),
        ("Report", "Original", "Amended"),
        ("Revised On", "2024-01-05", "2024-03-01"),
    ],
)
def test_amendments_replace_in_any_order(read, header, old, new):
    frame = clean().assign(**{header: old})
    amended = frame[20:30].assign(**{header: new})
    frame.loc[20:29, "gas (m3)"] *= 0.8
    for rows in ([amended, frame], [frame, amended]):
        assert_rates(field := read(pd.concat(rows)))
        assert noted(field, "replaced", header)


def test_an_amendment_replaces_only_its_own_formation(read):
    frame = shares("formation", upper=0.7, lower=0.1).assign(amended="N")
    assert_rates(read(pd.concat([frame, shares("formation", lower=0.3).assign(amended="Y")])))


@pytest.mark.parametrize(
    ("frame", "setting"),
    [
        (shares("Owner", one=0.5, other=0.5), "repeats=sum"),
        (shares("formation", upper=0.5, lower=0.5), "repeats=sum"),
        (shares("formation", upper=1, lower=1), "repeats=last"),
        (shares("formation", upper=0.6, lower=0.4, All=1), "only=formation:All"),
        (shares("Case", Actual=1, Budget=1.2), "only=Case:Actual"),
        (shares("x", a=0.9, b=1).drop(columns="x"), "repeats=last"),
        (shares("x", a=1.1, b=-0.1).drop(columns="x"), "repeats=sum"),
    ],
)
def test_rows_that_may_mean_several_things_are_refused(read, frame, setting):
    assert_rates(advised(partial(read, frame), setting))


def test_wells_of_one_name_on_different_leases(read):
    frame = clean().rename(columns={"well": "LEASE_NO"}).assign(WELL_NO="1", Formation=np.repeat(list("abcde"), 24))
    field = advised(partial(read, frame), "columns.well=WELL_NO+LEASE_NO")
    assert_rates(field, names=[f"1 {well}" for well in WELLS])


def test_shifts_of_equal_volume_are_not_counted_once(read):
    times = pd.date_range("2021-03-01 06:00", periods=10, freq="12h")
    field = advised(partial(read, pd.DataFrame({"date": times, "gas (m3)": 50})), "repeats=sum")
    assert list(field.channel("gas").ravel()) == [100] * 5


def test_days_are_summed_to_months_on_request(read):
    days = pd.DataFrame({"date": pd.date_range("2021-01-01", "2021-03-31"), "gas (m3)": 50})
    field = advised(partial(read, days, step="month"), "repeats=sum")
    np.testing.assert_allclose(field.channel("gas").ravel(), [50] * 3, rtol=1e-6)


def test_overlapping_exports_count_once(read):
    frame = pd.concat([clean(), clean()[10:50]])
    assert_rates(read(frame.assign(id=range(len(frame)))))


def test_a_row_filed_later_replaces_the_earlier(read):
    first = clean().assign(**{"Date Received": "2024-02-15", "gas (m3)": 7e4})
    assert_rates(read(pd.concat([clean().assign(**{"Date Received": "2024-03-20"}), first])))
