"""Gradient-boosted trees: one model for each target, shared by all wells, with the lead as a feature."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import xgboost

from cbm.learning.progress import Epoch, announce
from cbm.learning.trainer import Trainer
from cbm.production.data.field import Field
from cbm.production.data.leads import interpolation, knots
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.production.imputation import BoostedImputer, Imputer
from cbm.production.inputs.cached_windows import relative_windows
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.relative import RelativeWindows
from cbm.production.inputs.samples import ForecastSamples
from cbm.production.inputs.series import ChannelStatistics, ImputedSeries
from cbm.settings import Count, NotNegative, Positive, Share

WATER_SHARE = 0.3
"""Water is trained on this fraction of the rows used for gas, which matters more."""
VALIDATION_ROWS = 30_000
PATIENCE = 60
CURVE_EVERY = 20
"""The number of trees between two points of the reported loss curve."""


@dataclass
class BoostedTrees(Forecaster):
    """`model=xgboost`: predicts the relative change at each lead directly, from the networks' context features.

    conf/model/xgboost.yaml explains the settings.
    """

    trainer: Trainer = Trainer()
    imputer: Imputer = field(default_factory=BoostedImputer)
    rows: Count = 200_000
    trees: Count = 300
    depth: Count = 6
    learning_rate: Positive = 0.05
    min_leaf: NotNegative = 100
    feature_share: Share = 0.5
    channels: Sequence[str] | None = None
    recipe: Recipe = Recipe()

    near_term = True

    def fit(self, train: Field, validation: Holdout) -> None:
        self.statistics = ChannelStatistics.from_field(train, self.channels)
        self.horizon = validation.horizon
        self.targets = self.statistics.targets
        self.imputer.fit(train.stack(self.statistics.channels))
        samples = ForecastSamples.training(train, self.targets, self.horizon)
        training = samples, self._windows(train, np.unique(samples.origins))
        held_out = (
            ForecastSamples.held_out(validation, self.targets),
            self._windows(validation.field, validation.origins),
        )
        rng = np.random.default_rng(self.trainer.seed)
        trees = min(self.trees, self.trainer.max_steps or self.trees)
        # When `max_steps` allows fewer trees, a higher learning rate makes up for it.
        rate = self.learning_rate * min(self.trees / trees, 4)
        settings = {
            "objective": "reg:absoluteerror",
            "max_depth": self.depth,
            "eta": rate,
            "max_bin": 64,
            "min_child_weight": self.min_leaf,
            "colsample_bynode": self.feature_share,
            "subsample": 0.7,
            "base_score": 0,
            "seed": self.trainer.seed,
        }
        self.boosters = []
        for target, name in enumerate(self.targets):
            rows = round(self.rows * trees / self.trees * (WATER_SHARE if target else 1))
            table = _draw_rows(*training, target, rows, rng)
            validation_table = _draw_rows(*held_out, target, VALIDATION_ROWS, rng)
            curve: dict = {}
            booster = xgboost.train(
                settings,
                table,
                trees,
                evals=[(table, "train"), (validation_table, "validation")] if validation_table.num_row() else None,
                early_stopping_rounds=PATIENCE if validation_table.num_row() else None,
                evals_result=curve,
                verbose_eval=False,
            )
            self.boosters.append(booster[: booster.best_iteration + 1] if curve else booster)
            losses = zip(*(part["mae"][::CURVE_EVERY] for part in curve.values()), strict=True)
            for point, (train_loss, val_loss) in enumerate(losses, 1):
                announce(Epoch(f"trees_{name}", point, train_loss, val_loss, learning_rate=rate))

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        assert self.horizon is not None
        history = history.select(wells)
        kept = min(RelativeWindows.lookback(history.step, 1, self.recipe), len(history))
        windows = self._windows(history, np.array([kept - 1]), kept)
        where = np.full(len(wells), kept - 1), history.positions(wells)
        # Trees are piecewise constant, so interpolating between a few leads is both cheaper and smoother.
        leads = knots(self.horizon, self.recipe.knots)
        midpoints = (leads[1:] + leads[:-1]) // 2
        leads = np.unique([*leads, *midpoints])
        context = windows.context(*where).repeat(len(leads), axis=0)
        features = np.column_stack([context, np.tile(leads, len(wells))])
        by_target = [booster.inplace_predict(features).reshape(len(wells), -1) for booster in self.boosters]
        change = interpolation(leads, horizon) @ np.stack(by_target, axis=-1)
        base, scale, _ = windows.output_scaling(*where)
        return np.maximum(base[:, None] + scale[:, None] * change, 0)

    def save(self, folder: Path) -> None:
        state = {"statistics": asdict(self.statistics), "horizon": self.horizon}
        (folder / "state.json").write_text(json.dumps(state))
        for target, booster in zip(self.targets, self.boosters, strict=True):
            booster.save_model(folder / f"{target}.ubj")
        self.imputer.save(folder)

    def load(self, folder: Path) -> None:
        state = json.loads((folder / "state.json").read_text())
        self.statistics = ChannelStatistics(**state["statistics"])
        self.horizon = state["horizon"]
        self.targets = self.statistics.targets
        self.boosters = [xgboost.Booster(model_file=folder / f"{target}.ubj") for target in self.targets]
        self.imputer.load(folder)

    def _windows(self, field: Field, origins: np.ndarray, keep: int | None = None) -> RelativeWindows:
        series = ImputedSeries.from_field(field, self.statistics.channels, self.imputer, keep)
        return relative_windows(series, self.statistics, 1, self.recipe, origins)


def _draw_rows(
    samples: ForecastSamples, windows: RelativeWindows, target: int, rows: int, rng: np.random.Generator
) -> xgboost.DMatrix:
    """Draw up to `rows` rows of features and relative changes for one target.

    Samples are drawn in proportion to the well's scale, so that minimising relative error minimises error in m³/d.
    """
    horizon = samples.future.shape[2]
    base, scale, _ = windows.output_scaling(samples.origins, samples.wells)
    rows = min(rows, len(samples) * horizon)
    probabilities = scale[:, target] / scale[:, target].sum(dtype=float)
    drawn = rng.choice(len(samples), rows, p=probabilities)
    leads = (horizon * rng.random(rows) ** 1.5).astype(int)  # short leads are drawn more often
    origins = samples.origins[drawn]
    wells = samples.wells[drawn]
    actual = samples.future[origins, wells, leads, target]
    change = (actual - base[drawn, target]) / scale[drawn, target]
    kept = ~np.isnan(change)
    context = windows.context(origins[kept], wells[kept])
    features = np.column_stack([context, (leads[kept] + 1).astype(np.float32)])
    return xgboost.DMatrix(features, change[kept])
