"""What the drilled wells say about a well at any place: its gas, and what that gas costs the other wells."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.neighbours.geology import GEOLOGY, richness, stated_over_interpolated
from cbm.production.forecasting.neighbours.kriging import well_coordinates
from cbm.production.forecasting.neighbours.sizes import WellSizes
from cbm.production.forecasting.pipeline import Pipeline
from cbm.production.forecasting.quantiles import ratio
from cbm.production.lives import spacing_area
from cbm.production.scenarios.interference import DrainedField, at_ages
from cbm.production.scenarios.places import grid_among

GRAPH_BUILDS = 500  # up to this many wells each go into the graph alone; more go in a few at a time
ORDINARY_PLACES = 40  # among the wells, whose mean stands for a well with no place
QUANTILES = 100  # of a well's size, from which its mean is taken


class Appraisal(NamedTuple):
    """What each of some places would bring, if it were the only one drilled.

    Attributes:
        own: [place, month after the origin], its mean gas in m³.
        taken: [place, month after the origin], the m³ that the drilled wells would lose to it.
        spread: [place, quantile], its possible sizes over their mean.
        overlap: [place, other place], the share of the other's gain that would be lost by drilling both.
    """

    own: np.ndarray
    taken: np.ndarray
    spread: np.ndarray
    overlap: sparse.csr_array


@dataclass(frozen=True)
class Prospects:
    """The drilled wells' evidence on undrilled places.

    Attributes:
        drilled: The wells table of the whole field.
        area: m² a drilled well, or NaN.
        sizes: The wells' sizes and type curve, with their coal's richness divided out. None if too few have made gas.
        field: The model of drainage. None without coordinates, thickness and gas content, or if it is turned off.
    """

    drilled: pd.DataFrame
    area: float
    sizes: WellSizes | None = None
    field: DrainedField | None = None

    @classmethod
    def of(cls, drilled: Field, pipeline: Pipeline, new: pd.DataFrame | None = None) -> Self:
        """Learn from the records.

        Args:
            drilled: The drilled wells' records.
            pipeline: Gives the rest of their field, the graph, and the settings under `neighbours`.
            new: Rows of a wells table, for any new wells that may lie outside the field.
        """
        history, settings = pipeline.settings.model_inputs(pipeline.whole_field(drilled)).history, pipeline.settings
        area, stated = pipeline.drainage_area or spacing_area(history.wells), history.wells.filter(GEOLOGY)
        wells = history.wells.assign(**stated.where(stated > 0))  # at a well that makes gas, zero means not measured
        if (sizes := WellSizes.of(history, pipeline.graph, settings.neighbours)) is None:
            return cls(wells, area)
        sizes = sizes.with_gas(sizes.gas / richness(wells.iloc[sizes.positions], wells))
        if not settings.neighbours.drainage:
            return cls(wells, area, sizes)
        return cls(wells, area, sizes, DrainedField.matched(sizes, wells, area, wells[:0] if new is None else new))

    @property
    def understated(self) -> float:
        """The factor on the stated gas in place that the records demand, which is 1 or more."""
        return self.field.understated if self.field else 1.0

    def drains(self, wells: pd.DataFrame) -> np.ndarray:
        """Return whether the model of drainage forecasts each of these rows of a wells table, [well]."""
        return np.isfinite(well_coordinates(wells)).all(axis=1) & (self.field is not None)

    def size_quantiles(self, wells: pd.DataFrame, count: int = QUANTILES, builds: int = GRAPH_BUILDS) -> np.ndarray:
        """Estimate wells that are drilled now, in coal like that of the wells around them.

        Args:
            wells: Their rows of a wells table. Any column may be missing, and thickness and gas content are not read.
            count: How many evenly spaced quantiles.
            builds: About how many times the graph may be built. Fewer is faster, and less exact.

        Returns:
            [well, count], in rising order. They are multiples of the type well's deliverability for a well that
            `drains`, and of its gas for another.
        """
        bare, found = wells.drop(columns=GEOLOGY, errors="ignore"), np.zeros((len(wells), count))
        drains = self.drains(wells)
        for rows, sizes in ((~drains, self.sizes), (drains, self.field and self.field.deliverability)):
            if sizes and rows.any():
                found[rows] = sizes.size_quantiles(bare[rows], count, 1 + len(wells) // builds)
        return found * richness(bare, self.drilled)[:, None]

    def field_spread(self, count: int) -> np.ndarray:
        """Return `count` evenly spaced quantiles of the drilled wells' own early gas, over their mean."""
        sizes = self.sizes
        assert sizes is not None
        shown = np.exp(sizes.log_sizes(0, sizes.months)[0]) - sizes.settings.floor
        shown = (shown.clip(0) * richness(sizes.field.wells, self.drilled))[sizes.known]
        return spread_of(np.quantile(shown, (np.arange(count) + 0.5) / count)[None])[0]

    def ordinary_well(self, months: int) -> np.ndarray | None:
        """Average the places among the wells, each drilled now and alone.

        Returns:
            [(own gas, gas taken from the drilled wells), month], in m³/d. None with no model of drainage, or if no
            place lies among the wells.
        """
        drilled = self.drilled.reindex(columns=["x", "y"]).dropna()
        if self.field is None or np.isnan(spacing_area(drilled)):
            return None
        if not len(xy := grid_among(drilled.to_numpy(), self.field.spacing, self.field.spacing / 2)):
            return None
        xy = np.random.default_rng(0).permutation(xy)[:ORDINARY_PLACES]
        places = pd.DataFrame(xy, [f"place {number}" for number in range(len(xy))], ["x", "y"])
        own, taken, *_ = self.appraise(places, np.zeros(len(xy), int), months, GRAPH_BUILDS)
        return np.mean([own, taken], axis=1) / DAYS_A_MONTH

    def appraise(
        self,
        places: pd.DataFrame,
        starts: np.ndarray,
        months: int,
        builds: int,
        curve: np.ndarray | None = None,
        running: np.ndarray | float = 1.0,
    ) -> Appraisal:
        """Try each place by itself. With no model of drainage, nothing is taken and nothing overlaps.

        Args:
            places: Rows of a wells table, all with coordinates.
            starts: [place], the whole months after the origin at which each would come on line.
            months: How many months after the origin to count.
            builds: As for `size_quantiles`.
            curve: With no model of drainage, the type curve carried on to `months`. By default it ends level.
            running: As for `DrainedField.one_by_one`.
        """
        assert self.sizes is not None
        quantiles = self.size_quantiles(places, builds=builds)
        sizes = quantiles.mean(axis=1)
        if self.field:
            own, taken, overlap = self.field.one_by_one(well_coordinates(places), sizes, starts, months, running)
        else:
            own = sizes[:, None] * at_ages(
                self.sizes.curve if curve is None else curve, np.arange(months) - starts[:, None]
            )
            taken, overlap = np.zeros_like(own), sparse.csr_array((len(places), len(places)))
        scale = DAYS_A_MONTH * stated_over_interpolated(places, self.drilled)[:, None]
        return Appraisal(scale * own, scale * taken, spread_of(quantiles), overlap)


def spread_of(sizes: np.ndarray) -> np.ndarray:
    """Divide quantiles of size, [well, quantile], by each well's mean."""
    return ratio(sizes, sizes.mean(axis=1, keepdims=True))
