"""The coal simulator against closed forms, conservation and OPM Flow."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import exp1

from cbm.reservoir import implicit, isotherm
from cbm.reservoir.coal import grid, radial
from cbm.reservoir.coal.fluids import methane_and_water
from cbm.reservoir.coal.radial import RadialWell
from cbm.reservoir.coal.simulator import DARCY, Cells, CoalSimulator, Faces, Wells

FLUIDS = methane_and_water()
NO_FACES = Faces(np.empty((0, 2), int), np.empty(0))


def block(wells, size=9, dip=0.0, fault=None, limit=np.inf, **rock):
    """A square of 20 m cells, 2 mD and 15 m thick, with wells at (along strike, down dip) cells."""
    centres = 20.0 * np.indices((size, size)).reshape(2, -1).T
    drop = (centres[:, 1] - centres[:, 1].mean()) * np.sin(np.radians(dip))
    faces = grid.five_point(np.full((size, size), 2.0), 15.0)
    faces = faces if fault is None else grid.seal(faces, centres, np.array(fault))
    cells = Cells(np.full(size**2, 6000.0), 0.02, FLUIDS.hydrostatic(5.0, drop), 13.0, drop, **rock)
    at = np.array([i * size + j for i, j in wells])
    return CoalSimulator(cells, faces, Wells(at, grid.well_index(2.0, 15.0, 20, np.full(len(at), -2.0)), limit), FLUIDS)


def hold(simulator, bhp, steps=60, days=10.0):
    return simulator.run(np.full(steps, days), np.tile(np.array(bhp, float), (steps, 1)))


@pytest.mark.parametrize("sorption_time", [0.0, 20.0])
def test_mass_balances_through_erratic_operation(sorption_time):
    random = np.random.default_rng(0)
    simulator = block([(1, 1), (6, 7)], dip=50, limit=8.0, sorption_time=sorption_time, permeability_modulus=0.1)
    water, gas = simulator.in_place()
    assert gas == pytest.approx(isotherm.gas_in_place(180**2, 15, 13))
    days = random.uniform(0.5, 30, 150)
    bhp = np.where(random.random((150, 2)) < 0.2, np.nan, random.uniform(0.15, 1.5, (150, 2)))
    rates = simulator.run(days, bhp, random.uniform(0.5, 1, (150, 2)))
    made = np.array([(days @ rates.water).sum(), (days @ rates.gas).sum()])
    assert made[1] > 0.05 * gas
    assert [water, gas] - simulator.in_place() == pytest.approx(made, rel=1e-6)
    assert not rates.gas[np.isnan(bhp)].any()


def test_sorption_follows_the_exponential_in_a_cell_held_at_one_pressure():
    cells = Cells(np.array([100.0]), 0.02, 2.0, 13.0, sorption_time=12.0)
    simulator = CoalSimulator(cells, NO_FACES, Wells(np.array([0]), np.array([1e6])), FLUIDS)
    contents = [(hold(simulator, [0.5], 3, 1.0), simulator.gas_content[0])[1] for _ in range(10)]
    final = isotherm.capacity(0.5)
    assert contents == pytest.approx(final + (13 - final) * np.exp(-np.arange(3, 31, 3) / 12), rel=1e-4)


def test_a_closed_cell_relaxes_to_its_isotherm_exponentially():
    # So little coal that the gas it gives up does not move the pressure.
    cells = Cells(np.array([100.0]), 0.2, 2.0, 13.0, sorption_time=12.0, density=1e-8)
    simulator = CoalSimulator(cells, NO_FACES, Wells(np.array([0]), np.array([1e6])), FLUIDS)
    hold(simulator, [0.5], 1, 1e-3)
    rates = hold(simulator, [np.nan], 24, 1.0)
    final = isotherm.capacity(0.5)
    assert not rates.gas.any()
    assert simulator.gas_content[0] == pytest.approx(final + (13 - final) * np.exp(-2), rel=2e-3)


def test_a_very_short_sorption_time_is_equilibrium_and_a_long_one_delays_the_gas():
    instant, short, long = (hold(block([(4, 4)], sorption_time=time), [0.5]).gas for time in (0.0, 1.0, 500.0))
    assert short == pytest.approx(instant, rel=1e-3)
    assert long.sum() < 0.8 * instant.sum()


def line_source(rate, permeability, thickness, porosity, radius, days):
    """Theis's drawdown in MPa."""
    mobility = DARCY * permeability / 0.8
    diffusivity = mobility / (porosity * (0.002 + 4.5e-4))
    return rate / (4 * np.pi * mobility * thickness) * exp1(radius**2 / (4 * diffusivity * days))


def test_water_drawdown_is_that_of_a_line_source_on_the_grid():
    simulator = block([(20, 20)], size=41, limit=5.0)
    rates = hold(simulator, [0.1], 100, 0.05)
    assert rates.water == pytest.approx(5.0)
    assert 5 - rates.bhp[-1, 0] == pytest.approx(line_source(5, 2, 15, 0.02, 0.1 * np.exp(2), 5), rel=0.01)
    assert 5 - simulator.pressure[20 * 41 + 25] == pytest.approx(line_source(5, 2, 15, 0.02, 100, 5), rel=0.02)


def test_water_drawdown_is_that_of_a_line_source_in_rings():
    well = RadialWell(2.0, 0.02, 15.0, 800.0, 0.0, permeability_modulus=0.0, pump_limit=5.0)
    rates = hold(radial.simulator([well], 40), [0.1], 100, 0.05)
    assert 7 - rates.bhp[[19, 99], 0] == pytest.approx(line_source(5, 2, 15, 0.02, 0.1, np.array([1, 5])), rel=0.01)


def test_rings_and_grid_agree_on_gas_and_water():
    square = hold(block([(7, 7)], size=15, sorption_time=10.0), [0.5], 150)
    well = RadialWell(2.0, 0.02, 15.0, 300 / np.sqrt(np.pi), -2.0, 13.0, 5.0, permeability_modulus=0.0)
    gas, water = radial.produce(well, np.full(150, 0.5), step=10)
    assert [gas.sum(), water.sum()] == pytest.approx([square.gas.sum(), square.water.sum()], rel=0.2)


def test_wells_solved_side_by_side_do_not_meet():
    wells = [RadialWell(), replace(RadialWell(), permeability=5.0, pressure=3.0)]
    together = hold(radial.simulator(wells, 24), [0.5, 0.5]).gas
    for well, gas in zip(wells, together.T, strict=True):
        assert gas.sum() == pytest.approx(radial.produce(well, np.full(60, 0.5), step=10)[0].sum(), rel=1e-2)


def test_a_neighbour_helps_to_dewater_but_not_across_a_fault():
    def gas(neighbour, fault):
        return hold(block([(2, 4), (6, 4)], fault=fault), [0.5, neighbour]).gas[:, 0].sum()

    assert gas(0.5, None) > 1.1 * gas(np.nan, None)
    fault = [[85, -20], [95, 200]]
    assert gas(0.5, fault) == pytest.approx(gas(np.nan, fault), rel=1e-3)


def test_a_dipping_seam_rests_until_produced_and_then_gas_goes_up_dip():
    simulator = block([(4, 1), (4, 7)], dip=50)
    before = simulator.pressure
    hold(simulator, [np.nan, np.nan], 5)
    assert simulator.pressure == pytest.approx(before, abs=1e-5)
    rates = hold(simulator, [0.5, 0.5])
    assert rates.gas[:, 0].sum() > 1.5 * rates.gas[:, 1].sum()
    assert rates.water[:, 0].sum() < rates.water[:, 1].sum()


def test_no_gas_above_the_desorption_pressure_and_no_injection():
    assert not radial.produce(RadialWell(), np.full(100, 1.01 * isotherm.desorption_pressure(13)), step=10)[0].any()
    assert not np.any(radial.produce(RadialWell(), np.full(5, 9.0)))


def test_a_pump_that_empties_a_stiff_seam_hands_over_to_the_pressure_setting():
    well = RadialWell(50.0, 0.002, radius=240.0, skin=3.5, gas_content=1.0, permeability_modulus=0.0, pump_limit=20.0)
    water = radial.produce(well, np.full(5, 0.5), step=30)[1]
    assert 30 * water.sum() == pytest.approx(np.pi * 240**2 * 15 * 0.002 * 6.5 * (0.002 + 4.5e-4), rel=0.01)


def test_a_system_that_never_converges_is_reported():
    simulator = block([(4, 4)])
    simulator.correct = lambda damping: False
    with pytest.raises(implicit.NotConverged):
        hold(simulator, [0.5])


def test_agrees_with_opm_flow(shared):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "verify_simulator.py"))
    case = shared / "opm-reference" / "case3-dip48-four-wells-stress"
    assert (script["differences"](script["solve"](case), case) < 0.05).all(axis=None)
