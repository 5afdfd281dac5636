"""Weights for the long-term methods, from how well each has forecast the field's own past.

The field is cut at a few earlier dates. Each method is fitted to the records up to a cut, and forecasts each well's gas
from there to the end of the records. The weights give the mixture of those forecasts its least continuous ranked
probability score (CRPS), and are drawn towards prior weights where the wells are few or the hindcasts short.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import optimize

from cbm.production.data.field import Field
from cbm.production.forecasting.long_term import LongTermMethod
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.status import last_records
from cbm.production.lives import lives_of

CUTS = (0.25, 0.5)  # the share of the field's history that lies after each cut
MAX_WELLS, PATHS = 300, 40  # of each hindcast
PRIOR_WELLS, PRIOR_MONTHS = 4, 6  # a hindcast of so many wells, or months, counts as much as the prior weights


@dataclass(frozen=True)
class MethodHindcast:
    """The methods' forecasts from one cut.

    Attributes:
        months: How far ahead they ran.
        gas: [well, method, path], the mean rate over those months. NaN where the method does not apply.
        actual: [well], the mean rate that was measured.
    """

    months: int
    gas: np.ndarray
    actual: np.ndarray

    @classmethod
    def of(cls, methods: Sequence[LongTermMethod], records: Field, share: float) -> Self | None:
        """Forecast the last `share` of the records. Returns None if that is under three months, or has no well."""
        ends = np.full(len(records.names), len(records) - 1) if records.calendar else last_records(records)
        span = len(records) - records.start.min() if records.calendar else np.median(ends + 1)
        steps = round(share * span)
        months = round(steps * records.step.months)
        ends = ends - (round(months / records.step.months) if months else 0)
        if months < 3 or not (ends >= records.start).any():
            return None
        before = records.until(int(ends.max())).ended(ends)
        before = before.select(list(before.wells.index[before.start < len(before)]))
        monthly = lives_of(before)
        active = np.flatnonzero(monthly.recorded[-3:].any(axis=0))
        if not len(active):
            return None
        origin = Origin.of_records(before, monthly, active[:: len(active) // MAX_WELLS + 1])
        gas = np.full((len(origin.positions), len(methods), PATHS), np.nan)
        for column, method in enumerate(method.for_hindcast().fit(before) for method in methods):
            if (rows := np.flatnonzero(method.applies(origin))).size:
                gas[rows, column] = method.paths(origin.select_wells(rows), months, PATHS)[:, :, 0].mean(axis=1)
        actual = lives_of(records).filled_gas[-months:, records.positions(list(origin.wells))].mean(axis=0)
        return cls(months, gas, actual)

    def field_quantiles(self, weights: np.ndarray) -> np.ndarray:
        """Return P90, P50 and P10 of the wells' summed rate, with the methods mixed by `weights`, [method]."""
        # A well to which a method does not apply counts there as the first method that does.
        first = self.gas[np.arange(len(self.gas)), np.isnan(self.gas[..., 0]).argmin(axis=1)]
        totals = np.nansum(np.where(np.isnan(self.gas), first[:, None], self.gas), axis=0)  # [method, path]
        by_path = np.broadcast_to(weights[:, None], totals.shape)
        return np.quantile(totals, [0.1, 0.5, 0.9], method="inverted_cdf", weights=by_path)


def fit_weights(hindcasts: Sequence[MethodHindcast], chosen: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return the weights, [method], for wells to which exactly the `chosen` methods apply.

    Args:
        hindcasts: From the field's earlier cuts.
        chosen: [method], boolean.
        prior: [method], the weights where the field has no evidence, before they are scaled to a sum of 1.
    """
    prior = np.where(chosen, prior, 0) / prior[chosen].sum()
    errors, spreads, evidence = np.zeros(chosen.sum()), np.zeros((chosen.sum(),) * 2), 0.0
    for hindcast in hindcasts:
        applied = ~np.isnan(hindcast.gas[..., 0])
        if not (alike := (applied == chosen).all(axis=1)).any():
            continue
        gas, actual = hindcast.gas[alike][:, chosen], hindcast.actual[alike]
        # Larger wells count for more, as they do in the field's total, but no one well can decide the weights.
        size = gas.mean(axis=(1, 2))
        counts = hindcast.months / (size + np.median(size) + 1e-9)
        errors += counts @ np.abs(gas - actual[:, None, None]).mean(axis=-1)
        spreads += np.tensordot(counts, np.abs(gas[:, :, None, :, None] - gas[:, None, :, None]).mean(axis=(3, 4)), 1)
        evidence = max(
            evidence, len(gas) / (len(gas) + PRIOR_WELLS) * hindcast.months / (hindcast.months + PRIOR_MONTHS)
        )
    if not errors.any():
        return prior
    weights = np.zeros(len(chosen))
    weights[chosen] = least_crps(errors / errors.mean(), spreads / errors.mean())
    return evidence * weights + (1 - evidence) * prior


def least_crps(errors: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Return the weights of the mixture with the least CRPS, which is w·errors - w·spreads·w / 2.

    Args:
        errors: [method], the mean absolute error of each method's paths.
        spreads: [method, method], the mean absolute difference between two methods' paths.
    """

    def crps(weights: np.ndarray) -> tuple[float, np.ndarray]:
        return weights @ errors - weights @ spreads @ weights / 2, errors - spreads @ weights

    count, sum_to_one = len(errors), optimize.LinearConstraint(np.ones(len(errors)), 1, 1)
    start, bounds = np.full(count, 1 / count), [(0, 1)] * count
    found = optimize.minimize(crps, start, jac=True, method="SLSQP", bounds=bounds, constraints=sum_to_one, tol=1e-9)
    return found.x.clip(0) / found.x.clip(0).sum()
