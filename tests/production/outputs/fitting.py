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
from cbm.production.forecasting.tail import Tail
from cbm.production.models.persistence import Persistence
from cbm.production.outputs.prediction import answer
from cbm.production.task import Production

DAYS = np.arange(400.0)
DECLINE, SPREAD = 0.6, 0.2


@dataclass(frozen=True)
class Exponential:
    """Each path declines from the well's last month by `DECLINE` a year, times a lognormal factor."""

    shared: bool = True
    """Whether all wells have the same factor on a path."""

    fingerprint = property(repr)

    def paths(self, lives, wells, months, count, seed):
        factors = np.exp(SPREAD * ndtri((np.arange(count) + 0.5) / count))
        by_well = [factors if self.shared else np.random.default_rng(well).permutation(factors) for well in wells]
        last = np.nan_to_num(np.stack([rolling.last_value(lives.gas), rolling.last_value(lives.water)], axis=-1))
        curve = last[wells, None] * np.exp(-DECLINE * np.arange(1, months + 1) / 12)[:, None]
        return (np.transpose(by_well)[..., None, None] * curve).astype(np.float32)


def train(field, horizon=30, model=None, units="metric", split=None, **tail):
    """The scores and the fitted model."""
    task = Production(horizon, units, Backtesting(origins=4), tail=Tail(**{"adapt": False, "paths": 80} | tail))
    fitted, scores = lifecycle.train(task, field, model or Persistence(), split or TimeSplit())
    return scores, fitted


def changed(fitted, **parts):
    """With other parts in its stack, such as a model or a life model."""
    return replace(fitted, stack=replace(fitted.stack, **parts))


def predict(field, fitted, units="metric", **request):
    return Production(units=units).predict(field, fitted, None, **request)


def rates_of(field, fitted, horizon=30):
    """The rows of forecast.csv alone, with no reserves, segments or watch list to pay for."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a prediction's notes
        return answer(field, changed(fitted, trained_horizon=horizon))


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
