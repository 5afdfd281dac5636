"""Choosing the wells that a target learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from cbm.errors import UserError
from cbm.production.models.transfer.examples import Examples
from cbm.production.models.transfer.mmd import ranked

HELD_SHARE = 0.2  # of a source's history stops its pre-training: the paper's 8:2
MOST_HELD, MOST_COMPARED, MOST_ALIGNED = 512, 128, 2048  # windows
MOST_IN_A_PASS = 20_000


@dataclass(frozen=True)
class Library:
    """Each training well's examples. Where a method takes sources, None stands for all wells."""

    wells: dict[str, Examples]

    def ranking(self, targets: Sequence[str]) -> pd.DataFrame:
        """For each target, the other wells by MMD² between the windows as the network sees them.

        A well with under half the median history has too little to teach, and is no candidate.
        """
        samples = {
            well: torch.from_numpy(examples.thinned(MOST_COMPARED).windows()).flatten(1)
            for well, examples in self.wells.items()
        }
        least = np.median([len(examples) for examples in self.wells.values()]) / 2
        rows = []
        for target in targets:
            others = {well: s for well, s in samples.items() if well != target and len(self.wells[well]) >= least}
            rows += [(target, rank, *pair) for rank, pair in enumerate(ranked(samples[target], others), 1)]
        return pd.DataFrame(rows, columns=["target_well", "rank", "source_well", "mmd2"])

    def sources(self, target: str, wanted: int | Sequence[str] | None, ranking: pd.DataFrame) -> list[str] | None:
        """`wanted` is `model.sources`. The list is empty where there is no other well."""
        if wanted is None:
            return None
        if isinstance(wanted, int):
            return sorted(ranking.source_well[ranking.target_well == target][:wanted])
        if not wanted:
            raise UserError("model.sources is how many of the nearest wells, a list of names, or null for all wells.")
        if unknown := [well for well in wanted if well not in self.wells]:
            raise UserError(f"model.sources names {unknown[0]}, which is no training well with gas. See `cbm check`.")
        return sorted(set(wanted) - {target})

    def pooled(self, sources: list[str] | None, in_passes: bool = False) -> tuple[Examples, Examples]:
        """What pre-training learns from, and what stops it. A pass over a whole field would take minutes."""
        train, held = zip(*(self.wells[well].divided(HELD_SHARE) for well in sources or self.wells), strict=True)
        joined = Examples.joined(train)
        return joined.thinned(MOST_IN_A_PASS) if in_passes else joined, Examples.joined(held).thinned(MOST_HELD)

    def sample(self, sources: list[str] | None) -> np.ndarray:
        """The windows with which a target's are aligned."""
        return Examples.joined([self.wells[well] for well in sources or self.wells]).thinned(MOST_ALIGNED).windows()
