from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cbm.production.data.step import Step
from cbm.production.forecaster import Holdout
from cbm.production.scenarios.plans.changes import past_changes
from cbm.production.scenarios.plans.learning import fit_response
from cbm.production.scenarios.plans.matched import blend_responses
from cbm.production.scenarios.plans.pressures import PressureState, plus_atmosphere
from cbm.production.scenarios.plans.response import Response, apply_depletion
from tests.fields import field_with_pressures, make_field

WELLS = PressureState.of(make_field(), np.arange(8))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(Step))
def test_a_lower_pressure_never_gives_less_gas_to_date(seed, step):
    """For any coefficients, any base with stops in it, and any two plans of which one is nowhere higher."""
    random = np.random.default_rng(seed)
    names = [name for name in vars(Response()) if name not in ("refill_days", "water")]
    response = Response(**{name: getattr(Response(), name) + random.normal(0, 0.7) for name in names})
    base = random.lognormal(6, 1, (8, 12, 1)).repeat(10, axis=1) * (random.random((8, 120, 1)) > 0.1)
    higher = WELLS.last[:, None] * random.lognormal(0, 0.5, (8, 24)).repeat(5, axis=1)
    lower = higher * np.where(random.random(higher.shape) < 0.2, 0.6, 1)
    less, more = (response.extra_rates(WELLS, base, bhp, step) for bhp in (higher, lower))
    assert ((more - less).cumsum(axis=1) >= -1e-6).all()
    assert (base + less >= 0).all() and not less[base == 0].any()


def test_a_well_flows_below_its_build_up_pressure_and_stops_above_it():
    wells, base = replace(WELLS, build_up=np.full(8, np.log(6))), np.full((8, 200, 1), 1000.0)
    response = Response(log_gain=1, log_stop=-3, log_doubt=9)
    below, above = (response.extra_rates(wells, base, np.outer(wells.last, [rise] * 200), Step.DAY) for rise in (3, 9))
    assert (base + below > 300).all() and not (base + above).any()


def test_one_store_gives_the_closed_form():
    days, hold, refill = np.arange(1, 601), 1.5, 200.0
    base = np.full((1, 600, 1), 1000.0)
    found = apply_depletion(base, 0.2 * base, np.array([hold]), -np.expm1(-1 / np.array([refill])))[0, :, 0]
    exact = 200 * (1 + hold * np.exp(-days * (1 + hold) / refill)) / (1 + hold)
    assert found == pytest.approx(exact, rel=0.01)


def test_the_simulator_has_the_say_on_the_later_rate_and_the_response_on_the_first_days():
    found = blend_responses(np.full((900, 1), 10.0), np.full((900, 1), 4.0), np.ones(900), 120)
    assert found[:7] == pytest.approx(10, rel=0.01)
    assert found[500:] == pytest.approx(4, rel=0.01) and (np.diff(found[:, 0]) <= 1e-9).all()


def test_a_wells_own_elasticity_is_found_beneath_its_decline():
    wells = PressureState.of(field_with_pressures(elasticity=0.7), np.arange(8))
    assert np.median(wells.elasticity) == pytest.approx(0.7, rel=0.15)


@pytest.mark.parametrize("elasticity", [0.15, 1.2])
def test_a_fields_response_is_learned_and_failed_pumps_do_not_inflate_it(elasticity):
    field = field_with_pressures(elasticity=elasticity, stops=True)
    origins = np.arange(300, 660, 30)
    holdout = Holdout(field, origins, np.ones((len(origins), 8), bool), 30)
    last = np.repeat(field.stack(["gas"])[origins][:, :, None], 30, axis=2)
    response = fit_response(holdout, last, holdout.actual(["gas"]))
    wells = PressureState.of(field, np.arange(8))
    lower = np.repeat(plus_atmosphere(0.8 * wells.last[:, None] - 0.1), 30, axis=1)
    found = response.extra_rates(wells, np.ones((8, 30, 1)), lower, field.step).mean()
    assert found == pytest.approx(0.8**-elasticity - 1, rel=0.4)


def test_a_field_with_no_pressures_keeps_the_prior():
    field = make_field()
    field = replace(field, values=field.values[..., :1], channels=("gas",))
    holdout = Holdout(field, np.array([100]), np.ones((1, 8), bool), 5)
    assert fit_response(holdout, holdout.actual(["gas"]), holdout.actual(["gas"])) == Response()


def test_past_changes_are_the_lasting_ones():
    field = field_with_pressures(wells=2, wander=0)
    values = field.values.copy()
    values[400:, 0, :] *= [1.2, 1, 0.7]
    values[400:440, 1, :] *= [0, 0, 3]
    (change,) = past_changes(replace(field, values=values)).itertuples()
    assert change.well == "W01" and abs((change.time - field.times[400]).days) < 25
    assert change.bhp_after / change.bhp_before == pytest.approx(0.7, abs=0.01)
    assert change.gas_change == pytest.approx(0.2, abs=0.03)
