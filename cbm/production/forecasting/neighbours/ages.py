"""A field's wells side by side from their first production."""

import numpy as np

from cbm.production.data.field import Field
from cbm.production.data.step import DAYS_A_MONTH
from cbm.production.forecasting.status import last_records

MONTHS = 120
FEWEST_WELLS = 4  # that make a type well
SILENT_DAYS = 92  # after which a well with no records is taken to make nothing


def by_age(field: Field, channel: str) -> np.ndarray:
    """[month, well]: the mean m³/d in each whole month of a well's life; NaN where it is not known."""
    steps_a_month, wells = DAYS_A_MONTH / field.step.days, np.arange(len(field.names))
    rates = field.channel(channel)
    if field.calendar:
        last = last_records(field)
        ended = ((len(field) - 1 - last) * field.step.days >= SILENT_DAYS) & (last >= 0)
        rates = np.where(ended & (np.arange(len(field))[:, None] > last), 0, rates)
    edges = field.start + np.round(np.arange(MONTHS + 1) * steps_a_month).astype(int)[:, None]

    def sums(values: np.ndarray) -> np.ndarray:
        running = np.vstack([np.zeros(len(wells)), values.cumsum(axis=0, dtype=float)])
        return np.diff(running[np.minimum(edges, len(field)), wells], axis=0)

    counts = sums(~np.isnan(rates))
    return sums(np.nan_to_num(rates)) / np.where((counts > 0) & (edges[1:] <= len(field)), counts, np.nan)


def seen_from_start(field: Field) -> np.ndarray:
    """[well]. One that flows on the field's first step may be years old, so it counts only where others are lacking."""
    on_line = field.start < len(field)
    later = on_line & ~(field.channel("gas")[0] > 0)
    return later if field.calendar and later.sum() >= max(FEWEST_WELLS, on_line.sum() / 20) else on_line


def shape_of(rates: np.ndarray) -> np.ndarray:
    """[month]: the mean well's curve, from [month, well]; NaN from the age that too few wells have reached.

    Each well is a size times the one shape, so the curve does not jump where the younger wells drop out of it.
    """
    known, made = ~np.isnan(rates), np.nan_to_num(rates)
    sizes = np.ones(rates.shape[1])
    for _ in range(8):
        shape = made.sum(axis=1) / np.maximum(known @ sizes, 1e-9)
        seen = shape @ known
        # A well that has shown little of its curve is taken for an average one.
        prior = 0.02 * shape[:36].sum() + 1e-9
        sizes = (made.sum(axis=0) + prior) / (seen + prior)
        sizes /= sizes.mean()
    return np.where(np.logical_and.accumulate(known.sum(axis=1) >= FEWEST_WELLS), shape, np.nan)
