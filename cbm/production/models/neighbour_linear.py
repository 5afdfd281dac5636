"""A ridge regression on a well's own last changes and its neighbours', fitted at each origin to that well's past."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import linalg

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.data.step import ByStep
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.production.graph import Graph, WellGraph
from cbm.production.inputs.neighbourhoods import adjacency_among, edge_table, remarks_on
from cbm.production.inputs.swings import Swings
from cbm.settings import Count

PENALTIES = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)  # of an input's mean sum of squares
JUDGED_ORIGINS, JUDGED_WELLS = 8, 40  # of the validation data, on which the penalty is chosen


@dataclass
class NeighbourLinear(Forecaster):
    """conf/model/neighbour_linear.yaml explains each setting."""

    graph: Graph = field(default_factory=WellGraph)
    lags: ByStep[Count] = ByStep(day=30, month=6)
    span: ByStep[Count] = ByStep(day=1096, month=120)
    neighbours: Count = 10

    def fit(self, train: Field, validation: Holdout) -> None:
        self.graph.fit(train)
        actual, errors = validation.actual(self.targets)[..., 0], np.zeros(len(PENALTIES))
        for number in _evenly(np.arange(len(validation.origins)), JUDGED_ORIGINS):
            wells = _evenly(np.flatnonzero(validation.active[number]), JUDGED_WELLS)
            history = validation.field.until(validation.origins[number])
            for well, rates in zip(wells, self._rates(history, wells, validation.horizon, PENALTIES), strict=True):
                errors += np.nansum(np.abs(rates - actual[number, well]), axis=1)
        self.penalty = PENALTIES[errors.argmin()]

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        return np.concatenate([*self._rates(history, history.positions(wells), horizon, [self.penalty])])[..., None]

    def _rates(
        self, history: Field, wells: np.ndarray, horizon: int, penalties: Sequence[float]
    ) -> Iterator[np.ndarray]:
        """[penalty, lead] for each well."""
        step = history.step
        swings = Swings.of(rolling.tail(history.channel("gas"), self.span[step]), step.pick(day=30, month=6))
        changes = np.diff(swings.rate, axis=0, prepend=swings.rate[:1]) / swings.level
        padded = np.pad(changes.clip(-1, 1).T, ((0, 0), (self.lags[step] - 1, 0)))
        lagged = np.lib.stride_tricks.sliding_window_view(padded, self.lags[step], axis=1)  # [well, time, lag]
        adjacency = adjacency_among(self.graph, history, np.flatnonzero(history.start < len(history))).tocsr()
        for well in wells:
            edges = slice(*adjacency.indptr[well : well + 2])
            heaviest = np.argsort(-adjacency.data[edges], kind="stable")[: self.neighbours]
            inputs = np.hstack([lagged[read] for read in (well, *adjacency.indices[edges][heaviest])])
            rate, level = swings.rate[:, well], swings.level[:, well]
            measured = np.pad(
                np.where(swings.measured[:, well], rate, np.nan)[1:], (0, horizon), constant_values=np.nan
            )
            later = np.lib.stride_tricks.sliding_window_view(measured, horizon)  # [time, lead]
            # A lead that was not measured counts as no change, so that all leads share one solution.
            change = np.nan_to_num((later - rate[:, None]) / level[:, None]).clip(-1, 1)
            rows = np.flatnonzero(swings.measured[:-1, well] & (swings.flowing[:-1, well] > 0))
            yield np.maximum(rate[-1] + level[-1] * _ridge(inputs[rows], change[rows], inputs[-1], penalties), 0)

    def describe(self, history: Field, wells: Sequence[str]) -> dict[str, pd.DataFrame]:
        return {"edges.csv": edge_table(self.graph, history)}

    def remarks(self, field: Field) -> list[str]:
        return remarks_on(self.graph, field)

    def save(self, folder: Path) -> None:
        (folder / "state.json").write_text(json.dumps({"penalty": self.penalty}))
        (folder / "graph").mkdir()
        self.graph.save(folder / "graph")

    def load(self, folder: Path) -> None:
        self.penalty = json.loads((folder / "state.json").read_text())["penalty"]
        self.graph.load(folder / "graph")


def _ridge(inputs: np.ndarray, outputs: np.ndarray, last: np.ndarray, penalties: Sequence[float]) -> np.ndarray:
    """[penalty, output] at the inputs `last`. A well with fewer rows than inputs is held more firmly."""
    gram = (inputs.T @ inputs).astype(float)
    usual = gram.trace() / len(gram) + 1e-9
    thin = (len(gram) / max(len(inputs), 1)) ** 2
    ridges = [usual * (penalty + thin) * np.eye(len(gram)) for penalty in penalties]
    solved = np.stack([linalg.cho_solve(linalg.cho_factor(gram + ridge), last) for ridge in ridges])
    return solved @ (inputs.T @ outputs)


def _evenly(values: np.ndarray, most: int) -> np.ndarray:
    return values[np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)]
