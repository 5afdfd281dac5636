from dataclasses import replace

import numpy as np
import pytest

from tests.fields import make_field
from tests.production.outputs.fitting import Exponential, changed, train


@pytest.fixture(scope="session")
def real():
    """Persistence with the pre-trained life model, and ranges calibrated once for 30 days."""
    fitted = train(make_field(steps=400))[1]
    return replace(fitted, ranges=replace(fitted.ranges, recalibration=np.array([1, 0, 1])))


@pytest.fixture(scope="session")
def fitted(real):
    """The same with exponential paths."""
    return changed(real, life=Exponential())
