"""Field operations: rate drift, operator changes, workovers, outages, restarts and abandonment."""

import numpy as np

from cbm.life.prior.sampler import MONTHS, PotentialProduction, Sampler, decaying_sum


def apply_operations(potential: PotentialProduction, sampler: Sampler) -> dict[str, np.ndarray]:
    """Apply random operating events and noise to a field's `potential`.

    Returns:
        The four channels of `MonthlyHistories`, by name, each [month, well] and with no gaps yet.
    """
    wells = len(potential.start)
    # One number sets how erratic a field is, because noise, step changes and outages tend to go together.
    roughness = sampler.log_uniform(0.07, 1.6)
    well_roughness = sampler.lognormal_around(roughness, sampler.uniform(0.1, 0.6), wells)
    # Some fields keep close to their potential for years, however noisy their single months are.
    steadiness = sampler.log_uniform(0.02, 0.5) if sampler.happens(0.15) else 1.0
    drift = _drift(sampler, steadiness * well_roughness, potential.start)
    marginality = _marginality(sampler, potential.gas * np.exp(drift), potential.start)
    if potential.long_lived:
        marginality *= sampler.random()
    uptime = _uptime(sampler, steadiness * well_roughness, marginality, potential)
    gas, water, bhp = _in_material_balance_time(potential, np.exp(drift) * uptime)

    previous_downtime = np.vstack([np.zeros(wells), (1 - uptime[:-1])])
    established = np.arange(MONTHS)[:, None] > potential.start + 1
    recovering = np.tanh(decaying_sum(previous_downtime * established, sampler.log_uniform(0.7, 5)) / 2)
    # After a shut-in, a pumped well must be dewatered again, while a flowing well gives flush production.
    flush = sampler.normal(-0.3 if potential.pumped else 0.15, 0.25) + sampler.normal(0, 0.25, wells)
    jitter = well_roughness * sampler.log_uniform(0.03, 0.15) * (1 + marginality) * sampler.laplace(0, 0.7, gas.shape)
    water_spread = sampler.log_uniform(0.03, 0.5)
    water_noise = water_spread * (
        sampler.autoregressive(sampler.log_uniform(0.5, 4), wells) + sampler.autoregressive(30, wells)
    )
    water_change = sampler.random() * (drift + jitter) + water_noise + 0.3 * recovering
    pressure_change = sampler.log_uniform(0.01, 0.12) * sampler.autoregressive(2, wells) + sampler.random() * (
        1 - uptime
    )
    return {
        "gas": gas * np.exp(drift + flush * recovering + jitter.clip(-2, 1)) * uptime,
        "water": water * np.exp(water_change) * uptime,
        "bhp": bhp * np.exp(pressure_change),
        "uptime": uptime,
    }


def _in_material_balance_time(potential: PotentialProduction, relative_rate: np.ndarray) -> list[np.ndarray]:
    """Return gas, water and pressure in material-balance time, so that deferred gas is produced later."""
    months = np.arange(MONTHS)
    relative_rate = relative_rate * (months[:, None] >= potential.start)
    clock = potential.start + np.maximum(np.cumsum(relative_rate, axis=0) - (relative_rate + 1) / 2, 0)
    return [
        np.column_stack([np.interp(times, months, well) for times, well in zip(clock.T, values.T, strict=True)])
        for values in (potential.gas, potential.water, potential.bhp)
    ]


def _drift(sampler: Sampler, well_roughness: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Draw the log of the actual rate divided by the potential rate, as [month, well]."""
    wells = len(well_roughness)
    begun = np.arange(MONTHS)[:, None] > start
    quick = sampler.log_uniform(0.04, 0.2) * sampler.autoregressive(sampler.log_uniform(1, 6), wells)
    slow = sampler.log_uniform(0.05, 0.4) * sampler.autoregressive(sampler.log_uniform(10, 80), wells)
    shared = sampler.log_uniform(0.02, 0.2) * sampler.autoregressive(sampler.log_uniform(3, 50), 1)
    step_sizes = sampler.laplace(-0.01, sampler.log_uniform(0.08, 0.35), begun.shape)
    step_months = sampler.events(sampler.log_uniform(0.1, 1.5), wells) * begun
    steps = decaying_sum(step_months * step_sizes, sampler.log_uniform(12, 120))
    gains = sampler.exponential(sampler.log_uniform(0.15, 0.6), begun.shape)
    workover_months = sampler.events(sampler.log_uniform(0.01, 0.25), wells) * begun
    workovers = decaying_sum(workover_months * gains, sampler.log_uniform(4, 30))
    drift = np.minimum(well_roughness, 1.6) * (quick + slow + shared + steps + workovers)
    # A worn pump or a blocked screen holds a well back until it is repaired.
    faults = sampler.events(sampler.log_uniform(0.03, 0.6) * well_roughness * begun, wells)
    impaired = _downtime(sampler, faults, sampler.log_uniform(2, 12), 0.8)
    drift -= impaired * sampler.lognormal_around(sampler.log_uniform(0.3, 1), 0.6, wells)
    if sampler.happens(0.3):  # fines, scale or liquid loading choke some wells for good
        onset = start + sampler.exponential(sampler.log_uniform(30, 300), wells)
        months_since_onset = np.maximum(np.arange(MONTHS)[:, None] - onset, 0)
        choking = months_since_onset / sampler.lognormal_around(sampler.log_uniform(3, 40), 0.6, wells)
        drift += np.minimum(well_roughness, 1) * sampler.exponential(1, wells) * np.expm1(-choking)
    return np.minimum(drift, 1.5)


def _marginality(sampler: Sampler, gas: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Return the economic limit divided by the rate, up to 2, as [month, well].

    In a well's first five years, its best future rate is used, so that a well is not abandoned while ramping up.
    """
    age = np.arange(MONTHS)[:, None] - start
    best = np.where(age >= 0, gas, 0).max(axis=0)
    usual_best = np.sqrt(best * np.median(best))
    limit = sampler.lognormal_around(sampler.log_uniform(0.001, 0.06) * usual_best, 0.6, len(start))
    best_future_rate = np.maximum.accumulate(gas[::-1], axis=0)[::-1]
    judged_rate = np.where(age < 60, best_future_rate, gas)
    return np.minimum(limit / (judged_rate + 1e-9), 2) * (age > 3)


def _uptime(
    sampler: Sampler, well_roughness: np.ndarray, marginality: np.ndarray, potential: PotentialProduction
) -> np.ndarray:
    wells = len(well_roughness)
    start = potential.start
    begun = np.arange(MONTHS)[:, None] >= start
    outage_factor = well_roughness * (1 + 2 * marginality) * begun
    short_starts = sampler.events(sampler.log_uniform(0.5, 6) * outage_factor, wells)
    short = _downtime(sampler, short_starts, sampler.log_uniform(0.05, 0.3), 1.0)
    long_starts = sampler.events(sampler.log_uniform(0.01, 0.4) * outage_factor, wells)
    long = _downtime(sampler, long_starts, sampler.log_uniform(1, 6), 1.2)
    field_starts = sampler.events(sampler.log_uniform(0.02, 0.6), 1)
    whole_field = _downtime(sampler, field_starts, sampler.log_uniform(0.05, 0.5), 0.8)
    # A pump that fails is replaced, while a well that flows by itself may never flow again.
    failures = sampler.log_uniform(0.0003, 0.04 if potential.pumped else 0.3) * well_roughness * begun
    abandoned = sampler.log_uniform(0.1, 1.5) * marginality**3
    mortality = sampler.log_uniform(0.001, 0.1) if sampler.happens(0.85 if potential.long_lived else 0.25) else 1.0
    dead = _downtime(sampler, sampler.events(mortality * (failures + abandoned), wells), 10 * MONTHS, 0.0)
    if potential.long_lived:  # a well may stand idle for years, for want of a market or a repair, and then return
        idle_starts = sampler.events(sampler.log_uniform(0.005, 0.1) * outage_factor, wells)
        long = np.maximum(long, _downtime(sampler, idle_starts, sampler.log_uniform(8, 40), 0.9))
    uptime = (1 - short) * (1 - long) * (1 - whole_field) * (1 - dead)
    if sampler.happens(0.65):  # records are by calendar month, so a well's first month is partial
        uptime[start, np.arange(wells)] *= sampler.uniform(0.03, 1, wells)
    return np.where(uptime > 0.01, uptime, 0)


def _downtime(sampler: Sampler, begins: np.ndarray, median: float, spread: float) -> np.ndarray:
    """Return the fraction of each month lost to outages, [month, well]. Their lengths in months are lognormal."""
    month, well = np.nonzero(begins)
    first = month + sampler.random(len(month))
    last = np.minimum(first + sampler.lognormal_around(median, spread, len(month)), MONTHS)
    changes = np.zeros((MONTHS + 2, begins.shape[1]))
    for time, sign in ((first, 1), (last, -1)):
        whole = time.astype(int)
        np.add.at(changes, (whole, well), sign * (1 - (time - whole)))
        np.add.at(changes, (whole + 1, well), sign * (time - whole))
    return np.cumsum(changes[:MONTHS], axis=0).clip(0, 1)
