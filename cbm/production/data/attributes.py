"""Wells' static attributes as z-scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class AttributeScaler:
    names: Sequence[str] = ()
    means: Sequence[float] = ()
    spreads: Sequence[float] = ()

    @classmethod
    def fit(cls, wells: pd.DataFrame, wanted: Sequence[str]) -> "AttributeScaler":
        """On those that vary. `<name>_index`, a column in no physical unit, stands in for one that the table lacks."""
        numeric = wells.select_dtypes("number")
        names = [name if name in numeric else f"{name}_index" for name in wanted]
        kept = numeric[[name for name in names if name in numeric and numeric[name].nunique() > 1]]
        return cls(list(kept), kept.mean().tolist(), kept.std(ddof=0).tolist())

    def apply(self, wells: pd.DataFrame) -> np.ndarray:
        """[well, attribute]. A missing value is the training mean."""
        values = wells.reindex(columns=list(self.names)).to_numpy(float)
        return np.nan_to_num((values - np.array(self.means)) / np.array(self.spreads)).astype(np.float32)
