"""How large a field's past wells were at the same age, and so how large a well at any place is likely to be."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from cbm.production.data.field import Field
from cbm.production.forecasting.neighbours.ages import FEWEST_WELLS, by_age, seen_from_start, shape_of
from cbm.production.forecasting.neighbours.kriging import Kriging, NeighbourSettings, Sites, linked, places_of
from cbm.production.graph import Graph

LEAST_SEEN = 0.1  # of the type well's gas, that a well must have lived through before its size counts
SHORT_HISTORY = 0.15  # of the variance of sizes, added for each time as much again that is still to be seen
MOST_Z = 2.0
MOST_DRAINED_Z = 1.0  # neighbours first help, by dewatering, and later harm, so the past trend is not carried far
MOST_ZONES = 12


@dataclass(frozen=True)
class WellSizes:
    """A size is a well's gas over the type well's, in its first months. Kriging is of their logarithms."""

    field: Field
    """Of the wells that are on line."""
    positions: np.ndarray
    """Of those, in the whole field."""
    graph: Graph
    settings: NeighbourSettings
    gas: np.ndarray
    """[month of age, well]"""
    curve: np.ndarray
    """[month of age]: the type well's gas, as far as it is known."""
    known: np.ndarray
    """The positions of the wells whose size is known."""

    @classmethod
    def of(cls, history: Field, graph: Graph, settings: NeighbourSettings) -> Self | None:
        """None for a field with too few wells that have made gas."""
        positions = np.flatnonzero(history.start < len(history))
        if len(positions) < FEWEST_WELLS:
            return None
        field = history if len(positions) == len(history.names) else history.select(history.wells.index[positions])
        gas, whole = by_age(field, "gas"), seen_from_start(field)
        curve = shape_of(gas[:, whole])
        curve = curve[~np.isnan(curve)]
        first = curve[: settings.months]
        known = np.flatnonzero(whole & (first @ ~np.isnan(gas[: len(first)]) > LEAST_SEEN * first.sum()))
        if (np.nansum(gas[: len(first), known], axis=0) > 0).sum() < FEWEST_WELLS:
            return None
        return cls(field, positions, graph, settings, gas, curve, known)

    @property
    def months(self) -> int:
        """Over which sizes are measured."""
        return min(self.settings.months, len(self.curve))

    def log_sizes(self, first: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """[well] twice, over these months of age: the logarithm of its size, and the share of the span it has seen."""
        curve = self.curve[first:stop]
        gas = self.gas[first : first + len(curve)]
        expected = curve @ ~np.isnan(gas)
        size = np.nansum(gas, axis=0) / np.maximum(expected, 1e-9)
        return np.log(size + self.settings.floor), expected / max(curve.sum(), 1e-9)

    def kriging(self, attributes: np.ndarray) -> Kriging:
        """For sites that have these attributes, a mask. Neighbours count for more where the rock is not known."""
        values, seen = (each[self.known] for each in self.log_sizes(0, self.months))
        return Kriging.fit(self.sites.of(self.known).with_only(attributes), values, SHORT_HISTORY * (1 / seen - 1))

    def expected(self) -> np.ndarray:
        """[well]: the logarithm of the size that the other wells lead one to expect of each."""
        return self.kriging(np.ones(self.sites.attributes.shape[1], bool)).at(self.sites)[0]

    @cached_property
    def sites(self) -> Sites:
        """Of the field's own wells, each as it stood on its first day."""
        wells, near = self.field.wells, self._own_neighbours
        return Sites(places_of(wells), self._scores(self._attributes(wells, near, self.field.start)), near)

    def sizes_at(self, wells: pd.DataFrame, count: int, together: int = 1) -> np.ndarray:
        """[well, count]: the sizes of wells drilled now, evenly spread over their chances and in rising order.

        `together` wells are put into the graph at a time: more is faster, and lets them stand in each other's way.
        """
        sites, chances = self._new_sites(wells, together), (np.arange(count) + 0.5) / count
        logs, given = np.zeros((len(wells), count)), ~np.isnan(sites.attributes)
        for attributes in np.unique(given, axis=0):
            rows, kriging = (given == attributes).all(axis=1), self.kriging(attributes)
            middle, spread = kriging.at(sites.of(rows).with_only(attributes))
            logs[rows] = middle[:, None] + np.outer(
                self.settings.widening * spread, _quantiles(kriging.errors, chances)
            )
        past = self.log_sizes(0, self.months)[0][self.known]
        unknown = ~given.any(axis=1) & (sites.neighbours < 0).all(axis=1)
        logs[unknown] = past.mean() + past.std() * _quantiles((past - past.mean()) / (past.std() + 1e-9), chances)
        # No well is counted on to be more than twice the best so far.
        return np.maximum(np.exp(np.minimum(logs, past.max() + np.log(2))) - self.settings.floor, 0)

    def _new_sites(self, wells: pd.DataFrame, together: int) -> Sites:
        old, batches = self.field.wells, int(np.ceil(len(wells) / together))
        near = np.zeros((len(wells), self.settings.most), int)
        for batch in range(batches):
            both = pd.concat([old, wells[batch::batches]])
            rows = np.arange(len(old), len(both))
            near[batch::batches] = linked(self.graph, both, rows, self.known, self.settings.most)
        attributes = self._attributes(wells, near, np.full(len(wells), len(self.field)))
        return Sites(places_of(wells), self._scores(attributes), near)

    def _attributes(self, wells: pd.DataFrame, near: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """[well, attribute]: the table's numbers and zones, and the neighbours' gas by the well's start."""
        old = self.field.wells
        numbers = old.select_dtypes("number").drop(columns=["x", "y"], errors="ignore")
        given = wells.reindex(columns=numbers.columns).to_numpy(float)
        columns = [np.where(numbers.min() > 0, np.log(np.maximum(given, 1e-30)), given)]
        if "zone" in old and 1 < old.zone.nunique() <= MOST_ZONES:
            zones = wells.reindex(columns=["zone"]).zone.astype(object)
            columns += [
                np.where(zones.isin(old.zone.dropna()), zones == zone, np.nan) for zone in old.zone.dropna().unique()
            ]
        if self.field.calendar:
            columns.append(self._drained(places_of(wells), near, starts))
        return np.column_stack(columns).astype(float)

    def _drained(self, places: np.ndarray, near: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The gas that a site's neighbours had made by its start, in type wells, the nearer ones counting for more."""
        offsets = places_of(self.field.wells)[self.known[near]] - places[:, None]
        closeness = np.where(near >= 0, np.exp(-np.linalg.norm(offsets, axis=-1) / self._spacing), 0)
        made = self._made[starts[:, None], self.known[near]] / (
            self.curve[: self.months].sum() * self.field.step.per_month
        )
        return np.where((near >= 0).any(axis=1), np.log1p((closeness * made).sum(axis=1)), np.nan)

    def _scores(self, attributes: np.ndarray) -> np.ndarray:
        """As z-scores on the known wells. What lies beyond them all is taken to be at their limit."""
        past = self._past_attributes
        inside = np.clip(attributes, past.min().to_numpy(), past.max().to_numpy())
        varied = past.std().to_numpy() > 1e-9
        scores = (inside - past.mean().to_numpy())[:, varied] / past.std().to_numpy()[varied]
        limits = np.full(len(varied), MOST_Z)
        if self.field.calendar:
            limits[-1] = MOST_DRAINED_Z
        return scores.clip(-limits[varied], limits[varied])

    @cached_property
    def _past_attributes(self) -> pd.DataFrame:
        return pd.DataFrame(self._attributes(self.field.wells, self._own_neighbours, self.field.start)[self.known])

    @cached_property
    def _own_neighbours(self) -> np.ndarray:
        wells = self.field.wells
        return linked(self.graph, wells, np.arange(len(wells)), self.known, self.settings.most)

    @cached_property
    def _made(self) -> np.ndarray:
        """[step, well]: the sum of the rates before that step."""
        return np.pad(np.nan_to_num(self.field.channel("gas")).cumsum(axis=0), ((1, 0), (0, 0)))

    @cached_property
    def _spacing(self) -> float:
        places, nearest = places_of(self.field.wells), self._own_neighbours[:, 0]
        distances = np.hypot(*(places - places[self.known[nearest]]).T)[nearest >= 0]
        return max(float(np.median(distances)), 1.0) if len(distances) else 1.0


def _quantiles(errors: np.ndarray | None, chances: np.ndarray) -> np.ndarray:
    """Of errors with a spread of 1: their own where they are many, and Student's where they are few."""
    assert errors is not None
    trust = len(errors) / (len(errors) + 20)
    return trust * np.quantile(errors, chances) + (1 - trust) * stdtrit(max(len(errors) - 1, 5), chances)
