"""The sets of wells whose volumes are added up: the field, its zones, and the wells of each category."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.data.field import Field
from cbm.production.forecasting.status import ENDED, SHUT_IN, UNDRILLED

CATEGORIES = {UNDRILLED: UNDRILLED, SHUT_IN: SHUT_IN, ENDED: SHUT_IN}  # by status; any other is "producing"
MOST_ZONES = 100  # with more, a zone is some other kind of label


@dataclass(frozen=True)
class Groups:
    """Sets of wells.

    Attributes:
        names: The columns `by, group`, with a row for each set. The first is the field.
        members: [group, well], whether the well belongs to it.
    """

    names: pd.DataFrame
    members: np.ndarray

    @classmethod
    def of(cls, field: Field, statuses: np.ndarray) -> Self:
        """Return the groups of a field whose wells have these statuses, by name."""
        labels = {"field": np.full(len(field.names), field.name, object)}
        if "zone" in field.wells and 0 < field.wells.zone.nunique() <= MOST_ZONES:
            labels["zone"] = field.wells.zone.fillna("no zone").to_numpy(object)
        labels["category"] = np.array([CATEGORIES.get(status, "producing") for status in statuses], object)
        names = [(by, group) for by, values in labels.items() for group in sorted(set(values))]
        members = np.array([labels[by] == group for by, group in names])
        return cls(pd.DataFrame(names, columns=["by", "group"]), members)

    def sums(self, wells: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Sum `values`, [well, ...], of the wells at the positions `wells`, to [group, ...]."""
        return np.tensordot(self.members[:, wells].astype(values.dtype), values, axes=1).astype(float)
