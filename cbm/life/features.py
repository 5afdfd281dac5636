"""What the network reads of a well at an origin. Rates are relative to the well's own scale."""

from dataclasses import dataclass

import numpy as np

from cbm.life import series, siblings
from cbm.life.histories import CHANNELS, DAYS_A_MONTH, MonthlyHistories
from cbm.life.in_place import credible
from cbm.life.layout import Layout
from cbm.life.series import known_mean, log, span_means, stretched

Features = dict[str, np.ndarray]
"""Each is [origin, well] or [origin, well, span], and NaN where it is not known."""
GAUGE_FLOOR = 0.1
"""MPa added to pressures, so that a gauge at zero has a logarithm."""
_POOLED = (
    "age",
    "since_peak",
    "below_best",
    "trend",
    "roughness",
    "stopped",
    "first_on_record",
    "water_gas_ratio",
    "no_gas_yet",
    "rate_in_place",
    "recovery",
    "bhp_present",
    "bhp",
)
"""Features whose means over the field are features too."""


@dataclass(frozen=True)
class Description:
    """Arrays start with [origin, well]."""

    features: Features
    scale: np.ndarray
    """m³/d of gas and of water that the forecast is a multiple of. Water's is 0 in a field that has made none."""
    flowing: np.ndarray
    """Whether gas and water flowed in the origin's month. A new well counts as making water."""
    age: np.ndarray
    """Months on record."""
    idle: np.ndarray
    """Months since it last made gas or water."""

    def matrix(self, names: tuple[str, ...]) -> np.ndarray:
        """[origin, well, column], with 0 for what is not known."""
        columns = np.concatenate([np.atleast_3d(self.features[name]) for name in names], axis=2, dtype=np.float32)
        return np.where(np.isnan(columns), 0, columns.clip(-6, 6))


def describe(lives: MonthlyHistories, origins: np.ndarray, layout: Layout) -> Description:
    """Each origin is a month, and sees nothing after it."""
    lives = lives.during(0, origins.max() + 1)
    gas, water, bhp, uptime = (series.carry(getattr(lives, name), layout.late_months) for name in CHANNELS)
    gas = np.where(np.isnan(gas) & (water >= 0) & (series.last_index(gas > 0) < 0), 0, gas)  # blank before first gas
    running = (gas > 0) | (water > 0)
    age = np.maximum(origins[:, None] + 1 - lives.start, 0)
    last_running = series.last_index(running)
    idle = np.minimum(origins[:, None] - last_running[origins], age)

    features, gas_scale = _gas(gas, origins, age, layout)
    water_features, water_scale = _water(np.where(running, water, np.nan), origins, layout)
    features |= water_features
    features |= _controls(np.where(running, bhp, np.nan), np.where(running, uptime, np.nan), origins, layout)
    features |= _desorption(gas, bhp, origins, features["bhp_present"][..., 0])
    features |= _in_place(lives.gas_in_place, gas, origins, gas_scale)
    flowing = np.stack([gas[origins] > layout.trickle * gas_scale, (water[origins] > 0) | (age == 0)], axis=-1)
    features |= {
        "flowing": flowing,
        "age": np.log1p(age) / 2 - 1,
        "new": age == 0,
        "idle": np.log1p(idle),
        "stopped": idle > 0,
        "silent": np.isnan(gas[origins]) & (age > 0),
        # Such a well may be much older than its records.
        "first_on_record": (lives.start == lives.start.min()) & (age > 0),
        "water_gas_ratio": log(water_scale / gas_scale) / 3 + 2,
    }
    active = (age > 0) & (idle < 12)
    features |= siblings.pooled({name: features[name] for name in _POOLED}, active, gas_scale)
    features |= siblings.field_change(gas, age, origins, layout.field_lags)
    features |= siblings.stops(last_running, origins)
    features |= siblings.type_curve(gas, lives.start, origins, gas_scale, layout.sibling_spans)
    return Description(features, np.stack([gas_scale, water_scale], axis=-1), flowing, age, idle)


def _gas(gas: np.ndarray, origins: np.ndarray, age: np.ndarray, layout: Layout) -> tuple[Features, np.ndarray]:
    made, logs = np.nan_to_num(gas), log(gas)
    best_so_far = np.maximum.accumulate(made, axis=0)
    best = best_so_far[origins]
    peak_month = series.last_index((made == best_so_far) & (made > 0))[origins]
    months_flowing = series.running_total(made > 0)[origins + 1]
    last_rates = series.last_positive(gas, origins, 4)
    level = known_mean(last_rates[..., :3], axis=-1)

    field_best = known_mean(np.where(best > 0, best, np.nan), axis=1)[:, None]
    typical = np.nan_to_num(field_best, nan=layout.default_rate)
    # A well's first trickle says little about its size, and its siblings say more.
    borrowed = 0.2 * typical * np.exp(-months_flowing / 4)
    scale = np.fmax(level, np.maximum(borrowed, 0.02 * best))
    log_scale = np.log(scale)[..., None]

    spans, flowing = span_means(logs, origins, layout.gas_spans)
    stretches, _ = span_means(logs, origins, (0, 3, 6, 12, 24, 36))
    bends = np.full_like(logs, np.nan)
    bends[2:] = np.minimum(np.abs(np.diff(logs, 2, axis=0)), 1)
    features = {
        "gas": stretched(spans - log_scale),
        "gas_flowing": flowing,
        "gas_on_record": span_means(gas, origins, layout.gas_spans)[1],
        "last_rates": stretched(log(last_rates) - log_scale),
        "trend": stretched(-np.diff(stretches, axis=-1)),
        "roughness": np.log(span_means(bends, origins, (0, 6, 18, 48))[0] + 0.01) / 2 + 1,
        "below_best": stretched(log(best / scale)),
        "since_peak": np.where(best > 0, np.log1p(origins[:, None] - peak_month) / 2, np.nan),
        "months_flowing": np.log1p(months_flowing) / 2 - 1,
        "no_gas_yet": best == 0,
        "produced": np.log1p(series.running_total(made)[origins + 1] / scale) / 2 - 1,
        "size": np.log(scale / typical) / 2,
        "field_size": np.broadcast_to(np.log(typical / layout.default_rate) / 2 - 1, age.shape),
        "no_gas_in_field": np.broadcast_to(np.isnan(field_best), age.shape),
    }
    return features, scale


def _water(water: np.ndarray, origins: np.ndarray, layout: Layout) -> tuple[Features, np.ndarray]:
    level = known_mean(series.last_positive(water, origins, 3), axis=-1)
    typical = np.nan_to_num(known_mean(level, axis=1))[:, None]
    measured = series.last_index(water >= 0)[origins] >= 0
    scale = np.where(level > 0, level, np.where(measured, 0.02, 1) * typical)
    spans, known = span_means(water, origins, layout.other_spans)
    best = np.maximum.accumulate(np.nan_to_num(water), axis=0)[origins]
    features = {
        "water": stretched(np.log(series.ratio(spans, scale[..., None]) + 0.01)),
        "water_known": known * (scale > 0)[..., None],
        "water_below_best": log(series.ratio(best, scale)) / 2,
        "water_size": log(series.ratio(scale, typical)) / 2,
        "water_best": log(series.ratio(best, known_mean(np.where(best > 0, best, np.nan), axis=1)[:, None])),
        "water_produced": np.log1p(series.ratio(series.running_total(water)[origins + 1], scale)) / 2,
    }
    return features, scale


def _controls(bhp: np.ndarray, uptime: np.ndarray, origins: np.ndarray, layout: Layout) -> Features:
    pressure = np.maximum(bhp, 0) + GAUGE_FLOOR
    present = series.last_positive(pressure, origins, 1)
    pressures, pressure_known = span_means(np.log(pressure), origins, layout.other_spans)
    highest = np.fmax.accumulate(pressure, axis=0)[origins]
    uptimes, uptime_known = span_means(np.log(np.clip(uptime, 0.03, 1)), origins, layout.other_spans)
    return {
        "bhp": stretched(pressures - np.log(present))[..., 1:],
        "bhp_known": pressure_known[..., ::2],
        "bhp_present": np.log(present),
        "bhp_below_highest": np.log(highest / present[..., 0]),
        "uptime": stretched(uptimes),
        "uptime_known": uptime_known[..., ::2],
    }


def _desorption(gas: np.ndarray, bhp: np.ndarray, origins: np.ndarray, present: np.ndarray) -> Features:
    """The pressure at first gas is near the coal's desorption pressure, and the drawdown below it drives the rate."""
    first_gas = np.where((gas > 0).any(axis=0), (gas > 0).argmax(axis=0), len(gas))
    seen = np.where(first_gas <= origins[:, None], first_gas, -1)
    at_first_gas = np.log(np.maximum(series.at(bhp, seen), 0) + GAUGE_FLOOR)
    return {
        "below_first_gas": at_first_gas - present,
        "below_field_first_gas": known_mean(at_first_gas, axis=1)[:, None] - present,
    }


def _in_place(stated: np.ndarray, gas: np.ndarray, origins: np.ndarray, scale: np.ndarray) -> Features:
    produced = series.running_total(gas)[origins + 1] * DAYS_A_MONTH
    rate = span_means(gas, origins, (0, 3))[0][..., 0]
    in_place = credible(stated, produced, rate)
    return {
        "in_place_known": np.isfinite(in_place),
        "rate_in_place": np.log(scale * 365 / in_place) / 1.5 + 2.5,
        "richness": 2 * np.log(in_place / known_mean(np.where(produced > 0, in_place, np.nan), axis=1)[:, None]),
        "recovery": 3 * np.sqrt(produced / in_place),
    }
