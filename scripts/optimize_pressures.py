"""Judges the pressures that `cbm optimize` advises, by running them in the simulator that made the basin.

    python scripts/optimize_pressures.py CACHE_FOLDER [SEED ...]

The optimiser sees only the records and the wells table. It may lift 80% of the water that today's pressures would lift
in two years, and may go down to 0.2 MPa. The defaults were chosen on the seeds 0 to 11, which are not those judged.
The basins, the trained runs and the true simulator's best plans are kept in CACHE_FOLDER, so the script can be resumed.
"""

import argparse
import copy
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from basins import Basin, basin
from scipy import optimize

import cbm

SEEDS = range(100, 108)
LEAST_BHP, WATER_SHARE = 0.2, 0.8
DAYS = np.r_[np.ones(10), np.full(8, 2.5), np.full(70, 10.0)]
COARSE_DAYS = np.r_[1, 2, 4, 8, 15, np.full(4, 25.0), np.full(12, 50.0)]  # enough for the effect of one change
SETTINGS = np.array(
    [LEAST_BHP, 0.26, 0.36, 0.55, 0.9, 1.6, 3, np.nan]
)  # that the search tries for each well; NaN shuts it in
ROUNDS = 3


def true_rates(made: Basin, bhp: np.ndarray, days: np.ndarray = DAYS) -> np.ndarray:
    """Return the mean m³/d, [(gas, water), well], at one pressure for each well. NaN shuts a well in."""
    rates = copy.deepcopy(made.simulator).run(days, np.tile(bhp, (len(days), 1)))
    return np.array([days @ rates.gas, days @ rates.water]) / days.sum()


def best_plan(made: Basin, limit: float) -> np.ndarray:
    """Search the true simulator for the pressures, [well], that make the most gas within a water limit.

    Each round tries every setting on every well, one change at a time, so that it sees what the change does to the
    neighbours too. It then combines the changes, and runs the combination to hold it to the limit.
    """
    wells, plans = len(made.bhp), [made.bhp]
    one_each = optimize.LinearConstraint(np.kron(np.eye(wells), np.ones(len(SETTINGS))), 1, 1)
    allowed = []
    for _ in range(ROUNDS):
        changed = [np.where(np.arange(wells) == well, bhp, plans[-1]) for well in range(wells) for bhp in SETTINGS]
        totals = np.array([true_rates(made, plan, COARSE_DAYS).sum(axis=1) for plan in [plans[-1], *changed]])
        gas, water = (totals[1:] - totals[0]).T
        room = limit - true_rates(made, plans[-1])[1].sum()
        for _ in range(8):
            within = optimize.LinearConstraint(water, ub=room)
            chosen = optimize.milp(-gas, constraints=[one_each, within], integrality=1, bounds=(0, 1)).x
            plan = SETTINGS[chosen.reshape(wells, -1).argmax(axis=1)]
            made_gas, lifted = true_rates(made, plan).sum(axis=1)
            room += 0.9995 * limit - lifted
            if lifted <= limit:
                allowed.append((made_gas, plan))
        plans.append(plan)
    return max(allowed, key=lambda each: each[0])[1]


def one_pressure(made: Basin, limit: float) -> np.ndarray:
    """The lowest pressure for all wells that truly keeps to the limit."""
    ones = np.ones(len(made.bhp))
    return ones * optimize.brentq(lambda bhp: true_rates(made, bhp * ones)[1].sum() - limit, LEAST_BHP, 8, xtol=1e-3)


def wettest_shut_in(made: Basin, limit: float, bhp: np.ndarray, for_their_gas: bool) -> np.ndarray:
    """The pressures `bhp`, with wells shut in by their last month's water until the limit truly holds."""
    gas, water = (pd.DataFrame(made.field.channel(name)[-30:]).mean().to_numpy() for name in ("gas", "water"))
    plan = bhp.copy()
    for well in np.argsort(-water / (gas + 1e-9 if for_their_gas else 1)):
        if true_rates(made, plan)[1].sum() <= limit:
            break
        plan[well] = np.nan
    return plan


def cached(path: Path, make: Callable[[], Any]) -> Any:
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def judge(seed: int, cache: Path) -> dict[tuple[str, str], float]:
    """Return each plan's true gas over the best plan's, and its true water over the limit."""
    made = cached(cache / f"basin-{seed}.pickle", lambda: basin(seed))
    limit, least = WATER_SHARE * true_rates(made, made.bhp)[1].sum(), np.full(len(made.bhp), LEAST_BHP)
    best = true_rates(made, cached(cache / f"best-{seed}.pickle", lambda: best_plan(made, limit)))[0].sum()

    if not (folder := cache / f"run-{seed}").exists():
        cbm.train(made.field, split="all").save(folder)
    advice = cbm.load(folder).optimize(horizon=int(DAYS.sum()), water_limit=limit, least_bhp=LEAST_BHP)
    rows = advice.to_frame().set_index("well")
    advised = pd.Series(made.bhp, made.field.names)
    advised[rows.index] = rows.bhp.where(rows.shut_in != "yes")

    plans = {
        "cbm optimize": advised.to_numpy(),
        "today": made.bhp,
        "one pressure": one_pressure(made, limit),
        "shut wettest": wettest_shut_in(made, limit, made.bhp, for_their_gas=False),
        "lower, then shut": wettest_shut_in(made, limit, least, for_their_gas=True),
    }
    scores = {("promised", "gas"): advice.metrics["gas_volume_m3"] / DAYS.sum() / best}
    for name, plan in plans.items():
        scores[name, "gas"], scores[name, "water"] = true_rates(made, plan).sum(axis=1) / [best, limit]
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cache", type=Path)
    parser.add_argument("seeds", type=int, nargs="*", default=SEEDS)
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    table = pd.DataFrame({seed: judge(seed, args.cache) for seed in args.seeds}).T
    print(pd.concat([table, table.agg(["mean", "min", "max"])]).round(3).to_string())


if __name__ == "__main__":
    main()
