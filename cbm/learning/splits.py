"""The settings of the `split` config group that tasks share. The YAML files explain them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cbm.errors import UserError
from cbm.settings import ProperShare, Settings, Share, Whole

Names = Sequence[str] | str | None


@dataclass(frozen=True)
class Split(Settings):
    """`split=all`: no test part. The other splits set one aside."""

    config_group = "split"

    validation_share: ProperShare = 0.15
    seed: Whole = 0

    def draw(self, wells: Sequence[str], share: float) -> list[str]:
        """At least one of the wells, at random."""
        return sorted(self.shuffled(wells)[: max(1, round(share * len(wells)))])

    def shuffled(self, wells: Sequence[str]) -> list[str]:
        return [wells[i] for i in np.random.default_rng(self.seed).permutation(len(wells))]


@dataclass(frozen=True)
class TimeSplit(Split):
    cutoff: int | float | str | None = None
    test_share: Share = 0.2


@dataclass(frozen=True)
class WellSplit(Split):
    validation_share: ProperShare = 0.2
    cutoff: int | float | str | None = None
    test_share: Share = 0.2
    test_wells: Names = None
    folds: Whole | None = None
    fold: Whole = 0

    def test_of(self, wells: Sequence[str]) -> list[str]:
        if self.test_wells is not None:
            test = sorted({self.test_wells} if isinstance(self.test_wells, str) else set(self.test_wells))
            if unknown := ", ".join(others(test, wells)[:5]):
                raise UserError(f"split.test_wells names {unknown}, which the data lack. `cbm check` lists the wells.")
            return test
        if self.folds:
            if not self.fold < self.folds <= len(wells):
                raise UserError("split.fold counts from 0 to split.folds - 1, and each fold needs a well.")
            return sorted(self.shuffled(wells)[self.fold :: self.folds])
        return self.draw(wells, self.test_share)


@dataclass(frozen=True)
class ZoneSplit(Split):
    validation_share: ProperShare = 0.2
    cutoff: int | float | str | None = None
    test_zone: str | int = 2
    test_share: Share = 1.0
    train_on: Literal["other", "same", "all"] = "other"


def others(wells: Sequence[str], taken: Sequence[str]) -> list[str]:
    return sorted(set(wells) - set(taken))
