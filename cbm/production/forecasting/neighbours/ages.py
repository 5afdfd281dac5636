"""A field's wells aligned by age, and their type curve."""

import numpy as np

from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.status import last_records

MAX_AGE_MONTHS = 120
MIN_TYPE_WELLS = 4  # the fewest wells from which a type curve is made
ENDED_AFTER_DAYS = 92  # a well with no record for this long is taken to have made nothing since its last


def rates_by_age(field: Field, channel: str) -> np.ndarray:
    """Return each well's mean rate in each whole month of its life.

    Args:
        field: The records.
        channel: Such as "gas" or "water".

    Returns:
        Rates in m³/d, [month of age, well], for ten years. A month that is unmeasured or not yet over is NaN.
    """
    rates = field.channel(channel)
    if field.calendar:
        last = last_records(field)
        days_since_last = (len(field) - 1 - last) * field.step.days
        ended = (days_since_last >= ENDED_AFTER_DAYS) & (last >= 0)
        after_last = np.arange(len(field))[:, None] > last
        rates = np.where(ended & after_last, 0, rates)

    months_a_step = max(int(field.step.months), 1)  # a quarter or a year is taken as so many level months
    rates, wells = rates.repeat(months_a_step, axis=0), np.arange(len(field.names))
    steps_a_month = months_a_step * DAYS_A_MONTH / field.step.days
    offsets = np.round(np.arange(MAX_AGE_MONTHS + 1) * steps_a_month).astype(int)
    edges = months_a_step * field.start + offsets[:, None]  # [month + 1, well], the step on which each month begins

    def monthly_sums(values: np.ndarray) -> np.ndarray:
        cumulative = np.vstack([np.zeros(len(wells)), values.cumsum(axis=0, dtype=float)])
        return np.diff(cumulative[np.minimum(edges, len(rates)), wells], axis=0)

    counts = monthly_sums(~np.isnan(rates))
    known = (counts > 0) & (edges[1:] <= len(rates))
    return monthly_sums(np.nan_to_num(rates)) / np.where(known, counts, np.nan)


def recorded_from_start(field: Field) -> np.ndarray:
    """Return whether each well's records are taken to begin with its first production, [well].

    A well that makes gas on the field's first step may be years old. It counts only if too few wells started later.
    A well whose date of first production is over a year before its records never counts.
    """
    on_line = (field.start < len(field)) & ~(field.age_at_start() > 12 * DAYS_A_MONTH)
    started_later = on_line & ~(field.channel("gas")[0] > 0)
    enough = started_later.sum() >= max(MIN_TYPE_WELLS, on_line.sum() / 20)
    return started_later if field.calendar and enough else on_line


def type_curve(rates: np.ndarray) -> np.ndarray:
    """Return the average well's rate by age.

    Each well is fitted as its own size times one shared curve. Unlike a plain mean, the curve then does not jump at
    the ages where younger wells drop out.

    Args:
        rates: [month of age, well], from `rates_by_age`.

    Returns:
        Rates, [month of age]. They are NaN from the first age at which too few wells are known.
    """
    known, produced = ~np.isnan(rates), np.nan_to_num(rates)
    sizes = np.ones(rates.shape[1])
    for _ in range(8):
        curve = produced.sum(axis=1) / np.maximum(known @ sizes, 1e-9)
        expected = curve @ known
        # This draws the size of a well with few records towards the average.
        prior = 0.02 * curve[:36].sum() + 1e-9
        sizes = (produced.sum(axis=0) + prior) / (expected + prior)
        sizes /= sizes.mean()
    enough_wells = np.logical_and.accumulate(known.sum(axis=1) >= MIN_TYPE_WELLS)
    return np.where(enough_wells, curve, np.nan)
