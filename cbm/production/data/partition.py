"""What every split comes to: each well's stretches of training, validation and test."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.data.field import Field


@dataclass(frozen=True)
class Stretch:
    """Both arrays are [well]."""

    end: np.ndarray
    """Its last step, counted from 0."""
    used: np.ndarray
    """False for a well that takes no part in it. Its `end` still says where the next stretch begins."""

    @classmethod
    def of(cls, field: Field, wells: list[str], end: int) -> Self:
        return cls(np.full(len(field.names), end), field.wells.index.isin(wells))

    def select(self, positions: np.ndarray) -> Self:
        return replace(self, end=self.end[positions], used=self.used[positions])


@dataclass(frozen=True)
class Partition:
    """A well's three stretches follow each other. Forecasts for one start at the end of the one before."""

    field: Field
    train: Stretch
    validation: Stretch
    test: Stretch

    def wells(self, stretch: Stretch) -> list[str]:
        return list(self.field.wells.index[stretch.used])

    @property
    def known(self) -> Stretch:
        """All that fitting may read."""
        end = np.where(self.validation.used, self.validation.end, self.train.end)
        return Stretch(end, self.train.used | self.validation.used)

    @property
    def parts(self) -> pd.Series:
        """By well: test, train or unused."""
        return pd.Series(np.select([self.test.used, self.known.used], ["test", "train"], "unused"), self.field.names)

    def records(self, stretch: Stretch) -> Field:
        """The wells of a stretch, each up to its end."""
        ends = stretch.end[stretch.used]
        return self.field.select(self.wells(stretch)).until(int(ends.max())).ended(ends)

    def without_training(self, dropped: np.ndarray) -> Self:
        """With none of these wells in training. Those that are not tested leave the field."""
        kept = np.flatnonzero((self.known.used & ~dropped) | self.test.used)
        train = replace(self.train, used=self.train.used & ~dropped)
        train, validation, test = (stretch.select(kept) for stretch in (train, self.validation, self.test))
        field = self.field.select(list(self.field.wells.index[kept]))
        return replace(self, field=field, train=train, validation=validation, test=test)
