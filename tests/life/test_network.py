import numpy as np
import pytest
import torch
from scipy.special import logit, ndtri

from cbm.life import loss
from cbm.life.calibration import common_variance_share
from cbm.life.network import RUNNING, STOPPED, WAITING, draw_flow_intervals


def test_drawn_states_have_the_chains_probabilities():
    chances = np.zeros(3)
    chances[[WAITING, RUNNING, STOPPED]] = 0.3, 0.8, 0.1
    odds = torch.tensor(logit(chances)).float()[None, :, None].expand(1, 3, 6)
    draws = torch.tensor(ndtri((np.arange(20_000) + 0.5) / 20_000)).float()[None, :, None].expand(1, -1, 2)
    share = draw_flow_intervals(odds, torch.tensor([[False, True]]), draws).flowing_fraction[0]
    moves = np.array([[0.7, 0.3, 0], [0, 0.8, 0.2], [0, 0.1, 0.9]])  # from waiting, running and stopped
    states = np.array([np.linalg.matrix_power(moves, period)[0] for period in range(1, 7)])
    gas, water = (share > 0).float().mean(dim=0).numpy()
    assert gas == pytest.approx(states[:, 1], abs=0.002)
    assert water == pytest.approx(1 - states[:, 2], abs=0.002)


def test_the_score_is_the_crps_and_leaves_out_what_is_unknown():
    paths = torch.rand(1, 100_000, 2, generator=torch.Generator().manual_seed(0)).expm1()
    outcome = torch.tensor([[0.5, np.nan]]).expm1()
    # A uniform forecast of its own middle scores 1/12, here in one of two periods.
    assert loss._crps(paths, outcome, knee=1.0).item() == pytest.approx(1 / 24, rel=0.02)


def test_a_planted_share_of_common_error_is_found():
    random = np.random.default_rng(0)
    errors = np.sqrt(0.3) * random.normal(size=(500, 1)) + np.sqrt(0.7) * random.normal(size=(500, 10))
    ranks = torch.special.ndtr(torch.tensor(errors).float()).reshape(-1, 1)
    assert common_variance_share(ranks, torch.arange(500).repeat_interleave(10)) == pytest.approx(0.3, abs=0.04)
