"""A made-up field in which one well of each pad leads the others: a positive control for models with a graph."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from scipy import ndimage, signal

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.settings import Chance, Count, Whole, between, whole_between

PAD_SPACING, PAD_RADIUS = 1000.0, 100.0  # m
MOST_RECORDS = 20_000_000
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
    """conf/dataset/pads.yaml explains each setting. A well's `label` says its pad, and whether it leads."""
    count = pads * pad_size
    if count * (days + lag) > MOST_RECORDS:
        raise UserError(
            f"That field is past the limit of {MOST_RECORDS:,} records. Lower dataset.pads or dataset.days."
        )
    rng = np.random.default_rng(seed)
    # Names and their order say nothing of pads or leaders.
    pad, place = np.divmod(rng.permutation(count), pad_size)
    leads = place == 0

    shared = ndimage.uniform_filter1d(_wandering(rng, days + lag, pads, swing, memory), smoothing, axis=0)
    felt = np.where(leads, shared[lag:, pad], shared[:days, pad])
    own = _wandering(rng, days, count, own_swing, memory) + rng.normal(0, noise, (days, count))
    decline = rng.uniform(0.05, 0.2, count) * np.arange(days)[:, None] / 365.25
    gas = rng.uniform(500, 2000, count) * np.exp(felt + own - decline)
    gas[rng.random(gas.shape) < outages] = 0
    gas[rng.random(gas.shape) < gaps] = np.nan

    names = pd.Index([f"W{number:0{len(str(count))}}" for number in range(1, count + 1)], name="well")
    labels = [f"pad {number + 1} {'leader' if first else 'follower'}" for number, first in zip(pad, leads, strict=True)]
    wells = pd.DataFrame({"label": labels} | _places(rng, pad, layout), index=names)
    times = pd.date_range("2020-01-01", periods=days)
    return Field(gas[..., None].astype(np.float32), ("gas",), times, wells, name="pads", simulated=True)


def _wandering(rng: np.random.Generator, days: int, count: int, swing: float, memory: int) -> np.ndarray:
    """[day, series]: first-order autoregressions, already settled on their first day."""
    kept = np.exp(-1 / memory)
    shocks = rng.normal(0, swing, (days, count))
    shocks[0] /= np.sqrt(1 - kept**2)
    return signal.lfilter([1], [1, -kept], shocks, axis=0)


def _places(rng: np.random.Generator, pad: np.ndarray, layout: str) -> dict[str, np.ndarray]:
    if layout == "unknown":
        return {}
    side = int(np.ceil(np.sqrt(pad.max() + 1)))
    if layout == "scattered":
        x, y = rng.uniform(0, side * PAD_SPACING, (2, len(pad)))
    else:
        x, y = np.array(np.divmod(pad, side)) * PAD_SPACING + rng.uniform(-PAD_RADIUS, PAD_RADIUS, (2, len(pad)))
    return {"x": x, "y": y}
