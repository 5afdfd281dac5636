"""Where the graph earns its place: wells drilled after a cut, forecast with it, with two controls and with a rival.

    python scripts/new_wells.py                                  simulated basins
    python scripts/new_wells.py FOLDER 2014-07-01 2015-07-01     a folder with production.csv and wells.csv, and cuts

Each well that starts in the year after a cut is scored on its gas up to three years after the cut. The wells that
were under a year old at the cut are scored too, with and without leaning on their neighbours.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from basins import basin
from scipy import spatial

import cbm
from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.calibration import Calibration
from cbm.production.forecasting.forecast import Forecast
from cbm.production.forecasting.long_term import LongTerm
from cbm.production.forecasting.near_term import NearTerm
from cbm.production.forecasting.neighbours.kriging import NeighbourSettings, well_coordinates
from cbm.production.forecasting.neighbours.sizes import WellSizes
from cbm.production.forecasting.pipeline import Pipeline
from cbm.production.forecasting.settings import LongTermSettings, PipelineSettings
from cbm.production.forecasting.timeline import Timeline
from cbm.production.forecasting.young_wells import is_young
from cbm.production.graph import WellGraph
from cbm.production.models.gcn_bigru import GcnBiGru
from cbm.production.outputs.volumes import MEASURES, measures_of
from cbm.production.scenarios.new_wells import NewWells

GRAPHS = {"graph": {}, "no edges": {"k": 0}, "shuffled edges": {"shuffle_seed": 0}}
BASINS, BASIN_CUTS = range(12, 18), (600, 1090)  # the defaults were chosen on the seeds 0 to 11 and 20 to 29


def at_cut(field: Field, cut: int) -> pd.DataFrame:
    """A row for each arm and well."""
    year = round(field.step.per_year)
    horizon, names = min(3 * year, len(field) - cut - 1), field.wells.index
    new = (field.start > cut) & (field.start <= cut + year)
    known = field.until(cut).select(names[field.start <= cut])
    both, starts = field.until(cut).select(names[(field.start <= cut) | new]), pd.Series(field.start - cut - 1, names)
    timeline = Timeline.after(known, horizon)
    gas = pd.DataFrame(field.channel("gas"), columns=names).interpolate(limit_area="inside").fillna(0)
    actual = timeline.days @ gas[cut + 1 :][:horizon]
    long_term = LongTerm(LongTermSettings().life_method(), {0: lambda: known})

    def pipeline_with(model: GcnBiGru | None = None, lean: bool = True) -> Pipeline:
        settings = PipelineSettings(neighbours=NeighbourSettings(lean=lean))
        return Pipeline(NearTerm(model, 0, ("gas",), 1, settings), Calibration(), long_term)

    def volumes(forecasts: Iterator[Forecast], wells: pd.Index, arm: str) -> pd.DataFrame:
        paths = np.vstack([forecast.volumes(np.array([0]))[:, 0, 0] for forecast in forecasts])
        return pd.DataFrame(measures_of(paths).T, wells, MEASURES).assign(arm=arm, actual=actual)

    found = []
    for arm, settings in GRAPHS.items() if new.any() else ():
        model = GcnBiGru(graph=WellGraph(**settings))  # never trained: a new well reads only its graph
        model.graph.fit(known)
        wells = NewWells.of(both, starts[new], pipeline_with(model))
        found.append(volumes((each for _, each in wells.forecast(pipeline_with(), timeline)), names[new], arm))
        if arm == "graph":
            found.append(_five_nearest(wells, horizon).assign(arm="five nearest wells", actual=actual))
    young = known.wells.index[is_young(known)]
    for arm, lean in {"young, leaning": True, "young, alone": False}.items() if len(young) else ():
        pipeline = pipeline_with(lean=lean)
        found.append(volumes(pipeline.forecast(pipeline.origin(known, list(young), horizon), timeline), young, arm))
    return pd.concat(found)


def _five_nearest(undrilled: NewWells, horizon: int) -> pd.DataFrame:
    """The type well, times the sizes of the five nearest wells: their mean, and their own percentiles."""
    past, step = WellSizes.of(undrilled.drilled, WellGraph(attributes=()), NeighbourSettings()), undrilled.field.step
    assert past is not None
    sizes = np.exp(past.log_sizes(0, past.months)[0][past.known]) - past.settings.floor
    tree = spatial.KDTree(well_coordinates(past.field.wells)[past.known])
    nearest = tree.query(well_coordinates(undrilled.wells), min(5, len(sizes)))[1]
    months = ((horizon - undrilled.starts.to_numpy()) * 12 / step.per_year).round().astype(int)
    curve = np.pad(past.curve, (0, 36), "edge").cumsum() * DAYS_A_MONTH
    return pd.DataFrame(measures_of(sizes[nearest] * curve[months - 1, None]).T, undrilled.wells.index, MEASURES)


def scores(rows: pd.DataFrame) -> pd.DataFrame:
    """The interval is of the difference in `well` from the first arm of the same wells, by a bootstrap over wells."""
    found = {}
    for arm, own in rows.groupby("arm", sort=False):
        first = rows[rows.arm == ("young, leaning" if arm.startswith("young") else "graph")]
        errors = [(each.p50 - each.actual).abs().to_numpy() for each in (own, first)]
        draws = np.random.default_rng(0).integers(len(own), size=(2000, len(own)))
        gaps = (errors[0] - errors[1])[draws].sum(axis=1) / own.actual.to_numpy()[draws].sum(axis=1)
        found[arm] = {
            "wells": len(own),
            "well": errors[0].sum() / own.actual.sum(),
            "worse by, from": np.quantile(gaps, 0.025),
            "to": np.quantile(gaps, 0.975),
            "total": own.forecast.sum() / own.actual.sum(),
            "coverage": own.actual.between(own.p90, own.p10).mean(),
        }
    return pd.DataFrame(found).T


def main(folder: str | None = None, *dates: str) -> None:
    if folder is None:
        cuts = [(field, cut) for field in (basin(seed).field for seed in BASINS) for cut in BASIN_CUTS]
    else:
        field = cbm.read_field(folder)
        cuts = [(field, field.times.get_loc(pd.Timestamp(date))) for date in dates]
    print(scores(pd.concat([at_cut(field, cut) for field, cut in cuts])).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
