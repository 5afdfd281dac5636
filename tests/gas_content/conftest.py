import numpy as np
import pandas as pd
import pytest

from cbm.gas_content.models.baselines import Ridge
from cbm.gas_content.simulated.block import read_block
from cbm.gas_content.task import GasContent
from cbm.learning.splits import WellSplit


@pytest.fixture
def samples():
    """Scattered cores of ten wells with no shear log. Gas content is a line in density, plus noise of 0.1."""
    rng = np.random.default_rng(0)
    density = rng.uniform(1.3, 1.8, 80).round(3)
    return pd.DataFrame(
        {
            "well": np.repeat([f"{number:03}" for number in range(10)], 8),
            "depth (m)": np.tile(500 + 1.5 * np.arange(8), 10),
            "dt (us/m)": rng.uniform(380, 450, 80).round(1),
            "density (g/cm3)": density,
            "gas content (m3/t)": (40 - 16 * density + rng.normal(0, 0.1, 80)).round(2),
        }
    )


@pytest.fixture(scope="session")
def block():
    return read_block()


@pytest.fixture(scope="session")
def ridge(block):
    """Fitted on the simulated block."""
    return GasContent().fit(block, Ridge([10]), WellSplit(test_share=0.1)).fitted
