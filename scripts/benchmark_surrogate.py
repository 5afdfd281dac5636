"""Time a coal surrogate beside the simulator on new schedules, one after the other, and compare their answers.

    cbm train task=surrogate dataset=coal_schedules output_dir=RUN
    python scripts/benchmark_surrogate.py RUN

Both start from schedules in memory and end with gas and water curves, on one thread, once loaded and compiled.
Times are CPU seconds.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

import cbm
from cbm.reservoir.coal.radial import produce
from cbm.runs.launch import compose
from cbm.stored.blueprints import build
from cbm.surrogate.cases import mean_pressures
from cbm.surrogate.evaluation import NEGLIGIBLE
from cbm.surrogate.prediction import predict, volumes

REPEATS = 9  # of the surrogate's short times, for their median


def timed(work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        answer = work()
        seconds.append(time.process_time() - start)
    return float(np.median(seconds)), answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, help="a run on dataset=coal_schedules")
    parser.add_argument("--schedules", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1, help="of the schedules; the shipped cases have 0")
    args = parser.parse_args()
    torch.set_num_threads(1)
    threadpool_limits(1)

    fitted = cbm.load(args.run).model.fitted
    overrides = ["scenario=coal_schedules", f"scenario.random={args.schedules}", f"seed={args.seed}"]
    scenario = build(compose("simulate", overrides)["scenario"])
    rows = scenario.drawn()
    rows["bhp"] = rows["bhp"].clip(*fitted.bhp)
    daily = mean_pressures(rows, np.arange(scenario.days + 1.0), ramp=True)[:, 1:]

    produce(scenario.well, daily[0])
    slow, actual = timed(lambda: np.array([produce(scenario.well, bhp)[0].sum() for bhp in daily]), 1)
    fast, (bhp, answer) = timed(partial(volumes, fitted, rows, ramp=True), REPEATS)
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(plan := Path(folder, "plan.csv"), index=False)
        whole, _ = timed(partial(predict, fitted, plan, ramp=True), REPEATS)
    print(f"{args.schedules:,} schedules take the simulator {slow:.1f} s.")
    print(f"The surrogate takes {1000 * fast:.1f} ms: {slow / fast:,.0f} times as fast.")
    print(f"With reading a CSV file and ranking, {1000 * whole:.0f} ms: {slow / whole:,.0f} times as fast.\n")

    counted, some, table = actual > NEGLIGIBLE * actual.max(), actual > 0, {}
    for name, found in ({"model": answer} | {n: proxy.predict(bhp) for n, proxy in fitted.baselines.items()}).items():
        miss = 100 * np.abs(found["gas"][:, -1] - actual)
        table[name] = {
            f"mean of the {counted.sum()} above {NEGLIGIBLE:.0%} of the largest": (
                miss[counted] / actual[counted]
            ).mean(),
            f"mean of the {some.sum()} with any gas": (miss[some] / actual[some]).mean(),
            "95th percentile of those": np.percentile(miss[some] / actual[some], 95),
            "summed errors over summed volumes": miss.sum() / actual.sum(),
        }
    print(f"Error in final gas, %\n{pd.DataFrame(table).round(2).to_string()}")


if __name__ == "__main__":
    main()
