import math
from itertools import combinations, permutations, product

import numpy as np
import pytest
import torch

from cbm.production.models.transfer.mmd import rank_by_mmd, squared_mmd


def normal(rows, seed, shift=0.0):
    return torch.from_numpy(np.random.default_rng(seed).normal(shift, 1, (rows, 3)))


@pytest.mark.parametrize("width", [0.7, None])
def test_it_equals_the_double_sums_of_equation_8(width):
    x, y = normal(6, 0).tolist(), normal(4, 1, shift=0.5).tolist()
    median = sorted(math.dist(a, b) ** 2 for a, b in combinations(x + y, 2))[22]  # of 45 pairs

    def total(pairs):
        return sum(math.exp(-(math.dist(a, b) ** 2) / (width or median)) for a, b in pairs)

    direct = total(permutations(x, 2)) / 30 + total(permutations(y, 2)) / 12 - 2 * total(product(x, y)) / 24
    assert float(squared_mmd(normal(6, 0), normal(4, 1, shift=0.5), width)) == pytest.approx(direct)


@pytest.mark.parametrize("shift", [0.0, 1.0])
def test_its_mean_is_the_true_value_which_is_zero_for_like_samples(shift):
    """For unit normals in d dimensions, the kernel's mean is (1 + 4/w)^(-d/2) exp(-|shift|² / (w + 4))."""
    width = 4.0
    true = 2 * (1 + 4 / width) ** -1.5 * (1 - math.exp(-3 * shift**2 / (width + 4)))
    found = np.array([float(squared_mmd(normal(8, i), normal(5, 1000 + i, shift), width)) for i in range(600)])
    error = found.std() / math.sqrt(len(found))
    assert abs(found.mean() - true) < 3 * error < 0.03  # the biased estimate is 0.2 too high


def test_candidates_are_ranked_from_the_nearest():
    candidates = {"far": normal(60, 1, 3), "like": normal(60, 2), "near": normal(60, 3, 1)}
    assert [name for name, _ in rank_by_mmd(normal(60, 0), candidates)] == ["like", "near", "far"]


def test_samples_of_one_repeated_row_give_zero():
    assert float(squared_mmd(torch.ones(4, 2), torch.ones(3, 2))) == 0
