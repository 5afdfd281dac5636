"""The extra gas of two years at 40% less pressure, forecast and true, on simulated basins.

    python scripts/pressure_plans.py

A quarter of a basin's wells are lowered at a time. The defaults were chosen on the seeds 0 to 5, which are not these.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from basins import Basin, basin

import cbm
from cbm.production.fitted import Fitted
from cbm.production.forecaster import Plan
from cbm.production.forecasting.quantiles import quantiles_of
from cbm.production.forecasting.status import SHUT_IN
from cbm.production.scenarios.projection import Projection, origins_of

SEEDS, LOWERED = range(6, 12), 0.6
DAYS = np.r_[np.ones(10), np.full(8, 2.5), np.full(70, 10.0)]


def true_gain(made: Basin) -> np.ndarray:
    """[well], m³."""
    held, quarter = made.future(made.bhp, DAYS), np.random.default_rng(0).permutation(len(made.bhp)) % 4
    gains = [made.future(made.bhp * np.where(quarter == each, LOWERED, 1), DAYS) - held for each in range(4)]
    return np.choose(quarter, [gain.sum(axis=0) for gain in gains])


def forecast_gain(made: Basin, fitted: Fitted) -> np.ndarray:
    """[well, path], m³."""
    field, leads = made.field, int(DAYS.sum())
    base = Projection(
        field, fitted.pipeline(field), origins_of(field), leads, None, fitted.response, fitted.plan_settings
    )

    def volumes(share: float) -> np.ndarray:
        bhp = np.repeat(share * made.bhp[:, None], leads, axis=1)
        planned = replace(base, plan=Plan(bhp, np.zeros(bhp.shape, bool), base.status_names == SHUT_IN))
        return np.vstack([forecast.volumes(np.array([0]))[:, 0, 0] for _, forecast in planned.forecasts()])

    return volumes(LOWERED) - volumes(1)


def main() -> None:
    rows = []
    for seed in SEEDS:
        made = basin(seed)
        true, fitted = true_gain(made), cbm.train(made.field, model="linear", impute="last", split="all").model.fitted
        for long_term in ("simulator", "response"):
            settings = replace(fitted.plan_settings, long_term=long_term)
            paths = forecast_gain(made, replace(fitted, plan_settings=settings))
            mean, (low, _, high) = paths.mean(axis=1), quantiles_of(paths)
            scores = {"well": np.abs(mean - true).sum() / true.sum(), "total": mean.sum() / true.sum()}
            rows.append({"long_term": long_term, **scores, "coverage": ((low <= true) & (true <= high)).mean()})
    print(pd.DataFrame(rows).groupby("long_term").agg(["mean", "min", "max"]).round(2).to_string())


if __name__ == "__main__":
    main()
