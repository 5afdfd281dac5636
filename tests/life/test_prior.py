import numpy as np
import pytest

from cbm.life.histories import DAYS_A_MONTH
from cbm.life.prior.coal import coal_field
from cbm.life.prior.operations import apply_operations
from cbm.life.prior.sampler import Sampler
from cbm.reservoir.coal.radial import RadialWell, produce, simulator


def test_coal_wells_make_less_than_the_gas_in_place_however_they_are_run():
    recoveries = []
    for seed in range(6):
        sampler = Sampler(seed)
        potential = coal_field(sampler)
        made = apply_operations(potential, sampler)["gas"].sum() * DAYS_A_MONTH
        assert made < 1.25 * potential.gas.sum() * DAYS_A_MONTH
        recoveries.append(made / potential.gas_in_place.sum())
    assert 0.2 < np.median(recoveries) < 1


def test_a_well_draws_on_an_idle_neighbour_only_where_they_touch():
    wells, bhp = [RadialWell(permeability=20)] * 2, np.tile([0.3, np.nan], (100, 1))
    apart, touching = (
        simulator(wells, 8, touching=pairs).run([200.0] * 100, bhp).gas.sum() for pairs in (None, np.array([[0, 1]]))
    )
    assert touching == pytest.approx(2 * apart, rel=0.03)


def test_stimulating_all_of_the_coal_is_raising_its_permeability():
    bhp = np.full(20, 0.5)
    stimulated = produce(RadialWell(stimulated_radius=500, stimulation=3), bhp, step=30)
    np.testing.assert_allclose(stimulated, produce(RadialWell(permeability=3), bhp, step=30))
