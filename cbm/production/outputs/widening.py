"""Widens the ranges of a field's and its groups' gas, where a hindcast of the field fell outside its own range.

Such a miss shows an error that the wells share and their sample paths lack. It is added to the log of each range, and
grows with the square root of the lead. Means, P50s and single wells' ranges stay as they are.
"""

from dataclasses import replace

import numpy as np

from cbm.production.forecasting.quantiles import ratio
from cbm.production.outputs.hindcast import Hindcast
from cbm.production.outputs.reserves import Reserves
from cbm.production.outputs.volumes import PeriodVolumes, Volumes

MAX_MISS = 3.0  # the largest ratio of actual to forecast, or its inverse, that a range is widened to cover


def widened(volumes: Volumes, reserves: Reserves, past: Hindcast) -> tuple[Volumes, Reserves, list[str]]:
    """Widen the gas ranges of the field and its groups, to cover an error as large as the hindcast's.

    Reserves are widened as much as the total over the horizon, since the hindcast says nothing of later years. The low
    and the high case of NPV move by the same share as those of the reserves.

    Returns:
        The volumes, the reserves, and a list with one note for the user if anything was widened.
    """
    if past.table is None:
        return volumes, reserves, []
    then, (_, p90, p50, p10) = past.table.iloc[-1], volumes.by_group.total[:, 0, 0, 0]
    if then.p90 <= then.actual <= then.p10 or not min(p90, then.p50) > 0:
        return volumes, reserves, []
    miss = min(abs(np.log(then.actual / then.p50)), np.log(MAX_MISS))
    half_width = np.log(p10 / p50 if then.actual > then.p50 else p50 / p90)
    if miss <= half_width:
        return volumes, reserves, []
    variance, horizon = miss**2 - half_width**2, volumes.field_rates.shape[1]

    def widen(measures: np.ndarray, firsts: np.ndarray) -> np.ndarray:
        middles = (firsts + np.append(firsts[1:], horizon)) / 2
        return _with_variance(measures, variance * middles / (horizon / 2))

    groups = volumes.by_group
    by_group = PeriodVolumes(
        widen(groups.monthly, volumes.months.firsts),
        widen(groups.yearly, volumes.years.firsts),
        widen(groups.total, np.array([0])),
    )
    note = (
        "The field's hindcast fell outside its own range, so the gas ranges of the field and of its groups are widened "
        "to hold a miss as large."
    )
    volumes = replace(volumes, by_group=by_group, field_rates=widen(volumes.field_rates, np.arange(horizon)))
    remaining = widen(reserves.by_group[..., None, None], np.array([0]))[..., 0, 0]
    if (npv := reserves.npv_by_group) is not None:
        npv = npv + np.abs(npv) * ratio(remaining - reserves.by_group, reserves.by_group)
    return volumes, replace(reserves, by_group=remaining, npv_by_group=npv), [note]


def _with_variance(measures: np.ndarray, added: np.ndarray) -> np.ndarray:
    """Add [period] to the squared log distance of gas's P90 and P10 from its P50, in [measure, ..., period, target]."""
    measures = measures.copy()
    _, p90, p50, p10 = measures[..., 0]
    with np.errstate(divide="ignore"):
        below, above = np.log(ratio(p90, p50)), np.log(np.maximum(ratio(p10, p50), 1))
    p90[:] = p50 * np.exp(-np.sqrt(below**2 + added))
    p10 *= np.exp(np.sqrt(above**2 + added) - above)
    return measures
