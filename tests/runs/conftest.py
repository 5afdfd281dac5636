import pytest

from tests.fields import make_field, write_field
from tests.running import TINY


@pytest.fixture(scope="session")
def least(tmp_path_factory):
    """Overrides for the least work that a command can do."""
    field = write_field(make_field(3, 60), tmp_path_factory.mktemp("least"))
    return [*field, *TINY, "model=linear", "horizon=2", "backtest.origins=1"]
