"""Classes as a user would write them, for the tests to name in YAML files."""

import json
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cbm.gas_content.models.regressor import Regressor
from cbm.learning.trainer import Trainer
from cbm.production import rolling
from cbm.production.forecaster import Forecaster
from cbm.production.graph import Graph
from cbm.production.imputation import Imputer
from cbm.production.models.gcn import Gcn
from cbm.surrogate.models.baselines import MeanCurve


class MyNetwork(Gcn):
    pass


@dataclass
class SlowLearner(Gcn):
    trainer: Trainer = field(default=Trainer(learning_rate=1e-5))


class PassesOn(Gcn):
    def __init__(self, extra=1, **settings):
        super().__init__(**settings)
        self.extra = extra


class Closed(Gcn):
    def __init__(self):
        super().__init__(hidden=4)


@dataclass
class LastRate(Forecaster):
    """Learns nothing, though it keeps a record of its training."""

    seed: int = 0
    ratio = 1.0

    def fit(self, train, validation):
        self.trained_on = train.names

    def forecast(self, history, wells, horizon, plan=None):
        last = np.nan_to_num(rolling.carry(history.channel("gas")))[-1, history.positions(wells)]
        return (last[:, None] * self.ratio ** np.arange(1, horizon + 1))[..., None]


class Noisy(LastRate):
    def forecast(self, history, wells, horizon, plan=None):
        self.rng = getattr(self, "rng", np.random.default_rng(self.seed))
        return super().forecast(history, wells, horizon) * self.rng.uniform(0.9, 1.1)


class NoSave(LastRate):
    def fit(self, train, validation):
        gas = train.channel("gas")
        self.ratio = float(np.nansum(gas[-12:]) / np.nansum(gas[-24:-12])) ** (1 / 12)


class NoLoad(NoSave):
    def save(self, folder):
        (folder / "state.json").write_text(json.dumps(self.ratio))


class Saves(NoLoad):
    def load(self, folder):
        self.ratio = json.loads((folder / "state.json").read_text())


class BrokenSave(NoSave):
    def save(self, folder):
        raise TypeError("cannot be written")


class SavesPlaces(LastRate):
    """Writes data under a name that cbm's own models use too."""

    def fit(self, train, validation):
        self.places = train.wells.x.tolist()

    def save(self, folder):
        (folder / "state.json").write_text(json.dumps(self.places))


@dataclass
class QuotesData(LastRate):
    fails: bool = True

    def fit(self, train, validation):
        if self.fails:
            raise ValueError(f"cannot fit the well at {train.wells.x.iloc[0]}")


@dataclass
class UnsavedGraph(Graph):
    seed: int = 0
    weights = pd.DataFrame()

    def fit(self, train):
        self.weights = pd.DataFrame(1.0, train.names, train.names)

    def adjacency(self, wells):
        return self.weights.reindex(index=wells.index, columns=wells.index, fill_value=0.0).to_numpy(float)


class UnsavedImputer(Imputer):
    means = 0.0

    def fit(self, values):
        self.means = np.nanmean(values, axis=(0, 1))

    def fill(self, values):
        return np.where(np.isnan(values), self.means, values).astype(values.dtype)


class UnsavedRegressor(Regressor):
    slope = 0.0

    def fit(self, train, validation, name):
        self.slope = 0.5

    def predict(self, windows):
        return self.slope * windows[:, 0, 0]

    def save(self, folder):
        pass

    def load(self, folder, attributes, points):
        pass


class UnsavedProxy(MeanCurve):
    factor = 1.0

    def fit(self, train, validation):
        super().fit(train, validation)
        self.factor = 1.1

    def predict(self, bhp):
        return {phase: self.factor * volumes for phase, volumes in super().predict(bhp).items()}
