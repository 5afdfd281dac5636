"""P90 and P10 of any model's forecasts, by split conformal prediction on its validation errors.

The width on each side of the median is a weighted sum of the well's `volatility` measures, and of how far the forecast
lies from the well's present rate. The weights are scaled so that 90% of the validation errors fall inside that side,
each judged by weights that were fitted without its well. They are found at a few leads, and interpolated.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import pydantic
from scipy import optimize

from cbm.production.data.leads import interpolation, knots, leads_near_knots
from cbm.production.data.step import ByStep
from cbm.production.forecaster import Holdout
from cbm.production.forecasting.origin import ModelForecast
from cbm.production.forecasting.volatility import BELOW_BEST, LAST, LEVEL
from cbm.settings import Chance, Count, Positive, Settings, Whole

COVERAGE = 0.8
ONE_SIDE = (1 + COVERAGE) / 2
MAX_ROWS = 10_000  # of errors that the weights at one lead are fitted on
FOLDS = 4  # of wells; with fewer wells, only the scale of the default weights is fitted
DEFAULT_WEIGHTS = np.array([0.0, 0.0001, 0.5, 0.5, 0.5, 0.0, 0.5, 0.5])


@dataclass(frozen=True)
class RangeSettings(Settings):
    """The keys under `ranges`, which conf/task/production.yaml explains."""

    config_group = "ranges"

    spans: ByStep[tuple[Count, Count, Count]] = ByStep(
        day=(7, 30, 365), month=(3, 6, 24), quarter=(2, 4, 12), year=(2, 3, 8)
    )
    other_side: Chance = 0.25
    least_low: Chance = 0.1
    most_high: Annotated[float, pydantic.Field(ge=1)] = 3.0
    recalibrate_every: ByStep[Count] = ByStep(day=30, month=3, quarter=1, year=1)
    recalibrate_from: Whole = 4
    validation_counts_as: Positive = 10.0
    origins: Count | None = None


@dataclass(frozen=True)
class Ranges:
    """What calibration has learned.

    Attributes:
        leads: [knot], the leads at which the weights were fitted, counted from 1.
        mix: [side, knot, target, term], the weights below and above the median.
        floor: [target], the least level in m³/d, for a well that has yet to flow.
    """

    leads: np.ndarray
    mix: np.ndarray
    floor: np.ndarray

    @property
    def last_lead(self) -> int:
        """How many leads are calibrated."""
        return int(self.leads[-1])

    def select_targets(self, columns: list[int]) -> Self:
        return replace(self, mix=self.mix[:, :, columns], floor=self.floor[columns])

    def widened(self, factors: np.ndarray) -> Self:
        """Return the ranges with their widths multiplied by `factors`, [target]."""
        return replace(self, mix=self.mix * factors[:, None])

    def bounds(
        self, median: np.ndarray, measures: np.ndarray, settings: RangeSettings
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return P90 and P10 around a forecast, each [well, lead, target].

        Args:
            median: [well, lead, target], the model's forecast, for at most `last_lead` leads.
            measures: [well, target, measure], the wells' `volatility` at the origin.
            settings: The limits.
        """
        weights = np.einsum("lk,sktm->sltm", interpolation(self.leads, median.shape[1]), self.mix).astype(np.float32)
        below, above = np.einsum("wltm,sltm->swlt", _terms(median, measures, self.floor), weights)

        last, level, below_best = (measures[:, None, :, measure] for measure in (LAST, LEVEL, BELOW_BEST))
        # Widths add, but rates multiply. For a running well, a width past the median means "far lower", and not zero.
        far_lower = settings.least_low * median * np.minimum(median / np.maximum(below, 1e-9), 1)
        p90 = np.maximum(median - below, np.where(last > 0, far_lower, 0))
        best = np.maximum(np.maximum(last + below_best, level), np.maximum(median, self.floor))
        return p90, np.minimum(median + above, settings.most_high * best)

    def save(self, folder: Path) -> None:
        np.savez(folder / "ranges.npz", leads=self.leads, mix=self.mix, floor=self.floor)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / "ranges.npz") as arrays:
            return cls(arrays["leads"], arrays["mix"], arrays["floor"])


def fit_ranges(
    validation: Holdout, forecasts: list[ModelForecast], leads: int, targets: Sequence[str], settings: RangeSettings
) -> Ranges | None:
    """Calibrate ranges on a model's validation errors.

    Args:
        validation: The origins, their wells and what followed.
        forecasts: [origin], the model's forecast of the wells that take part there.
        leads: How many leads the near term has.
        targets: What is forecast, gas first.
        settings: The keys under `ranges`.

    Returns:
        The ranges, or None if the model made no forecast that could be scored.
    """
    measures = np.concatenate([each.volatility for each in forecasts])
    used = np.concatenate([each.by_model[:, 0] for each in forecasts])
    median, measures = np.concatenate([each.rates[:, :leads] for each in forecasts])[used], measures[used]
    by_origin = zip(forecasts, validation.actual(targets), validation.active, strict=True)
    steady = np.concatenate([forecast.steady(actual[active, :leads]) for forecast, actual, active in by_origin])
    errors = steady[used] - median  # [case, lead, target]
    if not (scored := np.flatnonzero(~np.isnan(errors[..., 0]).all(axis=0))).size:
        return None

    fitted_leads = knots(int(scored[-1]) + 1)
    floor = 0.01 * measures[..., LEVEL].mean(axis=0) + 1e-6
    folds = np.unique(np.nonzero(validation.active)[1][used], return_inverse=True)[1] % FOLDS
    mix = np.zeros((2, len(fitted_leads), len(targets), len(DEFAULT_WEIGHTS)))
    for knot, nearby in enumerate(leads_near_knots(fitted_leads)):
        nearby = nearby[:: math.ceil(len(nearby) * len(errors) / MAX_ROWS)]
        terms = _terms(median[:, nearby], measures, floor)
        for target in range(len(targets)):
            measured = ~np.isnan(errors[:, nearby, target])
            rows, misses = terms[:, :, target][measured], errors[:, nearby, target][measured]
            fold = folds[np.nonzero(measured)[0]]
            mix[:, knot, target] = [_conformal_weights(rows, side * misses, fold) for side in (-1, 1)]
    # Errors fall to one side partly by chance, so each side takes a share of the other's width.
    return Ranges(fitted_leads, (1 - settings.other_side) * mix + settings.other_side * mix[::-1], floor)


def _terms(median: np.ndarray, measures: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """[well, lead, target, term]: the measures, and the forecast's distance from the last and the flowing rate."""
    terms = np.empty((*median.shape, len(DEFAULT_WEIGHTS)), np.float32)
    terms[..., :-2] = measures[:, None]
    terms[..., LEVEL] = np.maximum(terms[..., LEVEL], floor)
    terms[..., -2:] = np.abs(median[..., None] - measures[:, None, :, [LAST, LEVEL]])
    return terms


def _conformal_weights(terms: np.ndarray, misses: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Weights of `terms` [row, term] whose sum bounds 90% of the misses of wells that they were not fitted on."""
    if len(np.unique(folds)) < FOLDS:
        return _default_weights(terms, misses)
    widths = np.empty(len(misses))
    for fold in range(FOLDS):
        held_out = folds == fold
        widths[held_out] = terms[held_out] @ _fit_weights(terms[~held_out], misses[~held_out])
    return _fit_weights(terms, misses) * _conformal_quantile(misses / np.maximum(widths, 1e-9))


def _default_weights(terms: np.ndarray, misses: np.ndarray) -> np.ndarray:
    return DEFAULT_WEIGHTS * _conformal_quantile(misses / (terms @ DEFAULT_WEIGHTS))


def _fit_weights(terms: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """Weights, none negative, with the least pinball loss, drawn halfway to the default weights.

    A few validation wells would otherwise decide the weights alone.
    """
    unit = np.abs(misses).mean() + 1e-9
    sizes = terms.mean(axis=0, dtype=float) + 1e-9 * unit
    x, y = np.asfortranarray(terms / sizes), misses / unit

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        excess = y - x @ weights
        slopes = ONE_SIDE - (excess < 0)
        return slopes @ excess / len(y), -(slopes @ x) / len(y)

    # The level keeps some weight, so that no width is zero.
    limits = [(0.01 if term == LEVEL else 0, None) for term in range(x.shape[1])]
    start = np.full(x.shape[1], 0.2)
    options = {"maxiter": 30, "ftol": 1e-5}  # a closer fit takes twice as long, and moves the widths by under 1%
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=limits, options=options)
    weights = found.x * unit / sizes * terms.any(axis=0)  # a term that was always zero says nothing
    return (weights + _default_weights(terms, misses)) / 2


def _conformal_quantile(scores: np.ndarray) -> float:
    """The score of rank 0.9 (n + 1) among n. It is at least zero, so that a bound never crosses the median."""
    scores = np.sort(scores[~np.isnan(scores)])
    if not len(scores):
        return 1.0
    rank = min(math.ceil((len(scores) + 1) * ONE_SIDE), len(scores))
    return max(float(scores[rank - 1]), 0.0)
