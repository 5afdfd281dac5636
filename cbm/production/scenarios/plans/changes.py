"""The lasting changes of pressure in a field's own records, and how the wells took them."""

import numpy as np
import pandas as pd
from scipy import ndimage

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.scenarios.plans.pressures import flowing, softened

LEAST_CHANGE = 0.08  # of the pressure's logarithm


def past_changes(field: Field) -> pd.DataFrame:
    """A row a change: `well, time, bhp_before, bhp_after` in MPa, and `gas_change` as a share.

    It compares the month before with the second month after, and allows for the trend of the three months before.
    The well must have run throughout, and at a steady pressure before: a rise that came with a stop is no experiment.
    """
    month, wells = field.step.per_month, np.arange(len(field.names))
    running = flowing(field, wells) & (field.channel("gas") > 0) & np.isfinite(field.channel("bhp"))
    share = rolling.mean(running.astype(np.float32), month)

    def monthly(channel: str, months: int) -> np.ndarray:
        """[time, well]: the mean of the month that ends this many months later."""
        means = rolling.mean(np.where(running, field.channel(channel), 0), month) / np.where(share > 0.8, share, np.nan)
        return pd.DataFrame(means).shift(-months * month).to_numpy()

    earlier, before, between, after = (np.log(softened(monthly("bhp", months))) for months in (-3, 0, 1, 2))
    change = after - before
    steady = np.abs(before - earlier) < np.abs(change) / 3
    size = np.where(steady & ((between - before) * np.sign(change) > np.abs(change) / 3), np.abs(change), 0)
    largest = size == ndimage.maximum_filter1d(size, 6 * month + 1, axis=0)
    first_of_equals = size > rolling.lag(size, 1)
    well, time = np.nonzero((largest & first_of_equals & (size >= LEAST_CHANGE)).T)
    gas = [monthly("gas", months)[time, well] for months in (-3, 0, 2)]
    columns = {
        "well": field.wells.index[well],
        "time": field.times[time],
        "bhp_before": monthly("bhp", 0)[time, well],
        "bhp_after": monthly("bhp", 2)[time, well],
        "gas_change": gas[2] / (gas[1] * (gas[1] / gas[0]) ** (2 / 3)) - 1,
    }
    return pd.DataFrame(columns)
