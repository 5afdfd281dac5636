"""What happens to wells in the field: drift, operators' steps, workovers, outages, restarts and death."""

import numpy as np

from cbm.life.prior.chance import MONTHS, Chance, Potential, fading


def operated(potential: Potential, chance: Chance) -> dict[str, np.ndarray]:
    """The channels of `Lives`, before anything is lost from the records."""
    wells = len(potential.start)
    # One number sets how rough a field is, since noise, steps and outages go together.
    roughness = chance.between(0.1, 1.6)
    temper = chance.about(roughness, chance.uniform(0.1, 0.6), wells)
    drift = _drift(chance, temper, potential.start)
    gas = potential.gas * np.exp(drift)
    weakness = _weakness(chance, gas, potential.start)
    uptime = _uptime(chance, temper, weakness, potential.start)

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
        "gas": gas * np.exp(flush * recovering + jitter.clip(-2, 1)) * uptime,
        "water": potential.water * np.exp(water_change) * uptime,
        "bhp": potential.bhp * np.exp(pressure_change),
        "uptime": uptime,
    }


def _drift(chance: Chance, temper: np.ndarray, start: np.ndarray) -> np.ndarray:
    """[month, well]: the logarithm of the rate over its potential."""
    wells = len(temper)
    begun = np.arange(MONTHS)[:, None] > start
    quick = chance.between(0.04, 0.2) * chance.wander(chance.between(1, 6), wells)
    slow = chance.between(0.05, 0.4) * chance.wander(chance.between(10, 80), wells)
    shared = chance.between(0.02, 0.2) * chance.wander(chance.between(3, 50), 1)
    step_sizes = chance.laplace(-0.03, chance.between(0.08, 0.35), begun.shape)
    steps = fading(chance.events(chance.between(0.1, 1.5), wells) * begun * step_sizes, chance.between(12, 120))
    gains = chance.exponential(chance.between(0.15, 0.6), begun.shape)
    workovers = fading(chance.events(chance.between(0.01, 0.25), wells) * begun * gains, chance.between(4, 30))
    drift = np.minimum(temper, 1.6) * (quick + slow + shared + steps + workovers)
    if chance.happens(0.4):  # fines, scale or liquid loading choke some wells for good
        onset = start + chance.exponential(chance.between(30, 300), wells)
        choking = np.maximum(np.arange(MONTHS)[:, None] - onset, 0) / chance.about(chance.between(3, 40), 0.6, wells)
        drift += np.minimum(temper, 1) * chance.exponential(1, wells) * np.expm1(-choking)
    return np.minimum(drift, 1.5)


def _weakness(chance: Chance, gas: np.ndarray, start: np.ndarray) -> np.ndarray:
    """[month, well]: the economic limit over the rate, up to 2. A well is given its first years to prove itself."""
    age = np.arange(MONTHS)[:, None] - start
    best = np.where(age >= 0, gas, 0).max(axis=0)
    usual_best = np.sqrt(best * np.median(best))
    limit = chance.about(chance.between(0.003, 0.1) * usual_best, 0.6, len(start))
    still_to_come = np.maximum.accumulate(gas[::-1], axis=0)[::-1]
    worth = np.where(age < 60, still_to_come, gas)
    return np.minimum(limit / (worth + 1e-9), 2) * (age > 3)


def _uptime(chance: Chance, temper: np.ndarray, weakness: np.ndarray, start: np.ndarray) -> np.ndarray:
    wells = len(temper)
    begun = np.arange(MONTHS)[:, None] >= start
    trouble = temper * (1 + 2 * weakness) * begun
    short = _downtime(chance, chance.events(chance.between(0.5, 6) * trouble, wells), chance.between(0.05, 0.3), 1.0)
    long = _downtime(chance, chance.events(chance.between(0.01, 0.4) * trouble, wells), chance.between(1, 6), 1.2)
    whole_field = _downtime(chance, chance.events(chance.between(0.02, 0.6), 1), chance.between(0.05, 0.5), 0.8)
    failures = chance.between(0.002, 0.15) * temper * begun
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
