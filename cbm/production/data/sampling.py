"""Using a share of the wells, drawn in proportion from each cell of a grid (section 5.3 of the GCN-BiGRU paper)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cbm.learning.splits import Split
from cbm.production.data.field import Field
from cbm.production.data.partition import Partition
from cbm.production.data.splits import divide
from cbm.settings import Settings, Share, Whole

GRID = 4


@dataclass(frozen=True)
class Sample(Settings):
    """conf/task/production.yaml explains each setting."""

    config_group = "sample"

    share: Share = 1.0
    keep_test: bool = False
    seed: Whole = 0

    def divide(self, field: Field, split: Split, min_history: int) -> Partition:
        if self.share == 1:
            return divide(split, field, min_history)
        if not self.keep_test:
            return divide(split, field.select(self._draw(field.wells)), min_history)
        whole = divide(split, field, min_history)
        own = whole.train.used & ~whole.validation.used  # a well that validates is a test well too
        drawn = field.wells.index.isin(self._draw(field.wells[own]))
        return whole.without_training(own & ~drawn)

    def _draw(self, wells: pd.DataFrame) -> list[str]:
        places = wells.reindex(columns=["x", "y"]).astype(float)
        across = (places - places.min()) / (places.max() - places.min())
        cells = (across * GRID).clip(upper=GRID - 1).fillna(0).astype(int)
        rng = np.random.default_rng(self.seed)
        # Even strides through the wells in order of cell give each cell its share, to within one well.
        order = np.lexsort((rng.random(len(wells)), cells.x, cells.y))
        count = max(1, round(self.share * len(wells)))
        strides = (np.arange(count) + rng.random()) * len(wells) / count
        return sorted(wells.index[order[strides.astype(int)]])
