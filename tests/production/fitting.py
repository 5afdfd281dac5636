"""Fitting and predicting without the CLI, and with a life model whose paths are known in closed form."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from cbm import lifecycle
from cbm.learning.splits import TimeSplit
from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.evaluation.origins import Backtesting
from cbm.production.forecasting.forecast import Method
from cbm.production.forecasting.long_term import LongTermMethod
from cbm.production.forecasting.settings import LongTermSettings
from cbm.production.forecasting.timeline import Timeline
from cbm.production.models.persistence import Persistence
from cbm.production.outputs.prediction import answer
from cbm.production.task import Production

DAYS = np.arange(400.0)
DECLINE, SPREAD = 0.6, 0.2


@dataclass(frozen=True)
class Exponential(LongTermMethod):
    """Each path declines from the well's last month by `DECLINE` a year, times a lognormal factor."""

    shared: bool = True
    """Whether all wells have the same factor on a path."""

    name = "life"

    def labels(self, origin):
        return np.full(len(origin.positions), Method.LIFE_MODEL)

    def paths(self, origin, months, count):
        factors = np.exp(SPREAD * ndtri((np.arange(count) + 0.5) / count))
        wells = origin.positions
        by_well = [factors if self.shared else np.random.default_rng(well).permutation(factors) for well in wells]
        last = np.stack([rolling.last_value(getattr(origin.monthly, name)) for name in origin.targets], axis=-1)
        curve = np.nan_to_num(last)[wells, None] * np.exp(-DECLINE * np.arange(1, months + 1) / 12)[:, None]
        return (curve[..., None] * np.array(by_well)[:, None, None]).astype(np.float32)


@dataclass(frozen=True)
class WithoutLifeModel(LongTermSettings):
    """Its one method also stands in for the pre-trained life model."""

    def life_method(self):
        return self.methods[0]


def train(field, horizon=30, model=None, units="metric", split=None, **tail):
    """The scores and the fitted model."""
    tail = LongTermSettings(**{"adapt": False, "paths": 80} | tail)
    task = Production(horizon, units, Backtesting(origins=4), tail=tail)
    fitted, scores = lifecycle.train(task, field, model or Persistence(), split or TimeSplit())
    return scores, fitted


def changed(fitted, life=None, **parts):
    """With other parts, such as a model, a life model, or the changed keys of a group of settings."""
    groups = {name: parts.pop(name) for name in vars(fitted.settings) if isinstance(parts.get(name), dict)}
    groups = {name: replace(getattr(fitted.settings, name), **keys) for name, keys in groups.items()}
    if life is not None:
        groups["tail"] = WithoutLifeModel(**vars(fitted.settings.tail) | {"methods": (life,)})
    if parts.get("model", True) is None:
        parts |= {"near_leads": 0, "ranges": None}
    return replace(fitted, settings=replace(fitted.settings, **groups), **parts)


def forecast_of(field, fitted, horizon, drainage_area=None, scenarios=()):
    """The pipeline's forecast of a small field."""
    pipeline = fitted.narrowed_to(field)[0].pipeline(field, drainage_area)
    (forecast,) = pipeline.forecast(
        pipeline.origin(field, field.names, horizon), Timeline.after(field, horizon), scenarios
    )
    return forecast


def predict(field, fitted, units="metric", **request):
    return Production(units=units).predict(field, fitted, None, **request)


def rates_of(field, fitted, horizon=30):
    """The rows of forecast.csv alone, with no reserves, segments or watch list to pay for."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a prediction's notes
        return answer(field, changed(fitted, horizon=horizon))


def field_of(gas, water=None, wells=None, **options):
    """From each well's rates by name. Water is 2 m³/d wherever gas flows, unless it is given."""
    gas = pd.DataFrame({name: pd.Series(rates, dtype=float) for name, rates in sorted(gas.items())})
    water = (2.0 * np.sign(gas)).assign(**(water or {}))
    times = options.pop("times", pd.date_range("2021-01-01", periods=len(gas)))
    table = pd.DataFrame(wells, index=pd.Index(gas.columns, name="well"))
    return Field(np.stack([gas, water], axis=-1).astype(np.float32), ("gas", "water"), times, table, **options)


def ending(rates, steps, value):
    return np.concatenate([rates[:-steps], np.broadcast_to(value, steps)])


def renamed(field, names):
    return replace(field, wells=field.wells.set_axis(pd.Index(sorted(names), name="well")))


def rows_of(table, well, target="gas"):
    return table[(table.well == well) & (table.target == target)].reset_index(drop=True)
