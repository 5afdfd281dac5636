"""The advice on each well's flowing pressure."""

from dataclasses import dataclass

import pandas as pd

from cbm.errors import UserError
from cbm.production.outputs.advice.request import OptimizeRequest
from cbm.production.scenarios.projection import Projection
from cbm.task import Result, table


@dataclass(kw_only=True)
class PressureAdvice(Result):
    """What `cbm optimize` gives for pressures. Its tables are in `units`."""

    plan: pd.DataFrame = table("plan.csv")
    units: str


def advise_pressures(projection: Projection, request: OptimizeRequest, units: str) -> PressureAdvice:
    """Choose each well's flowing pressure. `projection` has no plan, and `units` are those of the request."""
    raise UserError("cbm optimize cannot choose pressures yet.")
