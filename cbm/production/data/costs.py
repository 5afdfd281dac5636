"""The columns of the wells table that hold money. No forecast of gas or water reads them."""

from collections.abc import Sequence
from typing import NamedTuple

COSTS = ("water_cost", "well_cost", "drilling_cost")  # each replaces the setting of that name, and has its unit
WATER_COST_PER_M3 = "water_cost_per_m3"  # in place of water_cost, where the file's header states a unit
COST_COLUMNS = (*COSTS, WATER_COST_PER_M3)


class UnreadCosts(NamedTuple):
    """The money in a table of wells that was not read as costs. It matters only once economics are given.

    Attributes:
        fault: The error to raise then, if a cost was wrong or ambiguous. Otherwise empty.
        notes: The notes to show then, on other columns of money.
    """

    fault: str = ""
    notes: Sequence[str] = ()
