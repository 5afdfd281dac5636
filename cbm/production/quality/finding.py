"""What a quality rule returns."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np


class Action(StrEnum):
    NOTED = "noted"
    EXCLUDED = "kept from models"
    REFUSED = "refused"


@dataclass(frozen=True)
class Finding:
    """Some records, and what a rule says of them."""

    action: Action
    detail: str
    time: np.ndarray
    """[record]: positions in the field's times."""
    well: np.ndarray
    """[record]: positions in the field's wells."""
    channels: tuple[str, ...] = ()
    """The channels that are kept from the models."""
