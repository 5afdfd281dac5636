"""Boosted trees: one model a target for all wells, with the lead as a feature, so every lead is forecast directly."""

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
from cbm.production.inputs.excerpt import relative_windows
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.relative import RelativeWindows
from cbm.production.inputs.samples import Samples
from cbm.production.inputs.series import Series, Statistics
from cbm.settings import Count, NotNegative, Positive, Share

WATER_SHARE = 0.3  # of the rows, since gas matters most
VALIDATION_ROWS = 30_000
PATIENCE = 60
CURVE_EVERY = 20  # trees between the points of the loss curve


@dataclass
class BoostedTrees(Forecaster):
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
        self.statistics, self.horizon = Statistics.of(train, self.channels), validation.horizon
        self.targets = self.statistics.targets
        self.imputer.fit(train.stack(self.statistics.channels))
        samples = Samples.training(train, self.targets, self.horizon)
        training = samples, self._windows(train, np.unique(samples.origins))
        held = Samples.held_out(validation, self.targets), self._windows(validation.field, validation.origins)
        rng, trees = np.random.default_rng(self.trainer.seed), min(self.trees, self.trainer.max_steps or self.trees)
        settings = {"max_depth": self.depth, "eta": self.learning_rate * min(self.trees / trees, 4), "max_bin": 64}
        settings |= {"min_child_weight": self.min_leaf, "colsample_bynode": self.feature_share, "subsample": 0.7}
        settings |= {"base_score": 0, "seed": self.trainer.seed}
        self.boosters = []
        for target, name in enumerate(self.targets):
            rows = round(self.rows * trees / self.trees * (WATER_SHARE if target else 1))
            table, check = _table(*training, target, rows, rng), _table(*held, target, VALIDATION_ROWS, rng)
            curve: dict = {}
            booster = xgboost.train(
                settings | {"objective": "reg:absoluteerror"},
                table,
                trees,
                evals=[(check, "validation")] if check.num_row() else None,
                early_stopping_rounds=PATIENCE if check.num_row() else None,
                evals_result=curve,
                verbose_eval=False,
            )
            self.boosters.append(booster[: booster.best_iteration + 1] if curve else booster)
            for point, loss in enumerate(curve["validation"]["mae"][::CURVE_EVERY] if curve else [], 1):
                announce(Epoch(f"trees_{name}", point, np.nan, loss))

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        assert self.horizon is not None
        history = history.select(wells)
        kept = min(RelativeWindows.lookback(history.step, 1, self.recipe), len(history))
        windows = self._windows(history, np.array([kept - 1]), kept)
        where = np.full(len(wells), kept - 1), history.positions(wells)
        # Trees answer in steps, so a few leads joined by lines are both cheaper and smoother than all of them.
        leads = knots(self.horizon, self.recipe.knots)
        leads = np.unique([*leads, *(leads[1:] + leads[:-1]) // 2])
        features = np.column_stack([windows.context(*where).repeat(len(leads), axis=0), np.tile(leads, len(wells))])
        change = np.stack([b.inplace_predict(features).reshape(len(wells), -1) for b in self.boosters], axis=-1)
        base, scale, _ = windows.anchors(*where)
        return np.maximum(base[:, None] + scale[:, None] * (interpolation(leads, horizon) @ change), 0)

    def save(self, folder: Path) -> None:
        (folder / "state.json").write_text(json.dumps({"statistics": asdict(self.statistics), "horizon": self.horizon}))
        for target, booster in zip(self.targets, self.boosters, strict=True):
            booster.save_model(folder / f"{target}.ubj")
        self.imputer.save(folder)

    def load(self, folder: Path) -> None:
        state = json.loads((folder / "state.json").read_text())
        self.statistics, self.horizon = Statistics(**state["statistics"]), state["horizon"]
        self.targets = self.statistics.targets
        self.boosters = [xgboost.Booster(model_file=folder / f"{target}.ubj") for target in self.targets]
        self.imputer.load(folder)

    def _windows(self, field: Field, origins: np.ndarray, keep: int | None = None) -> RelativeWindows:
        series = Series.of(field, self.statistics.channels, self.imputer, keep)
        return relative_windows(series, self.statistics, 1, self.recipe, origins)


def _table(
    samples: Samples, windows: RelativeWindows, target: int, rows: int, rng: np.random.Generator
) -> xgboost.DMatrix:
    """Rows drawn in proportion to the well's scale, so that their relative errors add up to errors in real units."""
    horizon = samples.future.shape[2]
    base, scale, _ = windows.anchors(samples.origins, samples.wells)
    rows = min(rows, len(samples) * horizon)
    drawn = rng.choice(len(samples), rows, p=scale[:, target] / scale[:, target].sum(dtype=float))
    leads = (horizon * rng.random(rows) ** 1.5).astype(int)  # near leads more often
    origins, wells = samples.origins[drawn], samples.wells[drawn]
    change = (samples.future[origins, wells, leads, target] - base[drawn, target]) / scale[drawn, target]
    kept = ~np.isnan(change)
    features = np.column_stack([windows.context(origins[kept], wells[kept]), (leads[kept] + 1).astype(np.float32)])
    return xgboost.DMatrix(features, change[kept])
