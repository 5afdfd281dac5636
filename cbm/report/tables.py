"""A table as a page shows it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cbm.report.numbers import formatted, number, text_columns
from cbm.report.page import Json

PAGE_ROWS = 15
LONG_TEXT = 24  # a longer one is wrapped


@dataclass(frozen=True)
class HtmlTable:
    frame: pd.DataFrame
    paged: bool = False
    """Only its first page is written as HTML. The page's script sorts, filters and turns it from `data`."""

    @cached_property
    def left(self) -> list[bool]:
        return text_columns(self.frame)

    @property
    def of_wells(self) -> bool:
        return self.paged and list(self.frame.columns[:1]) == ["well"]

    @cached_property
    def body(self) -> pd.DataFrame:
        return self.frame[self.frame.well.notna()] if self.of_wells else self.frame

    @property
    def rows(self) -> np.ndarray:
        return formatted(self.body[:PAGE_ROWS] if self.paged else self.body).to_numpy()

    @property
    def totals(self) -> list[list[str]]:
        """The rows with no well, which are the field's and stay at the foot."""
        if not self.of_wells:
            return []
        rows = formatted(self.frame[self.frame.well.isna()].iloc[:, 1:]).to_numpy()
        return [["Field", *row] for row in rows]

    @property
    def characters(self) -> int:
        """The least width that holds every column, from which the size of its type on paper follows."""
        return sum(_characters(str(name), cells) + 2 for name, cells in self.frame.items())

    @property
    def data(self) -> Json:
        columns = [_column(str(name), cells) for name, cells in self.body.items()]
        return {"columns": columns, "ofWells": self.of_wells, "pageRows": PAGE_ROWS}


def listed(values: np.ndarray | pd.Series) -> list[float | None]:
    """For JSON: six figures or all the whole ones, and None for what is not finite."""
    numbers = np.asarray(values, float)
    finite = np.isfinite(numbers)
    whole = np.log10(np.abs(numbers), where=finite & (numbers != 0), out=np.zeros_like(numbers))
    scale = 10 ** np.clip(5 - np.floor(whole), 0, 12)
    cells = (np.rint(numbers * scale) / scale).astype(object)
    cells[~finite] = None
    return cells.tolist()


def _column(name: str, cells: pd.Series) -> Json:
    if cells.dtype.kind == "f":
        return {"name": name, "kind": "number", "cells": listed(cells)}
    if cells.dtype.kind in "iu":
        return {"name": name, "kind": "whole", "cells": cells.tolist()}
    positions, distinct = pd.factorize(cells, use_na_sentinel=False)
    texts = np.array([number(each) for each in distinct.tolist()], object)
    return {"name": name, "kind": "text", "cells": texts[positions].tolist()}


def _characters(name: str, cells: pd.Series) -> int:
    if cells.dtype.kind in "fiu":
        widest = max(len(number(float(cells.abs().max()))) + 1, 6)
    else:
        longest = cells.astype("str").str.len().max()
        widest = 1 if math.isnan(longest) else min(int(longest), LONG_TEXT)
    return max([widest, *map(len, name.split())])
