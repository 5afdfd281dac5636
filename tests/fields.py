"""Small made-up fields for tests."""

import numpy as np
import pandas as pd

from cbm.production.data.field import Field

CHANNELS = ("gas", "water", "bhp", "casing_pressure")


def make_field(wells=8, steps=260, seed=0, step="day", gaps=True):
    """Wells that rise, peak and decline, with noise, staggered starts, outages and gaps."""
    rng = np.random.default_rng(seed)
    start = rng.integers(0, steps // 8, wells)
    start[0] = 0
    age = np.maximum(np.arange(steps)[:, None] - start, 0) / steps
    gas = rng.uniform(500, 2000, wells) * (1 - np.exp(-12 * age - 0.1)) * np.exp(-rng.uniform(0.8, 2, wells) * age)
    values = np.stack([gas, 1 + 9 * np.exp(-3 * age), 0.5 + 2 * np.exp(-12 * age), 0.3 + np.exp(-12 * age)], axis=-1)
    values *= rng.lognormal(0, 0.02, values.shape)
    if gaps:
        values[rng.random((steps, wells)) < 0.01, :2] = 0
        values[rng.random(values.shape) < 0.02] = np.nan
    values[np.arange(steps)[:, None] < start] = np.nan
    table = pd.DataFrame(
        {
            "x": rng.uniform(0, 3000, wells),
            "y": rng.uniform(0, 1000, wells),
            "depth": rng.uniform(550, 850, wells),
            "thickness": rng.uniform(10, 30, wells),
            "gas_content": rng.uniform(10, 15, wells),
            "reservoir_pressure": rng.uniform(5, 9, wells),
        },
        index=pd.Index([f"W{number:02}" for number in range(1, wells + 1)], name="well"),
    )
    times = pd.date_range("2020-01-01", periods=steps, freq="D" if step == "day" else "MS")
    return Field(values.astype(np.float32), CHANNELS, times, table, step=step, name="small")


def write_field(field, folder):
    """Write a field's two tables, and return the overrides that read them."""
    folder.mkdir(parents=True, exist_ok=True)
    field.to_frame().to_csv(folder / "production.csv", index=False)
    field.wells.to_csv(folder / "wells.csv")
    return ["dataset=table", f"dataset.production={folder / 'production.csv'}", f"dataset.wells={folder / 'wells.csv'}"]


def field_with_pressures(wells=8, steps=700, elasticity=0.5, wander=0.15, stops=False):
    """Declining wells whose gas goes at once with a power of their pressure, which is reset every fifty days."""
    rng, small = np.random.default_rng(0), make_field(wells, steps, gaps=False)
    level = rng.lognormal(0, wander, (steps // 10, wells))[np.arange(steps) // 50]
    gas = 1000 * np.exp(-np.arange(steps)[:, None] / 3000) * level**-elasticity * rng.lognormal(0, 0.005, level.shape)
    values = np.stack([gas, np.full_like(gas, 2), level - 0.1], axis=-1)
    for well in range(wells if stops else 0):
        values[335 + 40 * well :][:12, well] *= [0, 0, 2.5]
    return Field(values.astype(np.float32), CHANNELS[:3], small.times, small.wells, name="small")


def patchy_field(side=7, months=72, seed=0):
    """Monthly wells 400 m apart and drilled over four years, whose size grows smoothly eightfold from west to east."""
    rng, count = np.random.default_rng(seed), side**2
    x, y = 400.0 * np.array(np.divmod(np.arange(count), side))
    age = np.arange(months)[:, None] - np.append(0, rng.integers(1, 48, count - 1))
    size = 500 * 8 ** (x / x.max()) * rng.lognormal(0, 0.08, count)
    gas = np.where(age >= 0, size * np.exp(-np.abs(age) / 30), np.nan)
    names = pd.Index([f"W{number:02}" for number in range(count)], name="well")
    wells = pd.DataFrame({"x": x, "y": y, "zone": np.where(x < x.mean(), "west", "east")}, names)
    times = pd.date_range("2015-01-01", periods=months, freq="MS")
    return Field(gas[..., None].astype(np.float32), ("gas",), times, wells, step="month", name="patchy")


def coal_field(side=5):
    """Monthly wells 400 m apart, in coal that thickens northward. The middle one, W12, has made most of its gas."""
    field = patchy_field(side)
    wells = field.wells[["x", "y"]].assign(thickness=6 + field.wells.y / 400, gas_content=12.0)
    age = np.arange(len(field))[:, None] - field.start // 2
    gas = np.where(age >= 0, 250 * wells.thickness.to_numpy() * np.exp(-age / 90), np.nan)
    gas[:, side**2 // 2] *= 6
    return Field(gas[..., None].astype(np.float32), ("gas",), field.times, wells, step="month", name="coal")
