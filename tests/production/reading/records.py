"""A small monthly field whose answers are known, and ways to ask what the reader made of it."""

import re

import numpy as np
import pandas as pd
import pytest

from cbm.errors import UserError

MCF, BBL = 28.316846592, 0.158987294928
MONTHS = pd.date_range("2022-01-01", periods=24, freq="MS")
DAYS = MONTHS.days_in_month.to_numpy()
WELLS = ["A-1", "A-2", "A-3", "A-4", "A-5"]
NOISE = np.random.default_rng(0).lognormal(0, 0.02, (24, 5))
RATES = np.outer(np.exp(-0.01 * np.arange(24)), [3000, 2100, 1700, 1300, 950]) * NOISE
"""[month, well], m³ a calendar day."""
WATER = RATES[:, ::-1] / 500


def monthly(**columns):
    """`well` and `month`, then each column from an array that broadcasts to [month, well]."""
    frame = pd.DataFrame({"well": np.repeat(WELLS, 24), "month": np.tile(MONTHS.strftime("%Y-%m"), 5)})
    return frame.assign(**{name: np.broadcast_to(values, (24, 5)).ravel("F") for name, values in columns.items()})


def volumes(rates=RATES):
    return rates * DAYS[:, None]


def clean():
    return monthly(**{"gas (m3)": volumes()})


def assert_rates(field, rates=RATES, water=None, names=WELLS):
    assert (field.names, field.label(0)) == (names, "2022-01")
    np.testing.assert_allclose(field.channel("gas"), rates, rtol=1e-5)
    if water is not None:
        np.testing.assert_allclose(field.channel("water"), water, rtol=1e-5)


def noted(field, *words):
    return any(all(word in note for word in words) for note in field.notes)


def advised(read, *settings, **options):
    """Read, follow each refusal with the next of `settings`, which it must name, and return the field."""
    for setting in settings:
        key, value = setting.split("=", 1)
        with pytest.raises(UserError, match=rf"dataset\.{re.escape(key)}=") as refusal:
            read(**options)
        assert value in str(refusal.value) or re.search(rf"{key}=(\S+:)?[A-Z]{{4,}}", str(refusal.value))
        group, _, name = key.partition(".")
        options[group] = options.get(group, {}) | {name: value} if name else {"true": True}.get(value, value)
    return read(**options)
