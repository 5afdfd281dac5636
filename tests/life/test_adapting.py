import numpy as np
import pytest
import torch

from tests.life.made_up import hyperbolic, lives_from


@pytest.mark.slow
def test_a_habit_that_the_prior_lacks_is_learned(model):
    """Every well is shut in for good at the age of 20 months, and loses 3% a month until then."""
    age = np.arange(72)[:, None] - np.arange(0, 60, 3)
    gas = np.where(age < 0, np.nan, 5000 * 0.97**age * (age < 20))
    lives, young = lives_from(gas[:60]), range(14, 19)

    def error(forecaster):
        volumes = forecaster.paths(lives, young, 12)[..., 0].sum(axis=2)
        return np.abs(volumes.mean(axis=0) - gas[60:, young].sum(axis=0)).sum()

    before = error(model)
    assert error(model.adapted(lives, max_steps=30)) < 0.75 * before
    assert error(model) == before


def test_adapting_repeats_with_its_seed_and_leaves_torchs_stream_alone(model):
    lives = lives_from(hyperbolic(24, wells=6))
    state = torch.get_rng_state()
    first, again, other = (model.adapted(lives, seed, max_steps=3).paths(lives, [0], 12) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("gas", [hyperbolic(1), hyperbolic(3), hyperbolic(90, wells=1), np.full((9, 9), np.nan)])
def test_a_field_too_small_to_judge_on_keeps_the_prior(model, gas):
    lives = lives_from(gas)
    np.testing.assert_array_equal(model.adapted(lives).paths(lives, [0], 12), model.paths(lives, [0], 12))


def test_a_field_with_no_gas_yet_can_be_adapted_to(model):
    lives = lives_from(np.zeros((12, 8)), water=np.full((12, 8), 20.0))
    paths = model.adapted(lives, max_steps=3).paths(lives, [0], 60)
    assert np.isfinite(paths).all()
    assert paths[..., 0].mean() > 10
