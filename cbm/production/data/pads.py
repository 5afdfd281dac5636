"""A synthetic field in which one well of each pad leads the others: a positive control for graph models."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from scipy import ndimage, signal

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.settings import Chance, Count, Whole, between, whole_between

PAD_SPACING, PAD_RADIUS = 1000.0, 100.0  # m
MAX_RECORDS = 20_000_000
Spread = Annotated[float, between(0, 0.2)]
Days = Annotated[int, whole_between(1, 365)]


def make_pads(
    pads: Count = 8,
    pad_size: Count = 5,
    days: Count = 1200,
    lag: Annotated[int, whole_between(0, 365)] = 10,
    swing: Spread = 0.03,
    own_swing: Spread = 0.005,
    memory: Days = 100,
    smoothing: Days = 1,
    noise: Spread = 0.01,
    gaps: Chance = 0.01,
    outages: Chance = 0.0,
    layout: Literal["pads", "scattered", "unknown"] = "pads",
    seed: Whole = 0,
) -> Field:
    """Generate a daily gas field in which each pad's wells share the same random fluctuations.

    One well of each pad, the leader, shows them `lag` days before the others. conf/dataset/pads.yaml explains the
    arguments.

    Returns:
        A simulated field. The `label` column of its wells table gives each well's pad and whether it is the leader.

    Raises:
        UserError: If the field would have more than `MAX_RECORDS` records.
    """
    count = pads * pad_size
    if count * (days + lag) > MAX_RECORDS:
        raise UserError(f"That field is past the limit of {MAX_RECORDS:,} records. Lower dataset.pads or dataset.days.")
    rng = np.random.default_rng(seed)
    # Shuffle, so that a well's name reveals neither its pad nor whether it is the leader.
    pad, index_in_pad = np.divmod(rng.permutation(count), pad_size)
    is_leader = index_in_pad == 0

    shared = _autoregressive(rng, days + lag, pads, swing, memory)
    shared = ndimage.uniform_filter1d(shared, smoothing, axis=0)
    pad_swings = np.where(is_leader, shared[lag:, pad], shared[:days, pad])
    well_swings = _autoregressive(rng, days, count, own_swing, memory) + rng.normal(0, noise, (days, count))
    decline = rng.uniform(0.05, 0.2, count) * np.arange(days)[:, None] / 365.25
    gas = rng.uniform(500, 2000, count) * np.exp(pad_swings + well_swings - decline)
    gas[rng.random(gas.shape) < outages] = 0
    gas[rng.random(gas.shape) < gaps] = np.nan

    names = pd.Index([f"W{number:0{len(str(count))}}" for number in range(1, count + 1)], name="well")
    labels = [
        f"pad {number + 1} {'leader' if first else 'follower'}" for number, first in zip(pad, is_leader, strict=True)
    ]
    wells = pd.DataFrame({"label": labels} | _coordinates(rng, pad, layout), index=names)
    times = pd.date_range("2020-01-01", periods=days)
    return Field(gas[..., None].astype(np.float32), ("gas",), times, wells, name="pads", simulated=True)


def _autoregressive(rng: np.random.Generator, days: int, count: int, swing: float, memory: int) -> np.ndarray:
    """Return stationary AR(1) series, [day, series], with shocks of size `swing` that decay over `memory` days."""
    autocorrelation = np.exp(-1 / memory)
    shocks = rng.normal(0, swing, (days, count))
    shocks[0] /= np.sqrt(1 - autocorrelation**2)
    return signal.lfilter([1], [1, -autocorrelation], shocks, axis=0)


def _coordinates(rng: np.random.Generator, pad: np.ndarray, layout: str) -> dict[str, np.ndarray]:
    if layout == "unknown":
        return {}
    side = int(np.ceil(np.sqrt(pad.max() + 1)))
    if layout == "scattered":
        x, y = rng.uniform(0, side * PAD_SPACING, (2, len(pad)))
    else:
        centres = np.array(np.divmod(pad, side)) * PAD_SPACING
        x, y = centres + rng.uniform(-PAD_RADIUS, PAD_RADIUS, (2, len(pad)))
    return {"x": x, "y": y}
