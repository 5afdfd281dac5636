from functools import cache

import numpy as np
import pandas as pd
import pytest

from cbm.runs.launch import compose
from cbm.stored.blueprints import build


@pytest.fixture(scope="session")
def runs():
    """Twelve cases of ten days, whose rates are in proportion to the drawdown below 15 MPa."""
    rng, time = np.random.default_rng(0), np.linspace(0, 10, 41)
    knots = [[5] * 3, [15] * 3, *rng.uniform(5, 15, (10, 3)).round(1)]
    cases = [
        pd.DataFrame({"case": f"r{number}", "time": time, "bhp": np.interp(time, [0, 5, 10], bhp)})
        for number, bhp in enumerate(knots, 1)
    ]
    frame = pd.concat(cases, ignore_index=True)
    return frame.assign(gas=100 * (15 - frame.bhp), water=2 * (15 - frame.bhp))


@pytest.fixture(scope="session")
def parts():
    """The task, model and split that these overrides of `cbm train task=surrogate` build."""

    @cache
    def config(overrides):
        return compose("train", ["task=surrogate", *overrides])

    def built(*overrides):
        return [build(config(overrides)[group]) for group in ("task", "model", "split")]

    return built
