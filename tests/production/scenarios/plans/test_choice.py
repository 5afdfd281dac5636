from itertools import product

import numpy as np
import pytest

from cbm.production.scenarios.plans.choice import LEAST_GAIN, Options


@pytest.mark.parametrize("seed", range(4))
def test_the_choice_is_as_good_as_the_best_of_all_combinations(seed):
    random, wells = np.random.default_rng(seed), np.arange(5)
    value, water = np.pad(random.uniform(1, 10, (2, 5, 3)), ((0, 0), (0, 0), (0, 1)))  # the last option is a shut-in
    limit = random.uniform(3, 20)
    allowed = [each for each in product(range(4), repeat=5) if water[wells, each].sum() <= limit]
    best = max(value[wells, each].sum() for each in allowed)
    chosen = Options(value, water).best(limit)
    assert water[wells, chosen].sum() <= limit
    assert value[wells, chosen].sum() == pytest.approx(best, abs=LEAST_GAIN * value.max(axis=1).sum())


def test_more_capacity_is_worth_what_the_marginal_well_makes_of_it():
    options = Options(np.array([[100.0, 0], [60, 0], [10, 0]]), np.array([[1.0, 0], [2, 0], [5, 0]]))
    assert options.worth_of_water(2) == pytest.approx(30)
    assert options.worth_of_water(8) == options.worth_of_water(9) == 0


def test_a_trifling_gain_leaves_a_well_alone():
    options = Options(np.array([[100, 100.01], [100, 110]]), np.ones((2, 2)))
    assert list(options.best(np.inf)) == [0, 1]
