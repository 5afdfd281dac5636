"""MonthlyHistories with known futures."""

import numpy as np

from cbm.life import MonthlyHistories


def lives_from(gas, **given):
    gas = np.asarray(gas, dtype=float)
    wells = gas.shape[1]
    unknown = {name: np.full(gas.shape, np.nan) for name in ("water", "bhp", "uptime")}
    unknown |= {name: np.full(wells, np.nan) for name in ("gas_in_place", "x", "y")}
    return MonthlyHistories(gas=gas, **(unknown | {"names": [f"W{well}" for well in range(wells)]} | given))


def hyperbolic(months=120, wells=12, stagger=2, noise=0.04, seed=0):
    """[month, well] of Arps curves with b = 1, the wells starting one after another."""
    random = np.random.default_rng(seed)
    age = np.arange(months)[:, None] - stagger * np.arange(wells) + 0.5
    gas = random.uniform(3e4, 5e4, wells) / (1 + np.maximum(age, 0) / 12)
    return np.where(age > 0, gas * random.lognormal(0, noise, gas.shape), np.nan)
