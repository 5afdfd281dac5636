"""Fields drawn from decline curves: other kinds of gas well, and coal wells that the simulator's physics misses."""

import numpy as np

from cbm.life.histories import DAYS_A_MONTH
from cbm.life.prior.chance import MONTHS, Chance, Potential


def tight_field(chance: Chance) -> Potential:
    """Tight sand and shale: a steep hyperbolic decline, some of it behind a choke, and water that flows back."""
    start, age = _ages(chance)
    wells = len(start)
    plateau = chance.about(chance.between(1, 18), 0.7, wells) if chance.happens(0.35) else np.zeros(wells)
    shape = _arps(chance, np.maximum(age - plateau, 0), chance.between(0.3, 5), chance.uniform(0.6, 1.9))
    clean_up = -np.expm1(-age / chance.about(chance.between(0.05, 2), 0.8, wells))
    gas = _sizes(chance, chance.between(3e3, 3e5), start) * shape * clean_up
    flow_back = 1 + chance.between(1, 30) * (1 + age) ** -chance.uniform(0.7, 2)
    water = gas * chance.about(chance.between(3e-6, 3e-3), 0.7, wells) * flow_back
    line = chance.about(chance.between(1, 10), 0.3, wells)
    bhp = line * (1 + chance.between(1, 15) * np.exp(-age / (plateau + chance.between(1, 12))))
    return Potential(gas, water, bhp, start, np.full(wells, np.nan), pumped=False)


def conventional_field(chance: Chance) -> Potential:
    """A plateau and a near-exponential decline, which water may cut short."""
    start, age = _ages(chance)
    wells = len(start)
    decline = chance.between(0.05, 1.2)
    plateau = chance.about(chance.between(0.05, 1) * 12 / decline, 1, wells) * (chance.random(wells) < chance.random())
    shape = _arps(chance, np.maximum(age - plateau, 0), decline, chance.uniform(0, 0.9))
    breakthrough = chance.about(chance.between(1, 4) * 12 / decline, 0.9, wells)
    flooded = np.maximum(age - breakthrough, 0) / chance.about(chance.between(3, 30), 0.7, wells)
    flooded = np.minimum(flooded, 20) * (chance.random(wells) < chance.uniform(-0.2, 1.2))
    size = _sizes(chance, chance.between(3e3, 5e5), start)
    wet = 1 + chance.about(chance.between(3, 200), 1, wells) * -np.expm1(-flooded)
    water = size * np.sqrt(shape) * chance.about(chance.between(2e-6, 2e-4), 1, wells) * wet
    bhp = chance.about(chance.between(4, 35), 0.3, wells) * (0.2 + 0.8 * np.sqrt(shape) * np.exp(-age / 200))
    return Potential(size * shape * np.exp(-flooded), water, bhp, start, np.full(wells, np.nan), pumped=False)


def ramping_field(chance: Chance) -> Potential:
    """Coal wells: a wait for gas, a climb, a plateau and a slow decline. Many first pass a peak, and settle."""
    start, age = _ages(chance)
    wells = len(start)
    unlike = chance.uniform(0.2, 0.9)
    wait = chance.about(chance.between(0.3, 14), unlike, wells) * (chance.random(wells) < chance.uniform(0, 1.5))
    climb = chance.about(chance.between(1, 24), unlike, wells)
    flowing = np.maximum(age - wait, 0)
    rise = -np.expm1(-((flowing / climb) ** chance.uniform(0.7, 2)))
    plateau = chance.about(chance.between(1, 60), 0.6, wells)
    declining = np.maximum(flowing - 1.5 * climb - plateau, 0)
    shape = rise * _arps(chance, declining, chance.between(0.03, 0.45), chance.uniform(0, 1.2))
    if chance.happens(0.65):  # the fractured coal gives up its gas first
        early = chance.about(chance.between(0.3, 3), chance.uniform(0.3, 1), wells)
        lasting = chance.about(chance.between(3, 30), 0.5, wells)
        shape += early * np.expm1(-flowing / np.minimum(climb, lasting / 4)) ** 2 * np.exp(-flowing / lasting)
    gas = _sizes(chance, chance.between(200, 1.2e4), start) * shape
    drained = (1 + age / chance.about(chance.between(2, 24), 0.5, wells)) ** -chance.uniform(0.5, 1.8)
    water = chance.about(chance.between(1, 80), 0.7, wells) * (drained + chance.between(0.005, 0.2))
    final = chance.about(chance.between(0.15, 1.2), 0.3, wells)
    bhp = final + chance.uniform(2, 9) * np.exp(-age / (0.7 * wait + 0.3 * climb))
    recovery = np.minimum(chance.about(chance.uniform(0.25, 0.75), 0.3, wells), 1)
    ultimate = (gas * (age > 0)).sum(axis=0) * DAYS_A_MONTH
    in_place = np.sqrt(ultimate * ultimate.mean()) / recovery  # rock varies less than wells do
    return Potential(gas, water, bhp, start, in_place, pumped=True)


def _ages(chance: Chance) -> tuple[np.ndarray, np.ndarray]:
    """[well] of starts, and [month, well] of ages in the middle of each month."""
    wells = int(chance.integers(1, 5)) if chance.happens(0.15) else round(chance.between(5, 70))
    start = chance.starts(wells)
    return start, np.maximum(np.arange(MONTHS)[:, None] - start + 0.5, 0)


def _sizes(chance: Chance, median: float, start: np.ndarray) -> np.ndarray:
    """Later wells may be better, by design, or worse, by depletion."""
    return chance.about(median * np.exp(chance.normal(0, 0.005) * start), chance.between(0.12, 1.6), len(start))


def _arps(chance: Chance, months: np.ndarray, decline: float, b: float) -> np.ndarray:
    """Each well's own curve about the field's, from 1, turning exponential at a terminal decline."""
    wells = months.shape[1]
    initial = chance.about(decline, chance.uniform(0.1, 0.8), wells)
    exponent = np.clip(chance.normal(b, chance.uniform(0.05, 0.35), wells), 0.02, 2)
    terminal = np.minimum(chance.about(chance.between(0.03, 0.12), 0.25, wells), initial)
    years = months / 12
    hyperbolic = np.minimum(years, (1 / terminal - 1 / initial) / exponent)
    return np.exp(-np.log1p(exponent * initial * hyperbolic) / exponent - terminal * (years - hyperbolic))
