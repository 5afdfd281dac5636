"""The file and row that each record of a field came from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

_ROWS_PER_FILE = 2**25  # above the limit on a table's rows


@dataclass(frozen=True, eq=False)
class RowIndex:
    """Finds a record's file and row from its well's name and its step number, so it suits any part of a field.

    A well's rows are usually evenly spaced in the file. Only the records at which the spacing changes are stored, and
    the others are interpolated, so an ordered file costs a few numbers a well.
    """

    files: list[str]
    wells: list[str]
    first_step: int
    steps: int
    cells: np.ndarray
    """Ascending positions in the flattened [well, time] grid."""
    codes: np.ndarray
    """The file and row at each of `cells`, as one number; 0 where there is no record."""

    @classmethod
    def build(
        cls, files: list[str], wells: list[str], well: np.ndarray, step: np.ndarray, file: np.ndarray, row: np.ndarray
    ) -> Self:
        """Index a table's records.

        Args:
            files: The label of each file or sheet.
            wells: The name of each well.
            well: [record], a position in `wells`.
            step: [record], a step number.
            file: [record], a position in `files`.
            row: [record], a row number, counted from 1.
        """
        first, steps = int(step.min()), int(np.ptp(step)) + 1
        codes = np.zeros(len(wells) * steps, np.int64)
        codes[well * steps + (step - first)] = file * _ROWS_PER_FILE + row
        spacing = np.diff(codes)
        bends = np.flatnonzero(spacing[1:] != spacing[:-1]) + 1
        cells = np.r_[0, bends, len(codes) - 1].astype(np.int32)
        return cls(files, wells, first, steps, cells, codes[cells])

    def find(self, wells: pd.Index, step: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the file and the row of each well's record at a step number. The row is 0 where there is none."""
        well, time = pd.Index(self.wells).get_indexer(wells), step - self.first_step
        codes = np.interp(well * self.steps + time, self.cells, self.codes).round().astype(np.int64)
        inside = (well >= 0) & (time >= 0) & (time < self.steps)
        file, row = np.divmod(np.where(inside, codes, 0), _ROWS_PER_FILE)
        return np.array(self.files, object)[file], row
