"""Steps, where records came from, and joining newer records to a history."""

import json

import numpy as np
import pandas as pd
import pytest

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.data.step import ByStep, Step, days_in_step, step_numbers, step_times
from cbm.production.reading import read_field
from tests.production.reading.records import DAYS, RATES, assert_rates, clean, monthly, volumes


@pytest.mark.parametrize(("step", "period"), [("day", "D"), ("month", "M"), ("quarter", "Q"), ("year", "Y")])
def test_steps_agree_with_the_calendar(step, period):
    periods = pd.period_range("1967-11-15", periods=30, freq=period)
    numbers = step_numbers(periods.end_time.to_numpy(), step)
    assert list(numbers) == list(periods.asi8)
    assert (days_in_step(numbers, step, True) == (periods.end_time - periods.start_time).days + 1).all()
    times = step_times(numbers[0], numbers[19], step, True)
    field = Field(np.ones((20, 1, 1), np.float32), ("gas",), times, pd.DataFrame(index=["A"]), step)
    assert list(field.future_times(10)) == list(periods.start_time[20:])
    assert field.label(0) == str(periods[0]).replace("Q", "-Q")
    assert Step(step).months * Step(step).per_year == pytest.approx(12)


def test_longer_steps_take_the_monthly_value():
    assert [ByStep(30, 3, year=0)[step] for step in Step] == [30, 3, 3, 0]


@pytest.mark.parametrize("order", ["well", "month", "gas (m3)"])
def test_each_record_knows_its_row(tmp_path, order):
    frame = clean().drop(index=[7, 50]).sort_values(order, kind="stable")
    frame.to_csv(tmp_path / "a.csv", index=False)
    read_field(tmp_path / "a.csv").select(["A-3", "A-5"]).until(20).save(tmp_path)
    found = Field.load(tmp_path).source_rows(np.array([20, 2]), np.array([1, 0]))
    assert found.iloc[0].to_list() == ["a.csv", frame.index.get_loc(4 * 24 + 20) + 2]
    assert found.iloc[1].isna().all()


def test_a_field_saved_with_only_the_first_keys_loads(tmp_path):
    (field := read_field(clean())).save(tmp_path)
    described = json.loads((tmp_path / "field.json").read_text())
    first_keys = ("channels", "step", "calendar", "name", "simulated", "notes")
    (tmp_path / "field.json").write_text(json.dumps({key: described[key] for key in first_keys}))
    assert Field.load(tmp_path).digest() == field.digest()


@pytest.mark.parametrize("first_new", ["2022-01", "2023-03", "2023-07"])
def test_newer_records_join_the_history(first_new):
    frame = monthly(**{"gas (m3)": volumes(), "cum gas (m3)": 1e6 + volumes().cumsum(axis=0)})
    old = frame[(frame["month"] < "2023-07") & (frame["well"] != "A-2")].copy()
    old.loc[old["month"] >= max(first_new, "2023-03"), "gas (m3)"] *= 0.9  # since amended
    newer = frame[(frame["month"] >= first_new) | (frame["well"] == "A-2")].assign(bhp=2)
    joined = read_field(old, pd.DataFrame({"well": ["A-1"], "depth": 800})).extended(read_field(newer))
    assert_rates(joined)
    np.testing.assert_allclose(sum(joined.produced()), 1e6 + volumes().sum(axis=0), rtol=1e-6)
    assert joined.channels == ("gas", "bhp") and joined.wells["depth"]["A-1"] == 800


def test_a_part_month_that_is_not_sent_again_keeps_its_volume():
    days = np.where(np.arange(24) == 17, 10, DAYS)[:, None]
    frame = monthly(**{"gas (m3)": RATES * days, "days on": days})
    history, newer = (read_field(frame[(frame.index % 24 > 17) == later]) for later in (False, True))
    assert history.last_reported < 1
    np.testing.assert_allclose(sum(history.extended(newer).produced()), (RATES * days).sum(axis=0), rtol=1e-6)


@pytest.mark.parametrize(
    "newer", [{"date": ["2024-01-01", "2024-01-02"], "gas": 1}, {"month": ["2024-01"], "gas (Nm3)": 1}]
)
def test_unlike_records_are_not_joined(newer):
    with pytest.raises(UserError, match="history"):
        read_field(clean()).extended(read_field(pd.DataFrame(newer)))
