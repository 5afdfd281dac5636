"""Paths that a process keeps for the next fit are those that it would draw again."""

from dataclasses import replace

import numpy as np
import pytest

from cbm.learning.memo import MEMO
from cbm.life import LifeModel
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.stack import Stack
from cbm.production.forecasting.status import StatusRules
from cbm.production.forecasting.tail import Tail
from cbm.production.scenarios.drilling.neighbours import Neighbours
from tests.fields import patchy_field


def misleading_at_first(field):
    """So that its young wells lean on their neighbours."""
    first_year = np.arange(len(field))[:, None] - field.start < 12
    luck = np.random.default_rng(0).lognormal(0, 0.7, len(field.names))
    return replace(field, values=(field.values * np.where(first_year, luck, 1)[..., None]).astype(np.float32))


FIELD, LIFE = misleading_at_first(patchy_field().until(45)), LifeModel.pretrained()


def paths(field=FIELD, area=None, **parts):
    stack = replace(Stack(None, LIFE, StatusRules(), Tail(paths=20), 6, False, 3, ("gas",)), **parts)
    (part,) = Forecast(stack, None, field, field.names, 6, area).parts()
    return part.paths.monthly


@pytest.mark.parametrize(
    "change",
    [
        {"field": FIELD.until(44)},
        {"field": replace(FIELD, wells=FIELD.wells.assign(x=FIELD.wells.x.to_numpy()[::-1] ** 1.1))},
        {"field": replace(FIELD, wells=FIELD.wells.rename(index=str.lower))},
        {"tail": Tail(paths=20, seed=1)},
        {"life": replace(LIFE, calibration=replace(LIFE.calibration, width=2))},
        {"neighbours": Neighbours(most=2)},
    ],
)
def test_nothing_is_reused_after_a_change(change):
    usual = paths()
    after_another = paths(**change)
    MEMO.clear()
    np.testing.assert_array_equal(after_another, paths(**change))
    assert not np.array_equal(after_another, usual)
