from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import stats
from sklearn import metrics

from cbm.errors import Diverged, UserError
from cbm.learning.intervals import mean_interval
from cbm.learning.metrics import scores
from cbm.learning.progress import watching
from cbm.learning.trainer import Objective
from tests.parts import plain_trainer

X = torch.linspace(-1, 1, 200)[:, None]


def fit_slope(trainer, validation_slope=3.0):
    """Train y = w x from w = 0 towards 3. Returns w, the epochs and the batch sizes."""
    line, epochs, sizes = torch.nn.Linear(1, 1, bias=False), [], []
    torch.nn.init.zeros_(line.weight)

    def loss(rows):
        sizes.append(len(rows))
        return trainer.penalty(line(X[rows]), 3 * X[rows]).mean()

    with watching(epochs.append):
        trainer.fit(
            "line", line, [Objective(line.parameters(), loss)], 200, lambda: abs(line.weight.item() - validation_slope)
        )
    return line.weight.item(), epochs, sizes


@pytest.mark.parametrize("schedule", ["constant", "cosine", "exponential"])
def test_it_finds_a_known_slope(schedule):
    assert fit_slope(plain_trainer(epochs=30, learning_rate=0.1, schedule=schedule))[0] == pytest.approx(3, abs=0.01)


def test_early_stopping_restores_the_best_weights():
    slope, epochs, _ = fit_slope(plain_trainer(epochs=100, learning_rate=0.01, patience=3), validation_slope=1)
    assert slope == pytest.approx(1, abs=0.05)
    assert len(epochs) == np.argmin([epoch.val_loss for epoch in epochs]) + 4
    assert not epochs[-1].out_of_budget


@pytest.mark.parametrize("batch_size", [8, 128])
def test_the_budget_is_in_samples_whatever_the_batch_size(batch_size):
    _, epochs, sizes = fit_slope(plain_trainer(epochs=3, epoch_size=512, batch_size=batch_size, patience=2))
    assert (sum(sizes), max(sizes), epochs[-1].out_of_budget) == (1536, batch_size, True)
    for steps in (1, 6, 39):
        assert len(fit_slope(plain_trainer(epochs=50, batch_size=batch_size, max_steps=steps))[2]) == steps


def test_a_validation_loss_of_nan_is_an_error():
    with pytest.raises(Diverged, match="validation loss of line is nan"):
        fit_slope(plain_trainer(), validation_slope=np.nan)


def test_divergence_and_bad_settings_are_named():
    with pytest.raises(Diverged, match="Lower trainer"):
        fit_slope(plain_trainer(learning_rate=1e30))
    with pytest.raises(UserError, match="absolute, squared or a _target_"):
        plain_trainer(loss="mse")


def test_scores_match_scikit_learn_on_the_measured_values():
    actual, predicted = np.random.default_rng(0).random((2, 50))
    expected = {
        "mae": metrics.mean_absolute_error(actual, predicted),
        "rmse": metrics.root_mean_squared_error(actual, predicted),
        "r2": metrics.r2_score(actual, predicted),
        "bias": (predicted - actual).mean(),
    }
    assert scores([*actual, np.nan], [*predicted, 99]) == pytest.approx(expected)


def test_the_interval_is_students_when_weights_are_equal():
    values = np.random.default_rng(0).normal(1, 2, 12)
    assert mean_interval(values, np.full(12, 7))[1:] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


@pytest.mark.parametrize(("least", "passes"), [(None, 1), (200, 1), (450, 3)])
def test_an_epoch_of_passes_takes_every_sample_equally_often(least, passes):
    line, drawn = torch.nn.Linear(1, 1), []

    def loss(rows):
        drawn.extend(rows)
        return line(X[rows]).mean()

    trainer = plain_trainer(epochs=1, least_epoch_size=least)
    trainer.fit("line", line, [Objective(line.parameters(), loss)], 200, None, weights=np.ones(200))
    assert np.bincount(drawn).tolist() == [passes] * 200


def test_gains_within_the_tolerance_use_up_the_patience_and_are_still_kept():
    crawling = plain_trainer(epochs=6, learning_rate=1e-4, patience=2)
    assert fit_slope(crawling)[1][-1].out_of_budget
    _, epochs, _ = fit_slope(replace(crawling, tolerance=0.01))
    assert (len(epochs), epochs[-1].best_epoch, epochs[-1].out_of_budget) == (2, 2, False)


@pytest.mark.parametrize(
    ("settings", "converged"),
    [
        ({"patience": 2}, True),
        ({"patience": 2, "epoch_size": 32}, False),  # it stalls having seen a third of the data
        ({"schedule": "cosine"}, True),
        ({"schedule": "cosine", "max_steps": 140}, True),
        ({"schedule": "cosine", "max_steps": 139}, False),
        ({"schedule": "cosine", "max_steps": 20}, False),
    ],
)
def test_only_a_fit_that_had_its_chance_has_converged(settings, converged):
    _, epochs, _ = fit_slope(plain_trainer(**settings), validation_slope=-1)
    assert [epoch.out_of_budget for epoch in epochs] == [False] * (len(epochs) - 1) + [not converged]
