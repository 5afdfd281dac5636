"""Standardising the wells' static attributes, such as depth and thickness."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class AttributeScaler:
    """The training mean and standard deviation (`spreads`) of some columns of the wells table."""

    names: Sequence[str] = ()
    means: Sequence[float] = ()
    spreads: Sequence[float] = ()

    @classmethod
    def fit(cls, wells: pd.DataFrame, wanted: Sequence[str]) -> "AttributeScaler":
        """Measure the `wanted` columns of the table `wells`, leaving out any that are absent or constant.

        Where a column is absent, `<name>_index` (the same property in arbitrary units) is used if the table has it.
        """
        numeric = wells.select_dtypes("number")
        names = [name if name in numeric else f"{name}_index" for name in wanted]
        kept = numeric[[name for name in names if name in numeric and numeric[name].nunique() > 1]]
        return cls(list(kept), kept.mean().tolist(), kept.std(ddof=0).tolist())

    def apply(self, wells: pd.DataFrame) -> np.ndarray:
        """Return the z-scores of the table `wells`, as float32 [well, attribute]. A missing value gives 0."""
        values = wells.reindex(columns=list(self.names)).to_numpy(float)
        scores = (values - np.array(self.means)) / np.array(self.spreads)
        return np.nan_to_num(scores).astype(np.float32)
