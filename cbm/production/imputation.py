"""Filling gaps in a model's inputs. A fill reads its own well's same and earlier steps only, and is never scored."""

import copy
import math
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import numpy as np

from cbm.errors import Unsuitable
from cbm.learning.memo import MEMO, Arrays, digest
from cbm.production import rolling
from cbm.production.data.chunks import portions
from cbm.production.data.field import Field
from cbm.settings import Count, Positive, Settings, Share, Whole

TRAINING_ROWS = 20_000
MOST_WELL_STEPS = 2_000_000  # from which those rows are drawn
OBJECTIVES = {"absolute": "reg:absoluteerror", "squared": "reg:squarederror"}


class Imputer(Settings):
    """Leaves gaps as they are. All arrays are [time, well, channel]."""

    config_group = "impute"

    def fit(self, values: np.ndarray) -> None:
        pass

    def fill(self, values: np.ndarray) -> np.ndarray:
        return values

    def save(self, folder: Path) -> None:
        pass

    def load(self, folder: Path) -> None:
        pass


class LastValue(Imputer):
    def fill(self, values: np.ndarray) -> np.ndarray:
        return rolling.carry(values)


@dataclass
class BoostedImputer(Imputer):
    """One XGBoost model a channel, for its change since it was last measured, relative to its recent mean."""

    trees: Count = 60
    depth: Count = 5
    learning_rate: Positive = 0.15
    subsample: Share = 0.8
    loss: Literal["absolute", "squared"] = "absolute"
    seed: Whole = 0
    longest_gap: Count = 60
    spans: tuple[Count, ...] = (3, 7, 30)
    boosters: dict[int, Any] = field(default_factory=dict, init=False, repr=False)
    trees_digest: str = field(default="", init=False, repr=False)

    def fit(self, values: np.ndarray) -> None:
        values = values[:, :: math.ceil(values[..., 0].size / MOST_WELL_STEPS)]
        self._take_up(MEMO.get(digest("imputer", self._settings, values), lambda: self._trained(values)))

    def fill(self, values: np.ndarray) -> np.ndarray:
        gaps = np.isnan(values)
        if not gaps.any():
            return values
        key = digest("fills", self._settings, self.trees_digest, values)
        filled = values.copy()
        filled[gaps] = MEMO.get(key, lambda: {"fills": self._filled(values)[gaps]})["fills"]
        return filled

    @property
    def _settings(self) -> tuple:
        return type(self), [getattr(self, setting.name) for setting in fields(self) if setting.init]

    def _take_up(self, files: Arrays) -> None:
        """From the bytes of each channel's trees."""
        import xgboost

        self.boosters = {int(channel): xgboost.Booster(model_file=bytearray(raw)) for channel, raw in files.items()}
        self.trees_digest = digest(*files, *files.values())

    def _trained(self, values: np.ndarray) -> Arrays:
        import xgboost

        rng, past = np.random.default_rng(self.seed), _Past(values, self.spans)
        files = {}
        for channel in range(values.shape[2]):
            steps, wells = np.nonzero(~np.isnan(values[:, :, channel]))
            rows = rng.permutation(len(steps))[:TRAINING_ROWS]
            steps, wells = steps[rows], wells[rows]
            # Pretend that a gap began some steps ago; short gaps are the commonest.
            before = steps - np.exp(rng.uniform(0, np.log(self.longest_gap), len(steps))).astype(int)
            usable = (before >= 0) & ~np.isnan(past.carried[np.maximum(before, 0), wells, channel])
            steps, wells, before = steps[usable], wells[usable], before[usable]
            if len(steps) < 50:
                continue
            hidden = rng.random((len(steps), values.shape[2])) < 0.2  # meters often fail together
            features, last, scale = past.features(steps, wells, before, channel, hidden)
            change = np.clip((values[steps, wells, channel] - last) / scale, -5, 5)
            settings = {"max_depth": self.depth, "eta": self.learning_rate, "subsample": self.subsample}
            settings |= {"seed": self.seed, "base_score": 0, "max_bin": 64, "min_child_weight": 20}
            table = xgboost.DMatrix(features, change)
            booster = xgboost.train(settings | {"objective": OBJECTIVES[self.loss]}, table, self.trees)
            files[str(channel)] = np.frombuffer(booster.save_raw(), np.uint8)
        return files

    def _filled(self, values: np.ndarray) -> np.ndarray:
        return np.concatenate([self._filled_few(values[:, wells]) for wells in portions(values, "gaps")], axis=1)

    def _filled_few(self, values: np.ndarray) -> np.ndarray:
        past = _Past(values, self.spans)
        filled = past.carried.copy()
        for channel, booster in self.boosters.items():
            measured = rolling.last_index(~np.isnan(values[:, :, channel]))
            gap = np.arange(len(values))[:, None] - measured
            steps, wells = np.nonzero((measured >= 0) & (gap > 0) & (gap <= self.longest_gap))
            if len(steps):
                features, last, scale = past.features(steps, wells, measured[steps, wells], channel, False)
                guess = last + scale * booster.inplace_predict(features)
                filled[steps, wells, channel] = np.maximum(guess, np.minimum(last, 0))
        return filled

    def save(self, folder: Path) -> None:
        for channel, booster in self.boosters.items():
            booster.save_model(folder / f"imputer_{channel}.ubj")

    def load(self, folder: Path) -> None:
        paths = sorted(folder.glob("imputer_*.ubj"))
        self._take_up({path.stem.partition("_")[2]: np.fromfile(path, np.uint8) for path in paths})


class _Past:
    def __init__(self, values: np.ndarray, spans: tuple[int, ...]) -> None:
        self.values, self.carried = values, rolling.carry(values)
        self.means = [rolling.mean(np.nan_to_num(self.carried), span) for span in spans]

    def features(
        self, steps: np.ndarray, wells: np.ndarray, before: np.ndarray, channel: int, hidden: np.ndarray | bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For gaps at `steps` of a channel last measured at `before`: the features, its last value and its scale."""
        last = self.carried[before, wells]
        means = np.stack([mean[before, wells] for mean in self.means], axis=-1)
        scale = np.maximum(np.abs(last), np.abs(means).max(axis=-1)) + 1e-6
        now = np.where(hidden, np.nan, self.values[steps, wells])
        now[:, channel] = np.nan
        own = (means[:, channel] - last[:, channel, None]) / scale[:, channel, None]
        features = np.column_stack([steps - before, own, last / scale, now / scale, (now - last) / scale])
        return np.clip(features, -1e3, 1e3), last[:, channel], scale[:, channel]


def cross_validate(imputer: Imputer, known: Field, folds: int = 5) -> dict[str, float]:
    """MAE on hidden blocks of measured values as a ratio to carrying the last value, by folds over wells."""
    if len(known.names) < folds:
        raise Unsuitable(f"Scoring an imputer needs {folds} wells or more, one for each fold.")
    rng = np.random.default_rng(0)
    errors = np.zeros((2, len(known.channels)))
    for fold in range(folds):
        held = np.arange(len(known.names)) % folds == fold
        fitted = copy.deepcopy(imputer)
        fitted.fit(known.values[:, ~held])
        truth = known.values[:, held]
        # Blocks of 1 to 14 steps hide about a twentieth of each channel.
        lengths = rng.integers(1, 15, truth.shape) * (rng.random(truth.shape) < 0.007)
        steps = np.arange(len(truth))[:, None, None]
        hidden = np.maximum.accumulate(steps + lengths, axis=0) > steps
        gapped = np.where(hidden, np.nan, truth)
        for row, filled in enumerate((fitted.fill(gapped), rolling.carry(gapped))):
            errors[row] += np.nansum(np.abs(filled - truth) * hidden, axis=(0, 1))
    ratios = {name: e / naive for name, e, naive in zip(known.channels, *errors, strict=True) if naive > 0}
    return {"impute_ratio": float(np.mean(list(ratios.values())))} | {f"impute_ratio_{k}": v for k, v in ratios.items()}
