"""The sizes of a field's wells relative to its type well, and the size to expect of a well at any location."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from cbm.production.data.costs import COST_COLUMNS
from cbm.production.data.field import Field
from cbm.production.forecasting.neighbours.ages import MIN_TYPE_WELLS, rates_by_age, recorded_from_start, type_curve
from cbm.production.forecasting.neighbours.kriging import (
    Kriging,
    NeighbourSettings,
    Sites,
    graph_neighbours,
    well_coordinates,
)
from cbm.production.graph import Graph

MIN_COVERAGE = 0.1  # a well's size is known once its records cover this share of the type well's early gas
SHORT_HISTORY_NOISE = 0.15  # added to the variance of a size whose records cover half of that gas, as a share of it
MAX_Z_SCORE = 2.0
# Neighbours first help a well, by dewatering its coal, and later harm it. So their past effect is not extrapolated far.
MAX_DEPLETION_Z_SCORE = 1.0
MAX_ZONES = 12


@dataclass(frozen=True)
class WellSizes:
    """The sizes of a field's wells. A size is a well's gas in its first months, divided by the type well's.

    Sizes are kriged as log sizes, which are log(size + `settings.floor`).

    Attributes:
        field: The wells that are on line.
        positions: [well], where they stand in the whole field.
        graph: Says which wells are neighbours.
        settings: The keys under `neighbours`.
        gas: [month of age, well], in m³/d.
        curve: [month of age], the type well's gas in m³/d, for as long as it is known.
        known: The positions in `field` of the wells whose size is known.
    """

    field: Field
    positions: np.ndarray
    graph: Graph
    settings: NeighbourSettings
    gas: np.ndarray
    curve: np.ndarray
    known: np.ndarray

    @classmethod
    def of(cls, history: Field, graph: Graph, settings: NeighbourSettings) -> Self | None:
        """Measure the sizes at the end of `history`, or return None if too few of its wells have made gas."""
        positions = np.flatnonzero(history.start < len(history))
        if len(positions) < MIN_TYPE_WELLS:
            return None
        field = history if len(positions) == len(history.names) else history.select(history.wells.index[positions])
        gas = rates_by_age(field, "gas")
        from_start = recorded_from_start(field)
        curve = type_curve(gas[:, from_start])
        curve = curve[~np.isnan(curve)]

        early_curve = curve[: settings.months]
        early_gas = gas[: len(early_curve)]
        covered = early_curve @ ~np.isnan(early_gas)
        known = np.flatnonzero(from_start & (covered > MIN_COVERAGE * early_curve.sum()))
        made_gas = np.nansum(early_gas[:, known], axis=0) > 0
        if made_gas.sum() < MIN_TYPE_WELLS:
            return None
        return cls(field, positions, graph, settings, gas, curve, known)

    @property
    def months(self) -> int:
        """The number of months over which sizes are measured."""
        return min(self.settings.months, len(self.curve))

    def log_sizes(self, first: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Measure the wells over a span of ages.

        Args:
            first: The span's first month of age, counted from 0.
            stop: The month after its last.

        Returns:
            Each well's log size, and the share of the type well's gas in the span that its records cover. Both [well].
        """
        curve = self.curve[first:stop]
        gas = self.gas[first : first + len(curve)]
        covered = curve @ ~np.isnan(gas)
        size = np.nansum(gas, axis=0) / np.maximum(covered, 1e-9)
        return np.log(size + self.settings.floor), covered / max(curve.sum(), 1e-9)

    def expected_log_sizes(self) -> np.ndarray:
        """Return the log size expected of each well from its neighbours and attributes, [well]."""
        all_attributes = np.ones(self._sites.attributes.shape[1], bool)
        expected, _ = self._kriging(all_attributes).predict(self._sites)
        return expected

    def size_quantiles(self, wells: pd.DataFrame, count: int, batch_size: int = 1) -> np.ndarray:
        """Return the likely sizes of wells that are drilled now.

        Args:
            wells: Their rows of a wells table. Any column may be missing.
            count: How many evenly spaced quantiles.
            batch_size: How many of the wells are added to the graph at a time. More is faster, but they may then
                displace each other's neighbours.

        Returns:
            Sizes, [well, count], in rising order.
        """
        sites = self._new_sites(wells, batch_size)
        probabilities = (np.arange(count) + 0.5) / count
        log_sizes = np.zeros((len(wells), count))
        given = ~np.isnan(sites.attributes)
        # Each set of attributes has its own model, since neighbours count for more where less is known of the rock.
        for attributes in np.unique(given, axis=0):
            rows = (given == attributes).all(axis=1)
            kriging = self._kriging(attributes)
            mean, deviation = kriging.predict(sites.select(rows).select_attributes(attributes))
            errors = _error_quantiles(kriging.errors, probabilities)
            log_sizes[rows] = mean[:, None] + np.outer(self.settings.widening * deviation, errors)

        past = self.log_sizes(0, self.months)[0][self.known]
        past_z_scores = (past - past.mean()) / (past.std() + 1e-9)
        nothing_known = ~given.any(axis=1) & (sites.neighbours < 0).all(axis=1)
        log_sizes[nothing_known] = past.mean() + past.std() * _error_quantiles(past_z_scores, probabilities)

        log_sizes = np.minimum(log_sizes, past.max() + np.log(2))  # about twice the best well so far
        return np.maximum(np.exp(log_sizes) - self.settings.floor, 0)

    def _kriging(self, attributes: np.ndarray) -> Kriging:
        """Fit the known wells' log sizes, using the attributes where the mask `attributes` is true."""
        log_sizes, coverage = self.log_sizes(0, self.months)
        noise = SHORT_HISTORY_NOISE * (1 / coverage[self.known] - 1)
        sites = self._sites.select(self.known).select_attributes(attributes)
        return Kriging.fit(sites, log_sizes[self.known], noise)

    @cached_property
    def _sites(self) -> Sites:
        """The sites of the field's own wells, each as it was when the well came on line."""
        return Sites(well_coordinates(self.field.wells), self._z_scores(self._own_attributes), self._own_neighbours)

    def _new_sites(self, wells: pd.DataFrame, batch_size: int) -> Sites:
        drilled = self.field.wells
        batches = int(np.ceil(len(wells) / batch_size))
        neighbours = np.zeros((len(wells), self.settings.most), int)
        for batch in range(batches):
            both = pd.concat([drilled, wells[batch::batches]])
            rows = np.arange(len(drilled), len(both))
            neighbours[batch::batches] = graph_neighbours(self.graph, both, rows, self.known, self.settings.most)
        starts = np.full(len(wells), len(self.field))
        attributes = self._attributes(wells, neighbours, starts)
        return Sites(well_coordinates(wells), self._z_scores(attributes), neighbours)

    def _attributes(self, wells: pd.DataFrame, neighbours: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """[well, attribute]: the table's numbers, an indicator for each zone, and on a calendar the depletion."""
        drilled = self.field.wells
        numbers = drilled.select_dtypes("number").drop(columns=["x", "y", *COST_COLUMNS], errors="ignore")
        given = wells.reindex(columns=numbers.columns).to_numpy(float)
        columns = [np.where(numbers.min() > 0, np.log(np.maximum(given, 1e-30)), given)]
        if "zone" in drilled and 1 < drilled.zone.nunique() <= MAX_ZONES:
            known_zones = drilled.zone.dropna().unique()
            zones = wells.reindex(columns=["zone"]).zone.astype(object)
            columns += [np.where(zones.isin(known_zones), zones == zone, np.nan) for zone in known_zones]
        if self.field.calendar:
            columns.append(self._depletion(well_coordinates(wells), neighbours, starts))
        return np.column_stack(columns).astype(float)

    def _depletion(self, xy: np.ndarray, neighbours: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """[site]: log(1 + its neighbours' gas up to its start), counted in type wells and weighted by distance."""
        positions, is_neighbour = self.known[neighbours], neighbours >= 0
        offsets = well_coordinates(self.field.wells)[positions] - xy[:, None]
        closeness = np.where(is_neighbour, np.exp(-np.linalg.norm(offsets, axis=-1) / self._spacing), 0)
        type_well_gas = self.curve[: self.months].sum() * self.field.step.per_month
        produced = self._cumulative_gas[starts[:, None], positions] / type_well_gas
        return np.where(is_neighbour.any(axis=1), np.log1p((closeness * produced).sum(axis=1)), np.nan)

    def _z_scores(self, attributes: np.ndarray) -> np.ndarray:
        """Clip attributes to the known wells' range and standardise them. Those that do not vary are dropped."""
        known = pd.DataFrame(self._own_attributes[self.known])
        mean, deviation = known.mean().to_numpy(), known.std().to_numpy()
        clipped = np.clip(attributes, known.min().to_numpy(), known.max().to_numpy())
        varies = deviation > 1e-9
        z_scores = (clipped - mean)[:, varies] / deviation[varies]
        limits = np.full(len(varies), MAX_Z_SCORE)
        if self.field.calendar:
            limits[-1] = MAX_DEPLETION_Z_SCORE
        return z_scores.clip(-limits[varies], limits[varies])

    @cached_property
    def _own_attributes(self) -> np.ndarray:
        return self._attributes(self.field.wells, self._own_neighbours, self.field.start)

    @cached_property
    def _own_neighbours(self) -> np.ndarray:
        wells = self.field.wells
        return graph_neighbours(self.graph, wells, np.arange(len(wells)), self.known, self.settings.most)

    @cached_property
    def _cumulative_gas(self) -> np.ndarray:
        """[step, well]: the sum of the gas rates before each step."""
        cumulative = np.nan_to_num(self.field.channel("gas")).cumsum(axis=0)
        return np.pad(cumulative, ((1, 0), (0, 0)))

    @cached_property
    def _spacing(self) -> float:
        """The median distance from a well to its nearest neighbour, in metres."""
        xy, nearest = well_coordinates(self.field.wells), self._own_neighbours[:, 0]
        distances = np.hypot(*(xy - xy[self.known[nearest]]).T)[nearest >= 0]
        return max(float(np.median(distances)), 1.0) if len(distances) else 1.0


def _error_quantiles(errors: np.ndarray | None, probabilities: np.ndarray) -> np.ndarray:
    """Return quantiles of standardised errors: empirical where the errors are many, and Student's t where few."""
    assert errors is not None
    empirical = np.quantile(errors, probabilities)
    student = stdtrit(max(len(errors) - 1, 5), probabilities)
    weight = len(errors) / (len(errors) + 20)
    return weight * empirical + (1 - weight) * student
