import pandas as pd
import pytest

from cbm.report.fits import Fit
from tests.fields import make_field, write_field
from tests.running import TINY


@pytest.fixture(scope="session")
def least(tmp_path_factory):
    """Overrides for the least work that a command can do."""
    field = write_field(make_field(3, 60), tmp_path_factory.mktemp("least"))
    return [*field, *TINY, "model=linear", "horizon=2", "backtest.origins=1"]


@pytest.fixture
def fit(tmp_path_factory):
    """Makes a finished fit from its wells' errors."""

    def make(arm, errors, seed=0, out_of_budget=0, **columns):
        folder = tmp_path_factory.mktemp(arm)
        table = pd.DataFrame({"well": range(len(errors)), "n": 5, "mae": errors, "rmse": errors} | columns)
        table.to_csv(folder / "by_well.csv", index=False)
        return Fit(arm, seed, {"out_of_budget": out_of_budget}, folder)

    return make
