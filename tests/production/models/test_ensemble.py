import numpy as np
import pytest

from cbm.learning.splits import TimeSplit
from cbm.production.evaluation.origins import Schedule
from cbm.production.forecaster import Forecaster
from cbm.production.models.ensemble import Ensemble, fit_blend_weights
from tests.fields import make_field
from tests.parts import train_and_validation

FIELD = make_field(wells=4, steps=200, gaps=False)


class Oracle(Forecaster):
    """Reads the answer, and spoils it by a factor that depends on the lead."""

    def __init__(self, factors, targets=("gas",)):
        self.factors, self.targets = np.asarray(factors), targets

    def fit(self, train, validation):
        pass

    def forecast(self, history, wells, horizon, plan=None):
        steps = np.minimum(len(history) + np.arange(horizon), len(FIELD) - 1)
        truth = np.nan_to_num(FIELD.stack(self.targets)[steps][:, FIELD.positions(wells)])
        return truth.transpose(1, 0, 2) * self.factors[:horizon, None]


def test_errors_that_cancel_get_the_weights_that_cancel_them():
    error = np.random.default_rng(0).normal(size=(500, 1))
    assert fit_blend_weights(error * [1, -3], 0.05) == pytest.approx([0.75, 0.25], abs=0.01)


def test_members_with_no_error_or_no_cases_share_evenly():
    assert fit_blend_weights(np.zeros((5, 2)), 0.05) == pytest.approx([0.5, 0.5])
    assert fit_blend_weights(np.full((5, 4), np.nan), 0.05) == pytest.approx([0.25] * 4)


def test_each_lead_and_target_goes_to_the_member_that_knows_it():
    near = np.arange(1, 17) <= 4
    members = {"near": Oracle(np.where(near, 1, 2)), "far": Oracle(np.where(near, 2, 1), ("gas", "water"))}
    model, split = Ensemble(members), TimeSplit()
    model.fit(*train_and_validation(FIELD, split, Schedule(16, 20, None, 5)))
    history = FIELD.until(170)
    rates, truth = (m.forecast(history, FIELD.names, 16) for m in (model, Oracle(np.ones(16), ("gas", "water"))))
    knots = [0, 1, 3, 7, 15]
    np.testing.assert_allclose(rates[:, knots, 0], truth[:, knots, 0], rtol=0.01)
    np.testing.assert_allclose(rates[..., 1], truth[..., 1] * np.where(near, 2, 1), rtol=1e-5)
