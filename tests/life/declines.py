"""Made-up fields whose wells all follow one known curve."""

import numpy as np

from cbm.life import MonthlyHistories


def staggered(shape, wells=30, months=180, ahead=240, noise=0.05):
    """Noisy rates [month, well] of wells that are 2 to 15 years old, and their true rates from there on."""
    random = np.random.default_rng(0)
    years = (np.arange(months + ahead)[:, None] - np.linspace(0, months - 24, wells).round() + 0.5) / 12
    rates = np.where(years > 0, random.uniform(2000, 6000, wells) * shape(years.clip(0)), np.nan)
    return rates[:months] * random.lognormal(-(noise**2) / 2, noise, (months, wells)), rates[months:]


def histories_of(gas):
    unknown, nowhere = np.full_like(gas, np.nan), np.full(gas.shape[1], np.nan)
    names = tuple(f"W{well:03}" for well in range(gas.shape[1]))
    return MonthlyHistories(gas, unknown, unknown, unknown, names, nowhere, nowhere, nowhere)
