"""What `cbm optimize` is asked to decide."""

from dataclasses import dataclass, fields
from typing import Any

from cbm.production.outputs.history import Joining
from cbm.production.outputs.request import ForecastRequest
from cbm.settings import NotNegative, Positive, Settings


@dataclass(frozen=True)
class OptimizeRequest(Settings):
    """The keys of `cbm optimize`. conf/optimize.yaml explains each. `forecast` checks those of `cbm predict`."""

    horizon: Any = None
    until: Any = None
    water_limit: Positive | None = None
    least_bhp: NotNegative | None = None
    drawdown_rate: Positive | None = None
    abandonment: Any = None
    drainage_area: Any = None
    economics: Any = None
    history: Joining = "auto"

    @property
    def forecast(self) -> ForecastRequest:
        """The keys that `cbm predict` has too, which say what the forecast with no advice is."""
        shared = {each.name for each in fields(self)} & {each.name for each in fields(ForecastRequest)}
        return ForecastRequest(**{name: getattr(self, name) for name in shared})
