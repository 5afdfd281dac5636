import pytest

from tests.fields import make_field
from tests.production.fitting import Exponential, changed, train


@pytest.fixture(scope="session")
def real():
    """Persistence with the pre-trained life model, and ranges calibrated once for 30 days."""
    fitted = train(make_field(steps=400))[1]
    return changed(fitted, ranges={"recalibrate_from": 0})


@pytest.fixture(scope="session")
def fitted(real):
    """The same with exponential paths."""
    return changed(real, life=Exponential())
