"""`Partition`, the result of every split: each well's training, validation and test periods."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.data.field import Field


@dataclass(frozen=True)
class SplitPart:
    """One part of a partition (training, validation or test): which wells are in it, and where it ends for each."""

    end: np.ndarray
    """[well]: the index of the part's last step."""
    used: np.ndarray
    """[well]: whether the well is in this part. If it is not, its `end` still marks where the next part begins."""

    @classmethod
    def from_wells(cls, field: Field, wells: list[str], end: int) -> Self:
        """Return a part that holds the named `wells` of `field` and ends at step `end` for every well."""
        return cls(np.full(len(field.names), end), field.wells.index.isin(wells))

    def select(self, positions: np.ndarray) -> Self:
        """Return the part for only the wells at `positions`."""
        return replace(self, end=self.end[positions], used=self.used[positions])


@dataclass(frozen=True)
class Partition:
    """A field divided into training, validation and test parts, which follow each other in time for each well.

    The first forecast origin of a part is the last step of the part before.
    """

    field: Field
    train: SplitPart
    validation: SplitPart
    test: SplitPart

    def wells(self, part: SplitPart) -> list[str]:
        """Return the names of the wells in `part`."""
        return list(self.field.wells.index[part.used])

    @property
    def known(self) -> SplitPart:
        """The training and validation parts together: everything that fitting may read."""
        end = np.where(self.validation.used, self.validation.end, self.train.end)
        return SplitPart(end, self.train.used | self.validation.used)

    @property
    def parts(self) -> pd.Series:
        """Each well's role, indexed by name: "test" if it is tested, else "train" or "unused"."""
        roles = np.select([self.test.used, self.known.used], ["test", "train"], "unused")
        return pd.Series(roles, self.field.names)

    def records(self, part: SplitPart) -> Field:
        """Return a field of only the wells in `part`, with each well's records cut at the end of `part`."""
        ends = part.end[part.used]
        field = self.field.select(self.wells(part))
        return field.until(int(ends.max())).ended(ends)

    def without_training(self, dropped: np.ndarray) -> Self:
        """Return the partition with the wells in the mask `dropped` ([well]) taken out of training.

        A dropped well that is not a test well is removed from the field.
        """
        kept = np.flatnonzero((self.known.used & ~dropped) | self.test.used)
        train = replace(self.train, used=self.train.used & ~dropped)
        train, validation, test = (part.select(kept) for part in (train, self.validation, self.test))
        field = self.field.select(list(self.field.wells.index[kept]))
        return replace(self, field=field, train=train, validation=validation, test=test)
