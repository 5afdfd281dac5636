"""Using only a fraction of the wells, sampled evenly over the map (section 5.3 of the GCN-BiGRU paper)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cbm.learning.splits import Split
from cbm.production.data.field import Field
from cbm.production.data.partition import Partition
from cbm.production.data.splits import divide
from cbm.settings import Settings, Share, Whole

GRID = 4
"""The sample is stratified over a grid of GRID x GRID cells."""


@dataclass(frozen=True)
class Sample(Settings):
    """Which wells to use: a fraction `share` of all wells or, with `keep_test`, of the training wells only."""

    config_group = "sample"

    share: Share = 1.0
    keep_test: bool = False
    seed: Whole = 0

    def divide(self, field: Field, split: Split, min_history: int) -> Partition:
        """Sample the wells of `field` and apply `split`. The arguments and result are those of `splits.divide`."""
        if self.share == 1:
            return divide(split, field, min_history)
        if not self.keep_test:
            return divide(split, field.select(self._draw(field.wells)), min_history)
        whole = divide(split, field, min_history)
        # A well that already has a validation part is a target of the split, and is kept.
        droppable = whole.train.used & ~whole.validation.used
        drawn = field.wells.index.isin(self._draw(field.wells[droppable]))
        return whole.without_training(droppable & ~drawn)

    def _draw(self, wells: pd.DataFrame) -> list[str]:
        """Return the names of a stratified random sample of `wells`."""
        coordinates = wells.reindex(columns=["x", "y"]).astype(float)
        scaled = (coordinates - coordinates.min()) / (coordinates.max() - coordinates.min())
        cells = (scaled * GRID).clip(upper=GRID - 1).fillna(0).astype(int)
        rng = np.random.default_rng(self.seed)
        # Systematic sampling of the wells, sorted by cell, gives each cell its share to within one well.
        order = np.lexsort((rng.random(len(wells)), cells.x, cells.y))
        count = max(1, round(self.share * len(wells)))
        picks = (np.arange(count) + rng.random()) * len(wells) / count
        return sorted(wells.index[order[picks.astype(int)]])
