"""Material balance against an ODE tank, and the history match against a known well."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.forecasting.methods.coal import gauge_offset
from cbm.production.forecasting.methods.history_match import HistoryMatchMethod
from cbm.production.forecasting.methods.material_balance import MaterialBalanceMethod
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.settings import LongTermSettings
from cbm.production.lives import lives_of
from cbm.production.models.simulation import Simulation
from cbm.production.reading import read_field
from cbm.reservoir.coal.material_balance import Tanks
from cbm.reservoir.coal.radial import RadialWell, produce
from tests.production.fitting import changed, predict, train

MONTH = 365.25 / 12
BALANCE, MATCH = MaterialBalanceMethod(), HistoryMatchMethod()
BOTH = pytest.mark.parametrize("method", [BALANCE, MATCH], ids=lambda m: m.name)

VOLUME, HALF, FIRST, IN_PLACE, DELIVERABILITY = 20.0, 2.5, 3.0, 8e6, 500.0
CONTENT = VOLUME * FIRST / (FIRST + HALF)
TANK = {"gas_content": CONTENT, "langmuir_volume": VOLUME, "langmuir_pressure": HALF, "thickness": 6.0}
TANK_AREA = IN_PLACE / (6.0 * 1.35 * CONTENT)
TANK_BHP = np.repeat([1.2, 0.9, 0.5], [24, 24, 252])

TRUE = RadialWell(2.5, 0.012, 9.0, 170.0, -3.5, 12.0, 6.0, 10.0, 0.0, langmuir_volume=22.0, langmuir_pressure=2.4)
STATED = {"thickness": 9, "gas_content": 12, "reservoir_pressure": 6, "langmuir_volume": 22, "langmuir_pressure": 2.4}
AREA = np.pi * TRUE.radius**2
BHP = np.interp(np.arange(300), [0, 6, 24], [5.5, 1.3, 0.6])


def tank(bhp):
    """Monthly rates and closing pressures, from the ODE in pressure that the balance and deliverability give."""

    def change(_, state, flowing):
        rate = DELIVERABILITY * (state[0] ** 2 - flowing**2)
        return [-rate / (IN_PLACE / CONTENT * VOLUME * HALF / (state[0] + HALF) ** 2), rate]

    states = [[FIRST, 0.0]]
    for flowing in bhp:
        states.append(solve_ivp(change, (0, MONTH), states[-1], args=(flowing,), rtol=1e-8).y[:, -1])
    pressure, produced = np.array(states).T
    return np.diff(produced) / MONTH, pressure[1:]


def field_of(stated, names=("A",), **channels):
    values = np.stack(list(channels.values()), axis=-1).astype(np.float32)[:, None].repeat(len(names), axis=1)
    times = pd.date_range("2000-01-01", periods=len(values), freq="MS")
    return Field(values, tuple(channels), times, pd.DataFrame(stated, index=list(names), dtype=float), "month")


def origin_of(field, area=None):
    return Origin.of_records(field, lives_of(field, area), np.arange(len(field.names)))


def median_total(method, origin, months=240):
    return np.median(method.paths(origin, months, 200)[0, :, 0].sum(axis=0))


@pytest.fixture(scope="module")
def ode():
    return tank(TANK_BHP)


@pytest.fixture(scope="module")
def tank_field(ode):
    noise = np.random.default_rng(0).lognormal(0, 0.02, 60)
    return field_of(TANK, gas=ode[0][:60] * noise, bhp=TANK_BHP[:60])


@pytest.fixture(scope="module")
def simulated():
    return produce(TRUE, BHP, MONTH)


@pytest.fixture(scope="module")
def coal_field(simulated):
    return field_of(STATED, "ABC", gas=simulated[0][:60], water=simulated[1][:60], bhp=BHP[:60])


def test_a_tank_follows_the_ode(ode):
    rates, pressure = ode
    tanks = Tanks(np.array(IN_PLACE), np.array(CONTENT / VOLUME), np.array(HALF))
    assert tanks.pressure(MONTH * rates.cumsum()) == pytest.approx(pressure, rel=1e-5)
    found = tanks.produce(MONTH * rates[:60].sum(), np.array(0.5), np.full(240, DELIVERABILITY), MONTH)
    assert found == pytest.approx(rates[60:], rel=0.01)


@pytest.mark.parametrize("area", [None, TANK_AREA, 1.4 * TANK_AREA])
def test_material_balance_finds_the_gas_in_place_and_the_future(ode, tank_field, area):
    origin = origin_of(tank_field, area)
    row = BALANCE.details(origin).iloc[0]
    assert row.gas_in_place_p90_m3 < IN_PLACE < row.gas_in_place_p10_m3
    assert row.gas_in_place_m3 == pytest.approx(IN_PLACE, rel=0.1)
    assert row.present_pressure_mpa == pytest.approx(ode[1][59], rel=0.1)
    assert row.gas_error == pytest.approx(0.02, abs=0.01)
    assert median_total(BALANCE, origin) == pytest.approx(ode[0][60:].sum(), rel=0.15)


def test_gas_made_before_the_records_counts(ode, tank_field):
    late = replace(tank_field, values=tank_field.values[18:], times=tank_field.times[18:])
    late = replace(late, start_dates={"A": "2000-01-01"})
    assert not BALANCE.applies(origin_of(late)).any() and not MATCH.applies(origin_of(late)).any()
    opening = pd.DataFrame({"well": ["A"], "step": late.step_numbers[0], "gas": MONTH * ode[0][:18].sum()})
    origin = origin_of(replace(late, unrecorded=opening))
    assert BALANCE.details(origin).gas_in_place_m3[0] == pytest.approx(IN_PLACE, rel=0.1)
    assert not MATCH.applies(origin).any()


def test_yearly_records_give_the_same_tank(ode):
    bhp = np.repeat([1.2, 0.9, 0.5, 0.5], 24)
    gas, bhp = (each.reshape(-1, 12).mean(axis=1) for each in (tank(bhp)[0], bhp))
    yearly = replace(field_of(TANK, gas=gas, bhp=bhp), step="year", times=pd.RangeIndex(8))
    assert BALANCE.details(origin_of(yearly)).gas_in_place_m3[0] == pytest.approx(IN_PLACE, rel=0.1)


def test_more_scatter_gives_a_wider_range(ode):
    def width(scatter):
        gas = ode[0][:60] * np.random.default_rng(0).lognormal(0, scatter, 60)
        paths = BALANCE.paths(origin_of(field_of(TANK, gas=gas, bhp=TANK_BHP[:60])), 24, 200)
        return np.log(paths[0, :, 0].sum(axis=0)).std()

    assert width(0.15) > 1.5 * width(0.01)


@BOTH
def test_a_method_applies_only_where_it_has_what_it_needs(method, coal_field):
    shut, blind = coal_field.values.copy(), coal_field.values.copy()
    shut[-3:, :, :2], blind[..., 2] = 0, np.nan
    lacking = [
        replace(coal_field, wells=coal_field.wells[["thickness", "reservoir_pressure"]]),
        replace(coal_field, values=coal_field.values[..., :2], channels=("gas", "water")),
        replace(coal_field, values=blind),
        replace(coal_field, values=shut),
        replace(coal_field, values=coal_field.values * np.float32([1, 1, 12])),
        coal_field.until(10),
    ]
    assert method.applies(origin_of(coal_field)).all()
    for origin in map(origin_of, lacking):
        assert not method.applies(origin).any() and method.details(origin).empty


def test_material_balance_waits_for_the_peak():
    rising = field_of(TANK, gas=np.linspace(100, 900, 48), bhp=np.full(48, 0.6))
    assert not BALANCE.applies(origin_of(rising)).any()


@BOTH
def test_paths_depend_on_neither_the_other_wells_nor_the_horizon(method, coal_field):
    origin = origin_of(coal_field, AREA)
    paths = method.paths(origin, 600, 20)
    assert paths.shape == (3, 600, 1, 20) and (paths >= 0).all() and not np.array_equal(paths[0], paths[1])
    assert method.paths(origin.select_wells(np.array([1])), 30, 20) == pytest.approx(paths[1:2, :30], rel=1e-5)


def test_the_history_match_finds_the_well_and_its_future(simulated, coal_field):
    origin = origin_of(coal_field, AREA)
    row = MATCH.details(origin).iloc[0]
    assert row.used and row.gas_error < 0.03 and row.water_error < 0.1
    assert row.permeability_thickness_md_m == pytest.approx(2.5 * 9, rel=0.2)
    assert row.gas_in_place_m3 == pytest.approx(AREA * 9 * 1.35 * 12, rel=0.1)
    assert median_total(MATCH, origin) == pytest.approx(simulated[0][60:].sum(), rel=0.1)


@pytest.mark.parametrize("isotherm", ["stated", "assumed"])
@pytest.mark.parametrize("wrong", [0.6, 1.3])
def test_the_match_keeps_to_what_is_stated_even_where_the_rates_disagree(coal_field, isotherm, wrong):
    wells = coal_field.wells * [wrong, wrong, wrong, 1, 1]
    field = replace(coal_field, wells=wells if isotherm == "stated" else wells.iloc[:, :3])
    row = MATCH.details(origin_of(field, AREA)).iloc[0]
    near_term = Simulation().describe(field, ["A"])["history_match.csv"].iloc[0]
    errors = {"thickness_m": (9, 1.1), "gas_content_m3t": (12, 1.15), "initial_pressure_mpa": (6, 1.1)}
    for found in (row, near_term):
        for name, (true, error) in errors.items():
            assert found[f"stated_{name}"] == pytest.approx(wrong * true)
            assert abs(np.log(found[name] / (wrong * true))) <= np.log(error) + 1e-6
        assert found.isotherm == isotherm
        assert ((found.langmuir_volume_m3t, found.langmuir_pressure_mpa) == (22, 2.4)) == (isotherm == "stated")
    assert 0.499 < row.area_m2 / AREA < 2.001


def test_a_well_that_flows_half_the_time_is_depleted_half_as_fast():
    gas, water = produce(TRUE, BHP, MONTH / 2)
    field = field_of(STATED, gas=gas[:96] / 2, water=water[:96] / 2, bhp=BHP[:96], uptime=np.full(96, 0.5))
    origin = origin_of(field, AREA)
    assert MATCH.details(origin).gas_in_place_m3[0] == pytest.approx(AREA * 9 * 1.35 * 12, rel=0.1)
    assert median_total(MATCH, origin, 204) == pytest.approx(gas[96:].sum() / 2, rel=0.1)


@BOTH
def test_a_well_on_its_own_clock_is_forecast_from_its_last_record(method, coal_field):
    ages = replace(coal_field, times=pd.RangeIndex(60), calendar=False)
    uneven, cut = ages.ended(np.array([47, 59, 59])), ages.until(47)
    assert median_total(method, origin_of(uneven)) == pytest.approx(median_total(method, origin_of(cut)), rel=1e-3)


def test_odd_properties_and_records_give_finite_paths_or_none(coal_field):
    random, one, applied = np.random.default_rng(0), coal_field.select(["A"]), 0
    for _ in range(15):
        wells = one.wells * random.lognormal(0, 1, 5) * random.choice([1, 1, 1, 0, np.nan], 5)
        values = one.values * random.choice([1, 0, np.nan], one.values.shape, p=[0.9, 0.05, 0.05])
        origin = origin_of(replace(one, wells=wells, values=values.astype(np.float32)), AREA)
        for method in (BALANCE, MATCH):
            if method.applies(origin).all():
                paths, applied = method.paths(origin, 600, 20), applied + 1
                assert np.isfinite(paths).all() and (paths >= 0).all()
    assert applied >= 5


def test_pressures_whose_unit_states_their_reference_are_left_alone(tank_field):
    vacuum = replace(tank_field, values=tank_field.values * np.float32([1, 0.1]))
    assert gauge_offset(vacuum, 0) > 0 == gauge_offset(replace(vacuum, references={"bhp": "absolute"}), 0)


def test_the_isotherm_is_read_with_its_units(tmp_path):
    production, wells = tmp_path / "production.csv", tmp_path / "wells.csv"
    production.write_text("well,date,gas (m3/d)\nA,2020-01-01,9\nA,2020-02-01,8\nA,2020-03-01,7\n")
    wells.write_text("well,Langmuir volume (scf/ton),Langmuir pressure (psia)\nA,640,290\n")
    read = read_field(production, wells).wells.loc["A"]
    assert (read.langmuir_volume, read.langmuir_pressure) == pytest.approx((20, 2), rel=0.01)
    wells.write_text("well,Langmuir volume,Langmuir pressure\nA,20,290\n")
    with pytest.raises(UserError, match="'Langmuir pressure' states no unit"):
        read_field(production, wells)


def test_both_are_named_in_the_settings():
    blend = LongTermSettings(methods=("material_balance", "history_match"), seed=3).blend()
    assert blend.methods == (MaterialBalanceMethod(3), HistoryMatchMethod(3))


@pytest.mark.slow
def test_a_prediction_lists_a_match_that_was_too_poor_to_use(coal_field):
    values = coal_field.values.copy()
    values[np.arange(60) // 9 % 2 == 0, 0, 0] *= 6
    field = replace(coal_field, values=values)
    fitted = changed(train(field, horizon=3)[1], tail={"methods": ("life", "history_match")})
    matches = predict(field, fitted).tables["history_match.csv"]
    assert list(matches.well) == field.names and list(matches.used) == [False, True, True]
