"""Gradient-boosted trees: one model for each target, shared by all wells, with the lead as a feature."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import xgboost

from cbm.learning.progress import Epoch, announce
from cbm.learning.trainer import Trainer
from cbm.production.forecaster import Holdout
from cbm.production.imputation import BoostedImputer, Imputer
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.samples import ForecastSamples
from cbm.production.models.tabular import WATER_SHARE, Examples, TabularForecaster
from cbm.settings import Count, NotNegative, Positive, Share

VALIDATION_ROWS = 30_000
PATIENCE = 60
CURVE_EVERY = 20
"""The number of trees between two points of the reported loss curve."""


@dataclass
class BoostedTrees(TabularForecaster):
    """`model=xgboost`. conf/model/xgboost.yaml explains the settings."""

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
    attributes: Sequence[str] = ()

    def fit_regressors(self, training: Examples, validation: Holdout) -> None:
        held_out = self.examples(
            validation.field, ForecastSamples.held_out(validation, self.targets), validation.origins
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
            table = xgboost.DMatrix(*training.draw(target, rows, rng))
            validation_table = xgboost.DMatrix(*held_out.draw(target, VALIDATION_ROWS, rng))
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

    def predict_change(self, target: int, features: np.ndarray) -> np.ndarray:
        return self.boosters[target].inplace_predict(features)

    def save(self, folder: Path) -> None:
        super().save(folder)
        for target, booster in zip(self.targets, self.boosters, strict=True):
            booster.save_model(folder / f"{target}.ubj")

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.boosters = [xgboost.Booster(model_file=folder / f"{target}.ubj") for target in self.targets]
