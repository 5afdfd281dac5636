"""The sets of wells whose volumes are added up: the field, its zones, and the wells of each category."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.data.field import Field
from cbm.production.forecasting.status import ENDED, SHUT_IN, Status
from cbm.production.forecasting.undrilled import UNDRILLED

PRODUCING = "producing"
MOST_ZONES = 100  # with more, a zone is some other kind of label


@dataclass(frozen=True)
class Groups:
    names: pd.DataFrame
    """`by, group`. The first is the field."""
    members: np.ndarray
    """[group, well]"""

    @classmethod
    def of(cls, field: Field, statuses: Sequence[Status]) -> Self:
        labels = {"field": np.full(len(field.names), field.name, object)}
        if "zone" in field.wells and 0 < field.wells.zone.nunique() <= MOST_ZONES:
            labels["zone"] = field.wells.zone.fillna("no zone").to_numpy(object)
        labels["category"] = np.array([category(status) for status in statuses], object)
        names = [(by, group) for by, values in labels.items() for group in sorted(set(values))]
        members = np.array([labels[by] == group for by, group in names])
        return cls(pd.DataFrame(names, columns=["by", "group"]), members)

    def sums(self, wells: np.ndarray, values: np.ndarray) -> np.ndarray:
        """[group, ...] from `values` [well, ...] of the wells at these positions."""
        return np.tensordot(self.members[:, wells].astype(values.dtype), values, axes=1).astype(float)


def category(status: Status) -> str:
    if status.name == UNDRILLED:
        return UNDRILLED
    return SHUT_IN if status.name in (SHUT_IN, ENDED) else PRODUCING
