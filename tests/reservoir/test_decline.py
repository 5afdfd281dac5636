import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad

from cbm.reservoir import isotherm
from cbm.reservoir.decline import YEAR, Arps, fit_decline

B = st.sampled_from([0.0, 1e-13, 1e-9, 1 - 1e-9, 1.0, 1 + 1e-9]) | st.floats(0, 2)


def test_isotherm_arithmetic_matches_hand_figures():
    assert isotherm.capacity(1.78) == pytest.approx(13)
    assert isotherm.desorption_pressure([8, 12, 26]) == pytest.approx([0.7911, 1.52571, np.inf], rel=1e-4)
    assert isotherm.gas_in_place(420**2, 18, 12) == pytest.approx(51_438_240)


def test_the_three_classic_curves():
    assert Arps(100, 0.5, 0, 0).rate(2 * YEAR) == pytest.approx(100 / np.e)
    assert Arps(100, 0.5, 0.5, 0).rate(2 * YEAR) == pytest.approx(100 / 1.5**2)
    assert Arps(100, 0.5, 1, 0).volume(2 * YEAR) == pytest.approx(100 * YEAR / 0.5 * np.log(2))
    late = Arps(100, 0.5, 1, 0.1).rate([20 * YEAR, 21 * YEAR])
    assert np.log(late[0] / late[1]) == pytest.approx(0.1)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.floats(0.01, 3), B, st.sampled_from([0.0, 0.05, 0.3]), st.floats(1, 8000))
def test_volume_and_restart_agree_with_the_rate(decline, b, terminal, days):
    curve = Arps(1000, decline, b, terminal)
    assert curve.volume(days) == pytest.approx(quad(curve.rate, 0, days)[0], rel=1e-5)
    assert curve.after(days).rate(500) == pytest.approx(curve.rate(days + 500), rel=1e-6)


@pytest.mark.parametrize("b", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("step", [1, 30])
def test_fit_recovers_a_curve_through_a_ramp_noise_and_shut_ins(b, step):
    random = np.random.default_rng(0)
    days = np.arange(0, 2400, step)
    true = Arps(2000, 0.8, b)
    rates = np.where(days < 300, 2000 * days / 300, true.rate(np.maximum(days - 300, 0)))
    rates *= random.lognormal(0, 0.02, len(days))
    rates[(days > 900) & (days < 960)] = 0
    rates[(days > 1500) & (days < 1540)] = np.nan
    fit = fit_decline(days, rates)
    assert fit.declining
    assert fit.curve.b == pytest.approx(b, abs=0.08)
    assert fit.curve.decline == pytest.approx(true.after(fit.start - 300).decline, rel=0.08)
    assert fit.curve.rate(3000 - fit.start) == pytest.approx(true.rate(2700), rel=0.05)


def test_a_second_lower_peak_is_the_one_fitted():
    days = np.arange(2000)
    rates = np.interp(days, [0, 100, 400, 900, 2000], [0, 2000, 500, 1200, 700])
    assert fit_decline(days, rates).start == pytest.approx(900, abs=50)


@pytest.mark.parametrize(("rates", "level"), [(np.arange(400.0), 392.5), ([0.0] * 9, 0), ([5.0], 5), ([np.nan], 0)])
def test_a_well_that_has_not_peaked_keeps_its_present_rate(rates, level):
    fit = fit_decline(np.arange(len(rates)), rates)
    assert not fit.declining
    assert fit.curve.initial == pytest.approx(level)
