import numpy as np
import pandas as pd
import pytest

from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.models.arps import DeclineCurve
from cbm.reservoir.decline import Arps

GAS, WATER = Arps(3000, 0.6, 0.7), Arps(20, 1.5, 0.3)


def forecast(horizon=30, step="day", **channels):
    values = np.stack(list(channels.values()), axis=-1).astype(np.float32)[:, None]
    field = Field(values, tuple(channels), pd.RangeIndex(len(values)), pd.DataFrame(index=["A"]), step)
    model = DeclineCurve()
    model.fit(field, None)
    row = model.describe(field, ["A"])["decline_curves.csv"].iloc[0]
    assert bool(model.remarks(field)) == (row.status == "not yet declining")
    return model.forecast(field, ["A"], horizon)[0], row


@pytest.mark.parametrize(("step", "days", "count"), [("day", 1.0, 1200), ("month", DAYS_A_MONTH, 40)])
def test_goes_on_along_the_true_curves_of_a_late_starting_well(step, days, count):
    time = np.arange(count + 12) * days
    gas, water = (np.r_[np.full(5, np.nan), curve.rate(time)] for curve in (GAS, WATER))
    gas[count // 2 : count // 2 + count // 20] = water[count // 2 : count // 2 + count // 20] = 0
    found, row = forecast(12, step, gas=gas[:-12], water=water[:-12])
    assert found == pytest.approx(np.column_stack([gas, water])[-12:], rel=0.01)
    assert (row.status, row.b) == ("declining", pytest.approx(0.7, abs=0.03))


def test_a_part_month_is_not_taken_for_decline():
    uptime = np.r_[np.ones(38), 0.3, 0.5]
    true = GAS.rate(np.arange(43) * DAYS_A_MONTH)
    assert forecast(3, "month", gas=true[:40] * uptime, uptime=uptime)[0][:, 0] == pytest.approx(true[40:], rel=0.01)


def test_a_rising_well_is_reported_and_held_level():
    found, row = forecast(gas=np.linspace(0, 1000, 400))
    assert row.status == "not yet declining"
    assert found == pytest.approx(1000, rel=0.03)


def test_a_short_shut_in_ends_and_a_long_one_lasts():
    gas = GAS.rate(np.arange(700))
    assert forecast(gas=np.r_[gas[:690], np.zeros(10)])[0][0] == pytest.approx(GAS.rate(700), rel=0.01)
    found, row = forecast(gas=np.r_[gas[:600], np.zeros(100)])
    assert (row.status, found.any()) == ("shut in", False)


def test_water_that_has_dried_up_stays_dry():
    found, _ = forecast(gas=GAS.rate(np.arange(700)), water=np.r_[WATER.rate(np.arange(300)), np.zeros(400)])
    assert found[:, 0].all()
    assert not found[:, 1].any()
