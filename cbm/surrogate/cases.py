"""Simulation runs as one long table, and on the paper's time grid."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.task import Result
from cbm.words import counted

PHASES = ("gas", "water")
PARTS = ("train", "validation", "test")
# The paper's grid over 30 days, as shares of the horizon. With time zero it has the paper's 80 points.
GRID = np.concatenate([[0], 0.01 + 0.05 * np.arange(20), 1 + 0.5 * np.arange(59)]) / 30
NEARLY = 0.999  # of the horizon, for a run whose last time was rounded
MOST_SHOWN = 24  # rows in the terminal


@dataclass(frozen=True, eq=False)
class Curves:
    """Cases on one time grid."""

    names: list[str]
    time: np.ndarray
    """[step], days."""
    bhp: np.ndarray
    """[case, step]: the mean in MPa over the step that ends at each time."""
    volumes: dict[str, np.ndarray]
    """By phase, [case, step]: cumulative m³."""


@dataclass(frozen=True, eq=False)
class Cases:
    name: str
    frame: pd.DataFrame
    """`case, time, bhp`, `cumulative_<phase>` for each phase and perhaps `part`. A case's rows are together, in order
    of time from 0, and its pressure is linear between them."""
    notes: tuple[str, ...] = ()
    simulated: bool = True

    task: ClassVar[str] = "surrogate"

    @property
    def names(self) -> list[str]:
        return list(self.frame["case"].unique())

    @property
    def phases(self) -> list[str]:
        return [phase for phase in PHASES if f"cumulative_{phase}" in self.frame]

    @property
    def ends(self) -> pd.Series:
        return self.frame.groupby("case", sort=False)["time"].last()

    def select(self, names: Sequence[str]) -> "Cases":
        return Cases(self.name, self.frame[self.frame["case"].isin(names)].reset_index(drop=True))

    def until(self, day: float) -> pd.DataFrame:
        """The rows that set the pressure up to this day."""
        return self.frame[(self.frame["time"] == 0) | (self.frame["time"].shift() < day)]

    def on_grid(self, horizon: float, phases: Sequence[str]) -> Curves:
        if lacking := [phase for phase in phases if phase not in self.phases]:
            raise UserError(f"{self.name} has no {lacking[0]}. Add its column, or train with targets={self.phases}.")
        time = GRID * horizon
        row, _, share = _locate(self.frame, time)
        totals = {phase: self.frame[f"cumulative_{phase}"].to_numpy() for phase in phases}
        volumes = {phase: total[row] + share * np.diff(total, append=0)[row] for phase, total in totals.items()}
        return Curves(self.names, time, mean_pressures(self.frame, time, ramp=True), volumes)

    def digest(self) -> str:
        return hashlib.sha256(pd.util.hash_pandas_object(self.frame, index=False).to_numpy().tobytes()).hexdigest()[:16]

    def save(self, folder: Path) -> None:
        self.frame.to_parquet(folder / "cases.parquet", index=False, compression="zstd")
        (folder / "cases.json").write_text(json.dumps({"name": self.name}))

    @classmethod
    def load(cls, folder: Path) -> "Cases":
        name = json.loads((folder / "cases.json").read_text())["name"]
        return cls(str(name), pd.read_parquet(folder / "cases.parquet"))


def integrate(rows: pd.DataFrame, column: str, ramp: bool = True) -> np.ndarray:
    """The running integral over time within each case: by trapezoids, or else with each value held until the next."""
    time, values = rows["time"].to_numpy(), rows[column].to_numpy()
    heights = (values[:-1] + values[1:]) / 2 if ramp else values[:-1]
    areas = np.where(time == 0, 0, np.append(0, heights * np.diff(time)))
    return pd.Series(areas).groupby(np.cumsum(time == 0)).cumsum().to_numpy()


def mean_pressures(rows: pd.DataFrame, time: np.ndarray, ramp: bool) -> np.ndarray:
    """[case, step]: exact means, so that a change between two grid times counts in full. The last pressure holds."""
    bhp = rows["bhp"].to_numpy()
    row, elapsed, share = _locate(rows, time)
    since = bhp[row] + share * np.diff(bhp, append=0)[row] / 2 if ramp else bhp[row]
    integral = integrate(rows, "bhp", ramp)[row] + since * elapsed
    return np.column_stack([bhp[row[:, 0]], np.diff(integral) / np.diff(time)])


def swings(rows: pd.DataFrame) -> np.ndarray:
    """[case]: how far its pressure moves, up and down together."""
    start = rows["time"].to_numpy() == 0
    case = np.cumsum(start) - 1
    moves = np.where(start, 0, np.abs(np.diff(rows["bhp"], prepend=0)))
    return np.bincount(case, moves)


def _locate(rows: pd.DataFrame, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[case, step]: the last row at or before each time, the days since it, and their share of the way to the next."""
    time = rows["time"].to_numpy()
    case = np.cumsum(time == 0) - 1
    cases, width = case[-1] + 1, len(grid) + 1
    reached = np.bincount(case * width + np.searchsorted(grid, time), minlength=cases * width)
    row = np.cumsum(reached).reshape(cases, width)[:, :-1] - 1
    gap = np.diff(time, append=0)
    elapsed = grid - time[row]
    return row, elapsed, elapsed / np.where(gap > 0, gap, np.inf)[row]


def describe(cases: Cases) -> Result:
    """A row for each case, and the clean table."""
    by_case = cases.frame.groupby("case", sort=False)
    totals = {f"{phase}_m3": (f"cumulative_{phase}", "last") for phase in cases.phases}
    part = {"part": ("part", "first")} if "part" in cases.frame else {}
    outline = by_case.agg(
        days=("time", "last"), lowest_bhp=("bhp", "min"), highest_bhp=("bhp", "max"), **totals, **part
    )
    notes = list(cases.notes)
    if len(outline) > MOST_SHOWN:
        notes.append("outline.csv lists all the cases.")
    return Result(
        metrics={"cases": len(outline)},
        tables={"cases.csv": cases.frame, "outline.csv": outline.reset_index()},
        summary=outline.reset_index().head(MOST_SHOWN),
        verdict=(
            f"{counted(len(outline), 'simulated case')} of up to {outline['days'].max():g} days, at "
            f"{outline['lowest_bhp'].min():g} to {outline['highest_bhp'].max():g} MPa."
        ),
        notes=notes,
    )
