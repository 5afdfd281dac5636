"""Fields drawn from decline curves: other kinds of gas well, and coal wells with behaviour that the simulator lacks."""

import numpy as np

from cbm.life.histories import DAYS_A_MONTH
from cbm.life.prior.sampler import MONTHS, PotentialProduction, Sampler


def tight_field(sampler: Sampler) -> PotentialProduction:
    """Draw a tight-sand or shale field: steep hyperbolic decline, sometimes after a choked plateau, with flowback."""
    start, age = _draw_ages(sampler)
    wells = len(start)
    plateau = (
        sampler.lognormal_around(sampler.log_uniform(1, 18), 0.7, wells) if sampler.happens(0.35) else np.zeros(wells)
    )
    shape = _draw_arps_curves(
        sampler, np.maximum(age - plateau, 0), sampler.log_uniform(0.3, 5), sampler.uniform(0.6, 1.9)
    )
    clean_up = -np.expm1(-age / sampler.lognormal_around(sampler.log_uniform(0.05, 2), 0.8, wells))
    gas = _draw_rate_scales(sampler, sampler.log_uniform(3e3, 3e5), start) * shape * clean_up
    flow_back = 1 + sampler.log_uniform(1, 30) * (1 + age) ** -sampler.uniform(0.7, 2)
    water = gas * sampler.lognormal_around(sampler.log_uniform(3e-6, 3e-3), 0.7, wells) * flow_back
    line_pressure = sampler.lognormal_around(sampler.log_uniform(1, 10), 0.3, wells)
    initial_excess = sampler.log_uniform(1, 15)
    drawdown_months = plateau + sampler.log_uniform(1, 12)
    bhp = line_pressure * (1 + initial_excess * np.exp(-age / drawdown_months))
    return PotentialProduction(gas, water, bhp, start, np.full(wells, np.nan), pumped=False)


def stripper_field(sampler: Sampler) -> PotentialProduction:
    """Draw a shallow tight field that was drilled over decades, and whose wells live on at low rates."""
    wells = round(sampler.log_uniform(10, 120))
    start = sampler.uniform(60, 400) * sampler.random(wells) ** sampler.log_uniform(0.4, 1.5)
    start = (start - start.min()).astype(int)
    age = np.maximum(np.arange(MONTHS)[:, None] - start + 0.5, 0)
    shape = _draw_arps_curves(sampler, age, sampler.log_uniform(0.1, 1.5), sampler.uniform(0.6, 2), slowest=0.06)
    gas = _draw_rate_scales(sampler, sampler.log_uniform(300, 1e4), start) * shape
    water = gas * sampler.lognormal_around(sampler.log_uniform(3e-6, 3e-4), 0.7, wells)
    bhp = sampler.lognormal_around(sampler.log_uniform(0.3, 2), 0.3, wells) * (1 + 2 * shape)
    return PotentialProduction(gas, water, bhp, start, np.full(wells, np.nan), pumped=False, long_lived=True)


def conventional_field(sampler: Sampler) -> PotentialProduction:
    """Draw a conventional field: a plateau, then near-exponential decline, which water breakthrough may cut short."""
    start, age = _draw_ages(sampler)
    wells = len(start)
    decline = sampler.log_uniform(0.03, 1.2)
    plateau = sampler.lognormal_around(sampler.log_uniform(0.05, 1) * 12 / decline, 1, wells)
    plateau *= sampler.random(wells) < sampler.random()  # only some wells have one
    shape = _draw_arps_curves(sampler, np.maximum(age - plateau, 0), decline, sampler.uniform(0, 0.9))
    breakthrough = sampler.lognormal_around(sampler.log_uniform(1, 4) * 12 / decline, 0.9, wells)
    flooding_months = sampler.lognormal_around(sampler.log_uniform(3, 30), 0.7, wells)
    waters_out = sampler.random(wells) < sampler.uniform(-0.2, 1.2)
    flooded = np.minimum(np.maximum(age - breakthrough, 0) / flooding_months, 20) * waters_out
    size = _draw_rate_scales(sampler, sampler.log_uniform(3e3, 5e5), start)
    water_rise = 1 + sampler.lognormal_around(sampler.log_uniform(3, 200), 1, wells) * -np.expm1(-flooded)
    water = size * np.sqrt(shape) * sampler.lognormal_around(sampler.log_uniform(2e-6, 2e-4), 1, wells) * water_rise
    initial_bhp = sampler.lognormal_around(sampler.log_uniform(4, 35), 0.3, wells)
    bhp = initial_bhp * (0.2 + 0.8 * np.sqrt(shape) * np.exp(-age / 200))
    gas = size * shape * np.exp(-flooded)
    return PotentialProduction(gas, water, bhp, start, np.full(wells, np.nan), pumped=False)


def ramping_field(sampler: Sampler) -> PotentialProduction:
    """Draw a coal field from curves: dewatering, ramp-up, plateau and slow decline, often with an early peak."""
    start, age = _draw_ages(sampler)
    wells = len(start)
    well_spread = sampler.uniform(0.2, 0.9)
    dewatering_months = sampler.lognormal_around(sampler.log_uniform(0.3, 14), well_spread, wells)
    dewatering_months *= sampler.random(wells) < sampler.uniform(0, 1.5)  # the other wells produce gas at once
    ramp_months = sampler.lognormal_around(sampler.log_uniform(1, 24), well_spread, wells)
    gas_months = np.maximum(age - dewatering_months, 0)
    rise = -np.expm1(-((gas_months / ramp_months) ** sampler.uniform(0.7, 2)))
    plateau = sampler.lognormal_around(sampler.log_uniform(1, 60), 0.6, wells)
    decline_months = np.maximum(gas_months - 1.5 * ramp_months - plateau, 0)
    shape = rise * _draw_arps_curves(sampler, decline_months, sampler.log_uniform(0.015, 0.45), sampler.uniform(0, 1.2))
    if sampler.happens(0.65):  # the fractured coal gives up its gas first
        peak_height = sampler.lognormal_around(sampler.log_uniform(0.3, 3), sampler.uniform(0.3, 1), wells)
        peak_months = sampler.lognormal_around(sampler.log_uniform(3, 30), 0.5, wells)
        shape += (
            peak_height
            * np.expm1(-gas_months / np.minimum(ramp_months, peak_months / 4)) ** 2
            * np.exp(-gas_months / peak_months)
        )
    gas = _draw_rate_scales(sampler, sampler.log_uniform(200, 1.2e4), start) * shape
    water_decline = (1 + age / sampler.lognormal_around(sampler.log_uniform(2, 24), 0.5, wells)) ** -sampler.uniform(
        0.5, 1.8
    )
    water = sampler.lognormal_around(sampler.log_uniform(1, 80), 0.7, wells) * (
        water_decline + sampler.log_uniform(0.005, 0.2)
    )
    final = sampler.lognormal_around(sampler.log_uniform(0.15, 1.2), 0.3, wells)
    bhp = final + sampler.uniform(2, 9) * np.exp(-age / (0.7 * dewatering_months + 0.3 * ramp_months))
    recovery = np.minimum(sampler.lognormal_around(sampler.uniform(0.25, 0.75), 0.3, wells), 1)
    ultimate = (gas * (age > 0)).sum(axis=0) * DAYS_A_MONTH
    in_place = np.sqrt(ultimate * ultimate.mean()) / recovery  # rock varies less than wells do
    return PotentialProduction(gas, water, bhp, start, in_place, pumped=True)


def _draw_ages(sampler: Sampler) -> tuple[np.ndarray, np.ndarray]:
    """Draw the wells' first months, [well], and return them with the wells' mid-month ages, [month, well]."""
    wells = int(sampler.integers(1, 5)) if sampler.happens(0.15) else round(sampler.log_uniform(5, 70))
    start = sampler.start_months(wells)
    return start, np.maximum(np.arange(MONTHS)[:, None] - start + 0.5, 0)


def _draw_rate_scales(sampler: Sampler, median: float, start: np.ndarray) -> np.ndarray:
    """Draw each well's rate scale. Later wells may be better (improved design) or worse (depletion)."""
    vintage = np.exp(sampler.normal(0, 0.005) * start * min(150 / max(start.max(), 1), 1))
    return sampler.lognormal_around(median * vintage, sampler.log_uniform(0.12, 1.6), len(start))


def _draw_arps_curves(
    sampler: Sampler, months: np.ndarray, decline: float, b: float, slowest: float = 0.12
) -> np.ndarray:
    """Draw Arps curves that start at 1 and turn exponential at a terminal decline, as [month, well].

    The field's terminal decline is at most `slowest` a year.
    """
    wells = months.shape[1]
    initial = sampler.lognormal_around(decline, sampler.uniform(0.1, 0.8), wells)
    exponent = np.clip(sampler.normal(b, sampler.log_uniform(0.02, 0.35), wells), 0.02, 2)
    terminal = np.minimum(sampler.lognormal_around(sampler.log_uniform(0.015, slowest), 0.25, wells), initial)
    years = months / 12
    hyperbolic = np.minimum(years, (1 / terminal - 1 / initial) / exponent)
    return np.exp(-np.log1p(exponent * initial * hyperbolic) / exponent - terminal * (years - hyperbolic))
