"""Five places from `cbm optimize`, judged in the true simulator beside the widest gaps and the best five it finds.

    python scripts/places.py [SEED ...]

The optimiser sees a basin's records and its wells table. Each basin is asked twice: for places anywhere among the
wells, and for five of the places of its pattern that were left undrilled. A choice is scored on the gas that the whole
field gains in ten years. The method was developed on the seeds 0 to 9 and 20 to 29, which are not those below.

The best five of a list are found by trying every set of five. The best five anywhere are searched for among all the
simulator's cells that lie among the wells and keep the least spacing. Each cell is first run alone. The search then
starts from a choice made one place at a time, from the optimiser's choice and from the widest gaps. It moves one place
at a time, to the next cells or to the most promising others, until no move gains.

Simulations are kept in outputs/places/, so the script can be stopped and started again.
"""

import json
import sys
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from basins import Basin, basin
from scipy import spatial

import cbm
from cbm.production.lives import spacing_area

SEEDS, UNDRILLED, PLACES, DAYS = range(100, 108), 10, 5, 3652
SEARCH_STEPS, SCORE_STEPS = 20, 120  # of the simulator
PROMISING = 15  # cells that are tried for each move, beside those next to the place that moves
CACHE = Path("outputs/places")

Place = tuple[float, float]


class Truth:
    """The m³ that new wells add to a basin in ten years. They are drawn down to the field's median pressure.

    With `listed`, they are places of the pattern, each with its own skin and pump, which the optimiser cannot know.
    """

    def __init__(self, made: Basin, listed: bool, path: Path) -> None:
        self.made, self.listed, self.path = made, listed, path
        self.known: dict[str, float] = json.loads(path.read_text()) if path.exists() else {}

    def gain(self, places: Sequence[Place], steps: int = SEARCH_STEPS) -> float:
        return self._gas(sorted(places), steps) - self._gas([], steps)

    def save(self) -> None:
        self.path.write_text(json.dumps(self.known))

    def _gas(self, places: list[Place], steps: int) -> float:
        if (key := f"{steps} {np.round(places).tolist()}") not in self.known:
            days = np.diff(DAYS * np.linspace(0, 1, steps + 1) ** 2)
            drawn_down = np.nanmedian(self.made.bhp) + 5 * np.exp(-(days.cumsum() - days / 2) / 100)[:, None]
            if self.listed:
                made, new = self.made, [place in places for place in as_places(self.made.wells[["x", "y"]])]
            else:
                made = self.made.with_places(np.reshape(places, (-1, 2)))
                new = list(np.arange(len(made.bhp)) >= len(self.made.bhp))
            self.known[key] = float(made.future(np.where(new, drawn_down, made.bhp), days).sum())
        return self.known[key]


def as_places(xy: np.ndarray | pd.DataFrame) -> list[Place]:
    return [(x, y) for x, y in np.asarray(xy).tolist()]


def widest_gaps(drilled: np.ndarray, allowed: np.ndarray) -> list[Place]:
    """Each place in turn is the one furthest from any well."""
    wells = drilled
    for _ in range(PLACES):
        wells = np.vstack([wells, allowed[spatial.KDTree(wells).query(allowed)[0].argmax()]])
    return as_places(wells[-PLACES:])


def best_anywhere(truth: Truth, cells: np.ndarray, least: float, starts: list[list[Place]]) -> list[Place]:
    alone = np.array([truth.gain([place]) for place in as_places(cells)])

    def completed(others: list[Place], moved: list[Place]) -> list[Place]:
        """`others` and the best of: the place that is `moved`, the cells next to it, and the most promising cells."""
        distances = spatial.distance.cdist(cells, np.reshape(others, (-1, 2)))
        free = (distances >= least).all(axis=1)
        promise = alone * (1 - 0.6 * np.exp(-((distances / 300) ** 2))).prod(axis=1)
        tried = (spatial.distance.cdist(cells, np.reshape(moved, (-1, 2))) < 75).any(axis=1)
        tried[np.argsort(-promise * free)[:PROMISING]] = True
        return max(([*others, place] for place in moved + as_places(cells[tried & free])), key=truth.gain)

    def improved(places: list[Place]) -> list[Place]:
        before = -np.inf
        while truth.gain(places) > before:
            before = truth.gain(places)
            for _ in range(PLACES):
                places = completed(places[1:], places[:1])
        return places

    one_by_one: list[Place] = []
    for _ in range(PLACES):
        one_by_one = completed(one_by_one, [])
    return max(map(improved, [one_by_one, *starts]), key=truth.gain)


def judge(seed: int) -> list[dict[str, float | str]]:
    made = basin(seed, undrilled=UNDRILLED)
    drilled = made.field.wells[["x", "y"]].to_numpy()
    least, cells = np.sqrt(spacing_area(made.field.wells[["x", "y"]])) / 2, made.cells[["x", "y"]].to_numpy()
    cells = cells[
        (spatial.Delaunay(drilled).find_simplex(cells) >= 0) & (spatial.KDTree(drilled).query(cells)[0] >= least)
    ]
    listed = made.wells[["x", "y"]][np.isnan(made.bhp)]
    run, rows = cbm.train(made.field, model="persistence", split="all"), []
    for question, candidates, allowed in (("anywhere", None, cells), ("from a list", listed, listed.to_numpy())):
        truth = Truth(made, candidates is not None, CACHE / f"{seed} {question}.json")
        advice = run.optimize(horizon=DAYS, drill=PLACES, candidates=candidates).tables["places.csv"]
        ours, gaps = as_places(advice[["x", "y"]]), widest_gaps(drilled, allowed)
        if candidates is None:
            best = best_anywhere(truth, cells, least, [ours, gaps])
        else:
            best = list(max(combinations(as_places(allowed), PLACES), key=truth.gain))
        gains = [truth.gain(places, SCORE_STEPS) for places in (ours, gaps, best)]
        truth.save()
        shares = {"cbm optimize": gains[0] / max(gains), "widest gaps": gains[1] / max(gains)}
        promised = {"promised over true": advice.gas_gain.sum() / gains[0], "best, million m³": max(gains) / 1e6}
        rows.append({"question": question, "seed": seed, **shares, **promised})
        print(rows[-1], file=sys.stderr)
    return rows


if __name__ == "__main__":
    CACHE.mkdir(parents=True, exist_ok=True)
    scores = pd.DataFrame([row for seed in map(int, sys.argv[1:] or SEEDS) for row in judge(seed)])
    print(scores.set_index(["question", "seed"]).sort_index().round(3).to_string())
    print(scores.drop(columns="seed").groupby("question").agg(["mean", "min", "max"]).round(3).T.to_string())
