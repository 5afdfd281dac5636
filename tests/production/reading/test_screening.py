"""Spikes, and where the records end."""

import json
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbm.production.data.field import Field
from cbm.production.outputs import reserves
from cbm.production.reading import check, read_field
from cbm.tables import write_csv
from tests.production.reading.records import (
    DAYS,
    MCF,
    MONTHS,
    RATES,
    WELLS,
    advised,
    assert_rates,
    clean,
    monthly,
    noted,
    volumes,
)


def later(months, wells=WELLS, **columns):
    times = pd.date_range("2024-01-01", periods=months, freq="MS").strftime("%Y-%m")
    return pd.MultiIndex.from_product([wells, times], names=["well", "month"]).to_frame(index=False).assign(**columns)


def produced(field):
    """[well], m³."""
    return np.nansum(field.channel("gas") * field.times.days_in_month.to_numpy()[:, None], axis=0, dtype=float)


def of_rates(rates, **columns):
    return monthly(**{"gas (m3)": volumes(rates)}, **columns)


@pytest.mark.parametrize(
    "rows",
    [
        later(1, ["A-1"], **{"gas (m3)": 9e4}),
        later(60, ["A-1"], **{"gas (m3)": 9e4})[-1:],
        later(2, ["A-1", "A-2"], **{"gas (m3)": 7e4}),
        later(12, ["New 1"], **{"gas (m3)": 9e4})[-1:],
        later(1, **{"gas (m3)": 0}),
        later(12, **{"gas (m3)": 0, "water (m3)": 0}),
        later(3, **{"gas (m3)": 0, "days": 30}),
        later(3, **{"gas (m3)": 0, "bhp (MPa)": 1}),
        later(6, **{"bhp (MPa)": 1}),
    ],
)
def test_the_field_ends_where_its_gas_records_do(read, rows):
    field = read(pd.concat([clean(), rows]))
    assert_rates(field.select(WELLS))
    assert noted(field, "end at 2023-12", "122")


@pytest.mark.parametrize(
    "rows",
    [
        later(1, **{"gas (m3)": 0, "days on": 0}),
        later(3, **{"gas (m3)": 0, "casing (MPa)": np.tile([1, 2, 3], 5)}),
        later(3, **{"gas (m3)": 0, "water (m3)": 9}),
        pd.concat([later(4, **{"gas (m3)": 5e4})[3::4], later(3, **{"gas (m3)": 0})]),
        later(4, **{"gas (m3)": 5e4})[3::4],
        later(1, **{"gas (m3)": [0, 5e4, 900, 2e4, 0]}),
    ],
)
def test_a_real_outage_survives(read, rows):
    frame = pd.concat([clean(), rows])
    field = read(frame)
    assert field.label(-1) == rows["month"].max()
    assert produced(field).sum() == pytest.approx(frame["gas (m3)"].sum())


def test_a_stray_row_does_not_turn_day_numbers_into_ages(read):
    days = pd.DataFrame({"well": np.repeat(WELLS, 40), "day": np.tile(range(40), 5), "gas": 9})
    assert read(pd.concat([days, days[:1].assign(day=90)])).digest() == read(days).digest()


def test_a_short_daily_outage_and_one_wells_shut_in_survive(read):
    days = pd.DataFrame(
        {"well": np.repeat(WELLS, 40), "day": np.tile(range(40), 5), "gas": np.tile([9] * 35 + [0] * 5, 5)}
    )
    field = read(days)
    assert len(field) == 40 and noted(field, "real shut-in")
    assert len(read(pd.concat([clean()[:24], later(6, ["A-1"], **{"gas (m3)": 0})]))) == 30


@pytest.mark.parametrize(
    "rows", [later(6, **{"gas (m3)": 0, "days on": 0}), later(3, days=0), later(9, ["A-1"], **{"gas (m3)": 7e4})]
)
def test_an_end_that_would_close_the_field_is_asked_about(read, tmp_path, rows):
    field = advised(partial(read, pd.concat([clean(), rows])), "as_recorded=true")
    assert field.label(-1) == rows["month"].max()
    for name, table in check(field).tables.items():
        write_csv(table, tmp_path / name)
    assert read_field(tmp_path).digest() == field.digest()


@pytest.mark.parametrize("sign", ["days on", "hours", "date", "drop"])
def test_a_partial_last_month_is_scaled(read, sign):
    days = np.r_[DAYS[:-1], 10][:, None]
    frame = monthly(**{"gas (m3)": RATES * days})
    if sign == "date":
        frame["month"] = np.tile(MONTHS + pd.to_timedelta(days[:, 0] - 1, "D"), 5)
    elif sign != "drop":
        frame[sign] = monthly(on=days * (24 if sign == "hours" else 1))["on"]
    field = read(frame)
    np.testing.assert_allclose(field.channel("gas"), RATES, rtol=0.03 if sign == "drop" else 1e-5)
    assert noted(field, "2023-12", f"{10 * RATES[-1].sum():,.0f} m3")


def test_a_mean_rate_so_far_and_a_habit_of_short_months_are_not_scaled(read):
    days = np.r_[DAYS[:-1], 10][:, None]
    assert_rates(read(monthly(**{"gas (m3/d)": RATES, "days on": days}), basis={"gas": "calendar_day_rate"}))
    for habit in (15, 28, 30):
        assert_rates(read(monthly(**{"gas (m3)": RATES * habit, "days on": habit})), RATES * habit / DAYS[:, None])


def test_a_drop_with_the_wells_on_all_month_is_real(read):
    rates = RATES * np.r_[np.ones(23), 0.5][:, None]
    assert_rates(field := read(of_rates(rates, **{"days on": DAYS[:, None]})), rates)
    assert noted(field, "taken for real")


@pytest.mark.parametrize(("month", "times"), [(0, 1000), (11, 10), (23, 10), (23, 1000), ([22, 23], 1000)])
def test_a_lone_spike_is_not_measured(read, month, times):
    rates, expected = RATES.copy(), RATES.copy()
    rates[month, 1] *= times
    expected[month, 1] = np.nan
    assert_rates(field := read(of_rates(rates)), expected)
    assert noted(field, f"{26 + np.max(month)}: lone", "A-2")
    assert_rates(read(of_rates(rates), as_recorded=True), rates)


@pytest.mark.parametrize(
    "shape", [[0, 0, 12, 1.5, 1], [np.nan, np.nan, np.nan, 10, 1], [1, 1, 0, 0, 10], [1, 1, 10, 9, 8], [1, 1, 1, 1, 4]]
)
def test_flush_production_and_workovers_survive(read, shape):
    rates = RATES.copy()
    rates[-5:, 0] *= shape
    assert_rates(read(of_rates(rates)), rates)


def test_what_was_produced_is_the_files_sum(read):
    frame = monthly(**{"gas (m3)": volumes(), "days on": DAYS[:, None]}).drop(index=range(30, 40))
    frame.loc[5:8, ["gas (m3)", "days on"]] = np.nan, 0
    field = read(frame)
    assert (field.channel("gas")[5:9, 0] == 0).all() and np.isnan(field.channel("gas")[6:16, 1]).all()
    np.testing.assert_allclose(produced(field), frame.groupby("well")["gas (m3)"].sum(), rtol=1e-6)
    assert noted(field, "add nothing", "10 in A-2")


def years_forecast(field):
    """Each well's exponential decline, by least squares through its last year of records, over the next year."""
    year = round(field.step.per_year)
    total = 0
    for rates in field.channel("gas")[-year:].T:
        steps = np.flatnonzero(rates > 0)
        line = np.polyfit(steps, np.log(rates[steps]), 1) if len(steps) > 1 else [0, -np.inf]
        total += np.exp(np.polyval(line, np.arange(year, 2 * year))).sum()
    return total


@cache
def declining(step, seed):
    rng = np.random.default_rng(seed)
    times = pd.date_range("2020-01-01", periods=36 if step == "month" else 400, freq="MS" if step == "month" else "D")
    years = (times - times[0]).days.to_numpy()[:, None] / 365
    rates = rng.uniform(800, 3000, 12) * np.exp(-rng.uniform(0.05, 0.3, 12) * years)
    wide = pd.DataFrame(rates * rng.lognormal(0, 0.02, rates.shape), times.rename("date")).add_prefix("W")
    return (
        wide.mul(times.days_in_month if step == "month" else 1, axis=0)
        .rename_axis(columns="well")
        .unstack()
        .rename("gas (m3)")
        .reset_index()
    )


@cache
def right_forecast(step, seed):
    return years_forecast(read_field(declining(step, seed)))


@st.composite
def faulty_fields(draw):
    step = draw(st.sampled_from(["month", "day"]))
    seed = draw(st.integers(0, 2))
    frame = declining(step, seed)
    faulty, end = frame.copy(), frame["date"].max()
    recent = frame.index[frame["date"] >= end - pd.DateOffset(**{f"{step}s": 3})]
    row = draw(st.sampled_from(list(recent)) | st.integers(0, len(frame) - 1))
    fault = draw(st.sampled_from(["typo", "stray", "partial"]))
    if fault == "typo":
        faulty.loc[row, "gas (m3)"] *= draw(st.sampled_from([100, 1000] if row == 0 else [10, 100, 1000]))
    elif fault == "stray":
        faulty = pd.concat(
            [frame, frame.loc[[row]].assign(date=end + pd.DateOffset(**{f"{step}s": draw(st.integers(1, 200))}))]
        )
    else:
        faulty.loc[frame["date"] == end, "gas (m3)"] *= draw(st.floats(0.03, 0.85))
    return step, seed, faulty


@given(faulty_fields())
def test_one_fault_moves_the_years_forecast_by_under_two_percent(drawn):
    step, seed, faulty = drawn
    assert years_forecast(read_field(faulty)) == pytest.approx(right_forecast(step, seed), rel=0.02)


@pytest.mark.parametrize(("name", "cuts"), [("turner/production.csv", 2), ("gulf/production.csv.gz", 4)])
def test_real_last_months_stand(shared, name, cuts):
    frame = pd.read_csv(shared / name, dtype={"well": str}, parse_dates=["date"])
    frame = frame[frame["date"] < "2009-01"] if "gulf" in name else frame  # with hurricanes Gustav and Ike
    for cut in np.sort(frame["date"].unique())[-cuts:]:
        known = frame[frame["date"] <= cut]
        assert produced(read_field(known)).sum() == pytest.approx(known["gas (Mcf)"].sum() * MCF, rel=1e-7)


def test_a_scaled_month_ties_to_the_file_wherever_the_field_goes(read, tmp_path):
    days = np.r_[DAYS[:-1], 10][:, None]
    field = read(monthly(**{"gas (m3)": RATES * days, "days on": days}))
    for name, table in check(field).tables.items():
        write_csv(table, tmp_path / name)
    field.save(tmp_path)
    for same in (field, field.until(23), field.select(WELLS), read_field(tmp_path), Field.load(tmp_path)):
        on_record, estimated = reserves.produced(same)
        np.testing.assert_allclose(on_record, (RATES * days).sum(axis=0), rtol=1e-6)
        np.testing.assert_allclose(estimated, 21 * RATES[-1], rtol=1e-6)
        assert same.digest() == field.digest()
    assert not reserves.produced(field.until(22))[1].any()
    described = json.loads((tmp_path / "field.json").read_text())
    del described["last_reported"]
    (tmp_path / "field.json").write_text(json.dumps(described))
    assert Field.load(tmp_path).last_reported == 1


@pytest.mark.parametrize(("months", "with_days"), [(2, True), (4, False)])
def test_a_young_fields_partial_month_is_scaled(read, months, with_days):
    days = np.where(np.arange(24) == months - 1, 10, DAYS)[:, None]
    frame = monthly(**{"gas (m3)": RATES * days}, **({"days on": days} if with_days else {}))
    np.testing.assert_allclose(read(frame[frame.index % 24 < months]).channel("gas"), RATES[:months], rtol=0.05)


def test_a_steady_lone_wells_last_drop_is_set_aside(read):
    rates = RATES * np.r_[np.ones(23), 0.3][:, None]
    assert_rates(read(of_rates(rates)[:24]), RATES[:23, :1], names=["A-1"])
    rates[18] *= 0.4  # it has dropped so before
    assert_rates(read(of_rates(rates)[:24]), rates[:, :1], names=["A-1"])


@pytest.mark.parametrize(
    ("records", "beside", "kept"),
    [
        ([90, 80, 70_000, 60], [], [90, 80, 60]),
        ([90, 8_000, 70], [50_000] * 3, [90, 70]),
        ([90, 80, 7_000], [100] * 3, [90, 80]),
        ([2, 3, 700], [900] * 3, [2, 3, 700]),
        ([700, 3, 0], [900] * 3, [700, 3, 0]),
        ([900, 800, 30, 25, 22, 20, 1_500, 18, 16], [], [900, 800, 30, 25, 22, 20, 18, 16]),
    ],
)
def test_spikes_in_a_short_or_steep_life(read, records, beside, kept):
    wells = [
        pd.DataFrame({"well": well, "day": range(len(gas)), "gas": gas})
        for well, gas in (("A", records), ("B", beside))
    ]
    gas = read(pd.concat(wells)).channel("gas")[:, 0]
    assert list(gas[~np.isnan(gas)]) == kept


def test_one_wells_change_of_unit_is_refused(read):
    rates = RATES.copy()
    rates[15:, 1] *= 1000
    assert_rates(advised(partial(read, of_rates(rates)), "as_recorded=true"), rates)


@pytest.mark.parametrize("names", [("North", "South"), ("Pad 1", "Pad 2")])
def test_subtotals_by_group_are_no_wells(read, names):
    groups = zip(names, (volumes()[:, :2], volumes()[:, 2:]), strict=True)
    sums = [clean()[:24].assign(well=name, **{"gas (m3)": gas.sum(axis=1)}) for name, gas in groups]
    assert_rates(read(pd.concat([clean(), *sums])))
