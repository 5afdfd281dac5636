import numpy as np
import pandas as pd
import pytest

from cbm.gas_content.models.baselines import Ridge
from cbm.gas_content.reading.dataset import read_logs
from cbm.gas_content.task import GasContent
from cbm.learning.splits import WellSplit


def test_the_planted_attribute_matters_and_the_other_does_not():
    rng = np.random.default_rng(0)
    samples = pd.DataFrame({"well": np.repeat(list("ABCDEFGH"), 30), "depth": np.tile(500 + 2 * np.arange(30), 8)})
    samples = samples.assign(density=rng.uniform(1.3, 1.7, 240), gr=rng.uniform(20, 80, 240))
    data = read_logs(samples.assign(gas_content=40 - 20 * samples.density + rng.normal(0, 0.01, 240)))
    task, split = GasContent(attributes=["density", "gr"], window=1), WellSplit(test_share=0.5, validation_share=0.5)
    fitted = task.fit(data, Ridge(), split).fitted
    for validation in (False, True):
        table = task.importance(data, fitted, split, validation, 0).set_index("input")
        # Two uniform draws differ by a third of their range on average.
        assert table.rise["density"] == pytest.approx(20 * 0.4 / 3, rel=0.15)
        assert abs(table.rise["gr"]) < 0.02
