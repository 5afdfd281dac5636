"""A point forecast, with how each of its numbers was made."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from cbm.production.stack.status import Status


class Method(IntEnum):
    MODEL = 0
    MODEL_AFTER_RESTART = 1
    DECLINE_CURVE = 2
    HELD_LEVEL = 3
    CLOSED = 4
    PLANNED_SHUT_IN = 5

    @property
    def label(self) -> str:
        return self.name.lower().replace("shut_in", "shut-in").replace("_", " ")


@dataclass(frozen=True)
class Rates:
    values: np.ndarray
    """[well, lead, target]"""
    methods: np.ndarray
    """[well, lead, target] of `Method`."""
    statuses: list[Status]
    """At the origin."""

    @property
    def open(self) -> np.ndarray:
        """[well, lead, target]"""
        return (self.methods != Method.CLOSED) & (self.methods != Method.PLANNED_SHUT_IN)

    def first(self, leads: int) -> Self:
        return replace(self, values=self.values[:, :leads], methods=self.methods[:, :leads])
