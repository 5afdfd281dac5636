"""A point forecast, with how each of its numbers was made."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np


class Method(IntEnum):
    MODEL = 0
    MODEL_AFTER_RESTART = 1
    LIFE_MODEL = 2
    DECLINE_CURVE = 3
    HELD_LEVEL = 4
    CLOSED = 5
    PLANNED_SHUT_IN = 6
    OWN_DECLINE = 7

    @property
    def label(self) -> str:
        return self.name.lower().replace("shut_in", "shut-in").replace("_", " ")


@dataclass(frozen=True)
class Rates:
    values: np.ndarray
    """[well, lead, target]"""
    methods: np.ndarray
    """[well, lead, target] of `Method`."""
