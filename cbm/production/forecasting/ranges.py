"""P90 and P10 for any model, by split conformal prediction on its validation forecasts.

Each side of the range has a scale: a mix of the well's level and unsteadiness. The scale's multiple is the
conformal quantile of the validation errors, each measured in a scale that was fitted without its well. Both are found
at a few leads, and interpolated.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pydantic
from scipy import optimize

from cbm.learning.metrics import pinball
from cbm.production.data.field import Field
from cbm.production.data.leads import interpolation, knots, leads_near_knots
from cbm.production.data.step import ByStep
from cbm.production.evaluation.backtest import Backtest
from cbm.production.forecasting.steadiness import BELOW_BEST, LAST, LEVEL, steadiness_of
from cbm.settings import Chance, Count, Positive, Settings, Whole

SIDE = 0.9  # each side holds 90% of outcomes, so the range holds 80%
MAX_ROWS = 10_000
FOLDS = 4  # of wells; with fewer wells the mix is not fitted
EVEN_MIX = np.array([0.0, 0.0001, 0.5, 0.5, 0.5, 0.0, 0.5, 0.5])


@dataclass(frozen=True)
class Calibration(Settings):
    """conf/task/production.yaml explains each setting."""

    config_group = "ranges"

    spans: ByStep[tuple[Count, Count, Count]] = ByStep(day=(7, 30, 365), month=(3, 6, 24))
    other_side: Chance = 0.25
    least_low: Chance = 0.1
    most_high: Annotated[float, pydantic.Field(ge=1)] = 3.0
    recalibrate_every: ByStep[Count] = ByStep(day=30, month=3)
    recalibrate_from: Whole = 4
    validation_counts_as: Positive = 10.0
    origins: Count | None = None

    def calibrate(self, run: Backtest) -> "Ranges":
        """`run` holds `steadiness` beside its forecasts, and `by_model`: 1 for those that the model made."""
        active = run.made["by_model"] == 1
        if not active.any():
            active = run.holdout.active
        scored = ~np.isnan(run.actual[active][..., 0])
        leads = knots(int(np.flatnonzero(scored.any(axis=0)).max()) + 1)
        forecast, steadiness = run.forecast[active], run.made["steadiness"][active]
        error = run.actual[active] - forecast
        floor = 0.01 * steadiness[..., LEVEL].mean(axis=0) + 1e-6
        folds = np.unique(np.nonzero(active)[1], return_inverse=True)[1] % FOLDS
        mix = np.zeros((2, len(leads), len(run.targets), len(EVEN_MIX)))
        for knot, pool in enumerate(leads_near_knots(leads)):
            pool = pool[:: math.ceil(len(pool) * len(error) / MAX_ROWS)]
            terms = _terms(forecast[:, pool], steadiness, floor)
            for target in range(len(run.targets)):
                measured = ~np.isnan(error[:, pool, target])
                rows, misses = terms[:, :, target][measured], error[:, pool, target][measured]
                fold = folds[np.nonzero(measured)[0]]
                below, above = (_calibrated_mix(rows, side * misses, fold) for side in (-1, 1))
                mix[:, knot, target] = self._shared(below, above)
        step = run.holdout.field.step
        recalibration = [self.recalibrate_every[step], self.recalibrate_from, self.validation_counts_as]
        limits = [self.least_low, self.most_high]
        return Ranges(leads, mix, floor, *map(np.array, (self.spans[step], recalibration, limits)))

    def _shared(self, below: Any, above: Any) -> np.ndarray:
        own = 1 - self.other_side
        return np.array([own * below + self.other_side * above, own * above + self.other_side * below])


@dataclass(frozen=True)
class Ranges:
    leads: np.ndarray
    """[knot]. Past the last, nothing is calibrated."""
    mix: np.ndarray
    """[side, knot, target, term]: below and above the forecast."""
    floor: np.ndarray
    """[target]: the least level, for a well that has yet to flow."""
    spans: np.ndarray
    """Over which a well's steadiness is measured."""
    recalibration: np.ndarray
    """The steps between earlier origins, their number, and how many forecasts the validation counts as."""
    limits: np.ndarray
    """`Calibration.least_low` and `most_high`. They are 0 where there are none."""

    def of_targets(self, kept: list[int]) -> Self:
        return replace(self, mix=self.mix[:, :, kept], floor=self.floor[kept])

    def steadiness(self, history: Field, wells: Sequence[str], targets: Sequence[str]) -> np.ndarray:
        return steadiness_of(history, wells, targets, self.spans.tolist())

    def widths(self, forecast: np.ndarray, steadiness: np.ndarray) -> np.ndarray:
        """[side, ..., lead, target] from a forecast [..., lead, target] and steadiness [..., target, measure]."""
        horizon = forecast.shape[-2]
        mix = np.einsum("lk,sktm->sltm", interpolation(self.leads, horizon), self.mix).astype(np.float32)
        fixed = np.einsum("...tm,sltm->s...lt", _fixed_terms(steadiness, self.floor), mix[..., :-2])
        moves = np.einsum("...ltm,sltm->s...lt", _moves(forecast, steadiness), mix[..., -2:])
        return fixed + moves

    def bounds(self, forecast: np.ndarray, steadiness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """P90 and P10 of each step's rate."""
        below, above = self.widths(forecast, steadiness)
        p90, p10, (least_low, most_high) = np.maximum(forecast - below, 0), forecast + above, self.limits.tolist()
        # Widths add, but rates multiply: a width past the forecast says "far lower", and not "nothing".
        far_lower = least_low * forecast * np.minimum(forecast / np.maximum(below, 1e-9), 1)
        last, level, below_best = (steadiness[..., None, :, measure] for measure in (LAST, LEVEL, BELOW_BEST))
        best = np.maximum(np.maximum(last + below_best, level), np.maximum(forecast, self.floor))
        if most_high:
            p10 = np.minimum(p10, most_high * best)
        return np.where(last > 0, np.maximum(p90, far_lower), p90), p10

    def save(self, folder: Path) -> None:
        np.savez(folder / "ranges.npz", **vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / "ranges.npz") as arrays:
            return cls(**arrays)


def _fixed_terms(steadiness: np.ndarray, floor: np.ndarray) -> np.ndarray:
    terms = steadiness.copy()
    terms[..., LEVEL] = np.maximum(terms[..., LEVEL], floor)
    return terms


def _moves(forecast: np.ndarray, steadiness: np.ndarray) -> np.ndarray:
    """How far the forecast lies from the last rate, and from the flowing level."""
    return np.abs(forecast[..., None] - steadiness[..., None, :, [LAST, LEVEL]])


def _terms(forecast: np.ndarray, steadiness: np.ndarray, floor: np.ndarray) -> np.ndarray:
    fixed = np.broadcast_to(_fixed_terms(steadiness, floor)[:, None], (*forecast.shape, steadiness.shape[-1]))
    return np.concatenate([fixed, _moves(forecast, steadiness)], axis=-1)


def _calibrated_mix(terms: np.ndarray, misses: np.ndarray, folds: np.ndarray) -> np.ndarray:
    if len(np.unique(folds)) < FOLDS:
        return _even_mix(terms, misses)
    scales = np.empty(len(misses))
    for fold in range(FOLDS):
        held = folds == fold
        scales[held] = terms[held] @ _fit_mix(terms[~held], misses[~held])
    return _fit_mix(terms, misses) * _quantile(misses / np.maximum(scales, 1e-9), SIDE)


def _even_mix(terms: np.ndarray, misses: np.ndarray) -> np.ndarray:
    return EVEN_MIX * _quantile(misses / (terms @ EVEN_MIX), SIDE)


def _fit_mix(terms: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """Weights, none negative, with the least pinball loss as a bound on the misses, drawn halfway to the even mix.

    A few validation wells would otherwise decide the weights alone.
    """
    unit = np.abs(misses).mean() + 1e-9
    sizes = terms.mean(axis=0, dtype=float) + 1e-9 * unit
    x, y = terms / sizes, misses / unit

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        bound = x @ weights
        return float(pinball(y, bound, SIDE).mean()), ((y < bound) - SIDE) @ x / len(y)

    # The level keeps some weight, so that no scale is zero.
    limits = [(0.01 if term == LEVEL else 0, None) for term in range(x.shape[1])]
    start = np.full(x.shape[1], 0.2)
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=limits, options={"maxiter": 30})
    weights = found.x * unit / sizes * terms.any(axis=0)  # a term that was always zero has told nothing
    return (weights + _even_mix(terms, misses)) / 2


def _quantile(scores: np.ndarray, level: float) -> float:
    """The conformal quantile: rank (n + 1) x level of n scores. A bound never crosses the forecast."""
    scores = np.sort(scores[~np.isnan(scores)])
    return max(float(scores[min(math.ceil((len(scores) + 1) * level), len(scores)) - 1]), 0.0) if len(scores) else 1.0
