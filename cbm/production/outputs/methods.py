"""methods.csv and analogues.csv: what each long-term method would give a well by itself, and on what evidence."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.data.units import unit
from cbm.production.forecasting.abandonment import remaining_gas
from cbm.production.forecasting.gas_in_place import GasInPlaceLimit
from cbm.production.forecasting.long_term import sample_forecast
from cbm.production.forecasting.methods.blend import Blend
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.quantiles import quantiles_of
from cbm.production.forecasting.timeline import Timeline
from cbm.production.outputs.tables import DECIMALS
from cbm.production.scenarios.projection import Projection

CASES = ["remaining_p90", "remaining_p50", "remaining_p10"]
DISAGREE = 2.0  # the ratio of one method's P50 to another's
MIN_WEIGHT = 0.1  # of a method whose disagreement counts
MAX_FLAGGED = 20
MAX_WELL_PATHS = 30_000  # wells x paths of each method. A larger field gets fewer paths, down to `MIN_PATHS`.
MIN_PATHS = 20


@dataclass(frozen=True)
class MethodComparison:
    """The long-term methods side by side.

    Attributes:
        table: methods.csv, with a row for each drilled well and each method that applies to it.
        details: By a method's name, its own table of what it found for each well.
    """

    table: pd.DataFrame
    details: dict[str, pd.DataFrame]

    @classmethod
    def of(cls, projection: Projection, units: str) -> Self:
        """Forecast 50 years with each method alone: with no near term, plan or edit.

        The gas in place and any abandonment rate or economic limit still apply.
        """
        paths = projection.affordable_paths(MAX_WELL_PATHS, MIN_PATHS)
        life, ending = projection.for_reserves(paths), projection.ending
        pipeline = life.pipeline.without_model()
        rows: list[pd.DataFrame] = []
        details: dict[str, list[pd.DataFrame]] = {}
        for whole in projection.well_origins:
            origin = whole if projection.economics else whole.gas_only()
            timeline = Timeline.after(whole.history, life.horizon).monthly_after(0)
            blend, limit = pipeline.long_term.fitted_at(origin.history), GasInPlaceLimit.of(origin.monthly, 0)
            assert isinstance(blend, Blend)
            for chunk in pipeline.chunks(origin, timeline):
                for method, wells, weights in blend.parts(chunk):
                    forecast = limit(sample_forecast(blend.only(method), wells, timeline, paths), wells)
                    cases = quantiles_of(remaining_gas(ending(forecast) if ending else forecast))
                    rows.append(_rows(wells, method.name, weights, dict(zip(CASES, cases, strict=True))))
                for method in blend.methods:  # its table also lists the wells that it fitted too poorly to forecast
                    if (own := method.details(chunk)) is not None and len(own):
                        details.setdefault(method.name, []).append(own)

        name, size = unit(units, "gas")
        table = pd.concat(rows).sort_values("well", kind="stable", ignore_index=True)
        table[CASES] = table[CASES] / size
        table["review"] = table.well.isin(to_review(table))
        joined = {method: pd.concat(parts, ignore_index=True) for method, parts in details.items()}
        return cls(table.round(DECIMALS).assign(unit=name), joined)


def to_review(methods: pd.DataFrame) -> list[str]:
    """Return the wells on which the methods disagree, with the most gas at stake first, and no more than 20."""
    by_well = methods[methods.weight >= MIN_WEIGHT].groupby("well").remaining_p50
    low, high = by_well.min(), by_well.max()
    return list((high - low)[high > DISAGREE * low].nlargest(MAX_FLAGGED).index)


def _rows(origin: Origin, method: str, weights: np.ndarray, cases: dict[str, np.ndarray]) -> pd.DataFrame:
    return pd.DataFrame({"well": origin.wells, "method": method, "weight": weights} | cases)
