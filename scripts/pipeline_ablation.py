"""Switch each step of the forecasting pipeline off in turn, and score what is left on a real field.

    python scripts/pipeline_ablation.py production.csv --wells wells.csv --cuts 2014-01-01 2015-01-01

For each cut, the default model is trained on the records up to that date. Two things are then scored on gas:

- the near term: the rate at each lead, from origins in the year after the cut;
- one and three years: each well's volume from the cut. A well whose records end has made nothing since.

`error` is the summed absolute error of P50 over the gas made. `pinball` is the mean pinball loss of P90, P50 and P10,
as the same share. `covered` is the share inside the 80% range, and `total` the summed means over the gas made.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

import cbm
from cbm.production.data.field import Field
from cbm.production.data.step import ByStep
from cbm.production.fitted import Fitted
from cbm.production.forecasting.pipeline import Pipeline
from cbm.production.forecasting.status import last_records
from cbm.production.forecasting.timeline import Timeline
from cbm.production.outputs.volumes import measures_of

Variant = Callable[[Fitted, Field], Pipeline]
NEAR_ORIGINS = 8
AT_ONCE = 1e-3  # months of fading


def with_settings(group: str, **changes: object) -> Variant:
    def pipeline(fitted: Fitted, field: Field) -> Pipeline:
        settings = replace(fitted.settings, **{group: replace(getattr(fitted.settings, group), **changes)})
        return replace(fitted, settings=settings).pipeline(field)

    return pipeline


VARIANTS: dict[str, Variant] = {
    "the whole pipeline": Fitted.pipeline,
    "no near term": lambda fitted, field: fitted.pipeline(field).without_model(),
    "no calibration": lambda fitted, field: replace(fitted, ranges=None).pipeline(field),
    "no recalibration at the origin": with_settings("ranges", recalibrate_from=0),
    "decline curves for the long term": with_settings("tail", follows="decline"),
    "the life model alone for the long term": with_settings("tail", methods=("life",)),
    "no adapting of the life model": with_settings("tail", adapt=False),
    "no join": with_settings("tail", level_fades=ByStep(AT_ONCE, AT_ONCE), width_fades=AT_ONCE),
    "no young wells' neighbours": with_settings("neighbours", lean=False),
}


def forecast_and_actual(pipeline: Pipeline, field: Field, step: int, horizon: int, whole: bool) -> np.ndarray:
    """[mean, P90, P50, P10 and actual; case]: each well's volume if `whole`, or else each measured rate."""
    history, last = field.until(step), last_records(field)
    recent = (last_records(history) >= max(step - 3 * field.step.per_month, 0)) & (history.start <= step)
    wells, timeline = np.flatnonzero(recent), Timeline.after(history, horizon)
    actual = field.channel("gas")[step + 1 : step + 1 + horizon, wells].T
    if whole:
        actual = np.where(step + 1 + np.arange(horizon) > last[wells, None], 0, actual)
    measured = ~np.isnan(actual)
    found = []
    for forecast in pipeline.forecast(pipeline.origin(history, list(field.wells.index[wells]), horizon), timeline):
        counted = measured[wells.searchsorted(field.positions(list(forecast.wells)))]
        paths = (
            forecast.volumes(np.array([0]), counted[..., None])[:, 0, 0] if whole else forecast.paths[:, :, 0][counted]
        )
        found.append(measures_of(paths))
    return np.vstack([np.hstack(found), np.nan_to_num(actual) @ timeline.days if whole else actual[measured]])


def scores(cases: np.ndarray) -> dict[str, float]:
    mean, p90, p50, p10, actual = cases
    losses = [
        np.maximum(q * (actual - f), (q - 1) * (actual - f)).sum() for q, f in ((0.1, p90), (0.5, p50), (0.9, p10))
    ]
    covered = ((p90 <= actual) & (actual <= p10))[actual > 0].mean()
    made = actual.sum()
    return {
        "error": 2 * losses[1] / made,
        "pinball": np.mean(losses) / made,
        "covered": covered,
        "total": mean.sum() / made,
    }


def ablate(field: Field, fits: dict[int, Fitted], variants: dict[str, Variant]) -> pd.DataFrame:
    """`fits` are by the step at which their records were cut."""
    year, rows = round(field.step.per_year), {}
    for name, variant in variants.items():
        cases: dict[str, list[np.ndarray]] = {"near term": [], "1 year": [], "3 years": []}
        for cut, fitted in fits.items():
            pipeline = variant(fitted, field)
            for step in np.linspace(cut, cut + year, NEAR_ORIGINS, endpoint=False).astype(int):
                cases["near term"].append(forecast_and_actual(pipeline, field, step, fitted.near_leads, whole=False))
            for label, years in (("1 year", 1), ("3 years", 3)):
                cases[label].append(forecast_and_actual(pipeline, field, cut, years * year, whole=True))
        rows[name] = pd.DataFrame({label: scores(np.hstack(each)) for label, each in cases.items()}).T.stack()
    return pd.DataFrame(rows).T


def fit_at(field: Field, cut: int) -> Fitted:
    history = field.until(cut)
    history = history.select(list(history.wells.index[history.start <= cut]))
    return cbm.train(history, backtest={"origins": 12}, plans={"adapt": False}).model.fitted


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("production")
    parser.add_argument("--wells")
    parser.add_argument("--cuts", nargs="+", required=True, help="dates with three years of records after them")
    args = parser.parse_args()
    data = cbm.read_field(args.production, args.wells)
    steps = [int(data.times.searchsorted(pd.Timestamp(cut), side="right")) - 1 for cut in args.cuts]
    print(ablate(data, {step: fit_at(data, step) for step in steps}, VARIANTS).round(3).to_string())
