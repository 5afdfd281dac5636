"""What happens to wells in the field: drift, operators' steps, workovers, outages, restarts and death."""

import numpy as np

from cbm.life.prior.chance import MONTHS, Chance, Potential, fading


def operated(potential: Potential, chance: Chance) -> dict[str, np.ndarray]:
    """The channels of `MonthlyHistories`, before anything is lost from the records."""
    wells = len(potential.start)
    # One number sets how rough a field is, since noise, steps and outages go together.
    roughness = chance.between(0.07, 1.6)
    temper = chance.about(roughness, chance.uniform(0.1, 0.6), wells)
    drift = _drift(chance, temper, potential.start)
    weakness = _weakness(chance, potential.gas * np.exp(drift), potential.start)
    uptime = _uptime(chance, temper, weakness, potential)
    gas, water, bhp = _depleted(potential, np.exp(drift) * uptime)

    stopped_before = np.vstack([np.zeros(wells), (1 - uptime[:-1])]) * (
        np.arange(MONTHS)[:, None] > potential.start + 1
    )
    recovering = np.tanh(fading(stopped_before, chance.between(0.7, 5)) / 2)
    flush = chance.normal(-0.3 if potential.pumped else 0.15, 0.25) + chance.normal(0, 0.25, wells)
    jitter = temper * chance.between(0.03, 0.15) * (1 + weakness) * chance.laplace(0, 0.7, gas.shape)
    water_noise = chance.between(0.03, 0.5) * (chance.wander(chance.between(0.5, 4), wells) + chance.wander(30, wells))
    water_change = chance.random() * (drift + jitter) + water_noise + 0.3 * recovering
    pressure_change = chance.between(0.01, 0.12) * chance.wander(2, wells) + chance.random() * (1 - uptime)
    return {
        "gas": gas * np.exp(drift + flush * recovering + jitter.clip(-2, 1)) * uptime,
        "water": water * np.exp(water_change) * uptime,
        "bhp": bhp * np.exp(pressure_change),
        "uptime": uptime,
    }


def _depleted(potential: Potential, pace: np.ndarray) -> list[np.ndarray]:
    """Gas, water and pressure in material-balance time: gas that is held back is still there to be made later."""
    months = np.arange(MONTHS)
    pace = pace * (months[:, None] >= potential.start)
    clock = potential.start + np.maximum(np.cumsum(pace, axis=0) - (pace + 1) / 2, 0)
    return [
        np.column_stack([np.interp(times, months, well) for times, well in zip(clock.T, values.T, strict=True)])
        for values in (potential.gas, potential.water, potential.bhp)
    ]


def _drift(chance: Chance, temper: np.ndarray, start: np.ndarray) -> np.ndarray:
    """[month, well]: the logarithm of the rate over its potential."""
    wells = len(temper)
    begun = np.arange(MONTHS)[:, None] > start
    quick = chance.between(0.04, 0.2) * chance.wander(chance.between(1, 6), wells)
    slow = chance.between(0.05, 0.4) * chance.wander(chance.between(10, 80), wells)
    shared = chance.between(0.02, 0.2) * chance.wander(chance.between(3, 50), 1)
    step_sizes = chance.laplace(-0.01, chance.between(0.08, 0.35), begun.shape)
    steps = fading(chance.events(chance.between(0.1, 1.5), wells) * begun * step_sizes, chance.between(12, 120))
    gains = chance.exponential(chance.between(0.15, 0.6), begun.shape)
    workovers = fading(chance.events(chance.between(0.01, 0.25), wells) * begun * gains, chance.between(4, 30))
    drift = np.minimum(temper, 1.6) * (quick + slow + shared + steps + workovers)
    # A worn pump or a blocked screen holds a well back until it is repaired.
    faults = chance.events(chance.between(0.03, 0.6) * temper * begun, wells)
    drift -= _downtime(chance, faults, chance.between(2, 12), 0.8) * chance.about(chance.between(0.3, 1), 0.6, wells)
    if chance.happens(0.3):  # fines, scale or liquid loading choke some wells for good
        onset = start + chance.exponential(chance.between(30, 300), wells)
        choking = np.maximum(np.arange(MONTHS)[:, None] - onset, 0) / chance.about(chance.between(3, 40), 0.6, wells)
        drift += np.minimum(temper, 1) * chance.exponential(1, wells) * np.expm1(-choking)
    return np.minimum(drift, 1.5)


def _weakness(chance: Chance, gas: np.ndarray, start: np.ndarray) -> np.ndarray:
    """[month, well]: the economic limit over the rate, up to 2. A well is given its first years to prove itself."""
    age = np.arange(MONTHS)[:, None] - start
    best = np.where(age >= 0, gas, 0).max(axis=0)
    usual_best = np.sqrt(best * np.median(best))
    limit = chance.about(chance.between(0.001, 0.06) * usual_best, 0.6, len(start))
    still_to_come = np.maximum.accumulate(gas[::-1], axis=0)[::-1]
    worth = np.where(age < 60, still_to_come, gas)
    return np.minimum(limit / (worth + 1e-9), 2) * (age > 3)


def _uptime(chance: Chance, temper: np.ndarray, weakness: np.ndarray, potential: Potential) -> np.ndarray:
    wells, start = len(temper), potential.start
    begun = np.arange(MONTHS)[:, None] >= start
    trouble = temper * (1 + 2 * weakness) * begun
    short = _downtime(chance, chance.events(chance.between(0.5, 6) * trouble, wells), chance.between(0.05, 0.3), 1.0)
    long = _downtime(chance, chance.events(chance.between(0.01, 0.4) * trouble, wells), chance.between(1, 6), 1.2)
    whole_field = _downtime(chance, chance.events(chance.between(0.02, 0.6), 1), chance.between(0.05, 0.5), 0.8)
    # A pump that fails is replaced, while a well that flows by itself may never flow again.
    failures = chance.between(0.0003, 0.04 if potential.pumped else 0.3) * temper * begun
    abandoned = chance.between(0.1, 1.5) * weakness**3
    dead = _downtime(chance, chance.events(failures + abandoned, wells), 10 * MONTHS, 0.0)
    uptime = (1 - short) * (1 - long) * (1 - whole_field) * (1 - dead)
    if chance.happens(0.65):  # calendar months, of which the first is a part
        uptime[start, np.arange(wells)] *= chance.uniform(0.03, 1, wells)
    return np.where(uptime > 0.01, uptime, 0)


def _downtime(chance: Chance, begins: np.ndarray, median: float, spread: float) -> np.ndarray:
    """[month, well]: the share of each month inside outages, whose lengths in months are lognormal."""
    month, well = np.nonzero(begins)
    first = month + chance.random(len(month))
    last = np.minimum(first + chance.about(median, spread, len(month)), MONTHS)
    changes = np.zeros((MONTHS + 2, begins.shape[1]))
    for time, sign in ((first, 1), (last, -1)):
        whole = time.astype(int)
        np.add.at(changes, (whole, well), sign * (1 - (time - whole)))
        np.add.at(changes, (whole + 1, well), sign * (time - whole))
    return np.cumsum(changes[:MONTHS], axis=0).clip(0, 1)
