"""The lasting changes of pressure in a field's own records, and how the gas rate responded to each."""

import numpy as np
import pandas as pd
from scipy import ndimage

from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.scenarios.plans.pressures import is_flowing, plus_atmosphere

MIN_LOG_CHANGE = 0.08  # the smallest change in the logarithm of the pressure that counts


def past_changes(field: Field) -> pd.DataFrame:
    """Find the lasting changes of flowing pressure in a field's records.

    The month before a change is compared with the second month after it, allowing for the trend of the gas over the
    three months before. The well must have flowed throughout, and at a steady pressure beforehand: a rise that came
    with a stop says nothing about the response to pressure.

    Args:
        field: The records.

    Returns:
        A row for each change: `well`, `time`, `bhp_before` and `bhp_after` in MPa, and `gas_change` as a share.
    """
    month = field.step.per_month
    flowing = is_flowing(field, np.arange(len(field.names)))
    usable = flowing & (field.channel("gas") > 0) & np.isfinite(field.channel("bhp"))
    usable_share = rolling.mean(usable.astype(np.float32), month)
    usable_share = np.where(usable_share > 0.8, usable_share, np.nan)

    def monthly_mean(channel: str, months_later: int) -> np.ndarray:
        """[time, well]: the mean over the month that ends `months_later` months after each step."""
        means = rolling.mean(np.where(usable, field.channel(channel), 0), month) / usable_share
        return pd.DataFrame(means).shift(-months_later * month).to_numpy()

    earlier, before, first_month, second_month = (
        np.log(plus_atmosphere(monthly_mean("bhp", months))) for months in (-3, 0, 1, 2)
    )
    change = second_month - before
    steady_before = np.abs(before - earlier) < np.abs(change) / 3
    began_at_once = (first_month - before) * np.sign(change) > np.abs(change) / 3
    size = np.where(steady_before & began_at_once, np.abs(change), 0)

    # One change shows at many adjacent steps. Keep the step where it is largest within three months either side.
    largest = size == ndimage.maximum_filter1d(size, 6 * month + 1, axis=0)
    first_of_equals = size > rolling.lag(size, 1)
    well, time = np.nonzero((largest & first_of_equals & (size >= MIN_LOG_CHANGE)).T)

    gas_earlier, gas_before, gas_after = (monthly_mean("gas", months)[time, well] for months in (-3, 0, 2))
    gas_on_trend = gas_before * (gas_before / gas_earlier) ** (2 / 3)
    columns = {
        "well": field.wells.index[well],
        "time": field.times[time],
        "bhp_before": monthly_mean("bhp", 0)[time, well],
        "bhp_after": monthly_mean("bhp", 2)[time, well],
        "gas_change": gas_after / gas_on_trend - 1,
    }
    return pd.DataFrame(columns)
