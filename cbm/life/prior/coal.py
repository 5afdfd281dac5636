"""Coal fields from the simulator: radial wells on a square pattern, whose outer rings trade water and gas."""

import numpy as np

from cbm.life.histories import DAYS_A_MONTH
from cbm.life.prior.chance import MONTHS, Chance, Potential, fading
from cbm.reservoir import isotherm
from cbm.reservoir.coal import radial

RINGS = 8
TOLERANCE = 1e-4
STEP_MONTHS = np.repeat([1, 3, 12], [144, 32, 40])
"""Longer once the wells change slowly. They add up to MONTHS."""


def coal_field(chance: Chance) -> Potential:
    rows, columns = chance.integers(1, 6), chance.integers(1, 9)
    places = int(rows * columns)
    permeability = chance.between(0.08, 30)
    area = (300 * permeability**0.18 * chance.lognormal(0, 0.35)) ** 2
    wells = _wells(chance, places, permeability, area)
    start = np.minimum(chance.starts(places), 130)
    # Places left undrilled feed their neighbours, as the coal beyond a field's edge does.
    drilled = chance.random(places) >= chance.uniform(-0.2, 0.35)
    drilled[start.argmin()] = True
    schedule = np.where(drilled, _pressures(chance, wells, start), np.nan)

    number = np.arange(places).reshape(rows, columns)
    pairs = [(number[:, :-1], number[:, 1:]), (number[:-1], number[1:])]
    neighbours = np.vstack([np.column_stack([first.ravel(), second.ravel()]) for first, second in pairs])
    touching = neighbours[chance.random(len(neighbours)) < chance.uniform(0.4, 1.3)]  # the others have a fault between
    first_months = np.cumsum(STEP_MONTHS) - STEP_MONTHS
    simulator = radial.simulator(wells, RINGS, TOLERANCE, touching)
    rates = simulator.run(STEP_MONTHS * DAYS_A_MONTH, schedule[first_months])

    middles = first_months + (STEP_MONTHS - 1) / 2
    gas, water, bhp = (
        np.column_stack([np.interp(np.arange(MONTHS), middles, well) for well in np.maximum(values, 0).T[drilled]])
        for values in (rates.gas, rates.water, rates.bhp)
    )
    if chance.happens(0.4):  # an aquifer, which the simulator lacks
        water += chance.about(chance.between(0.01, 0.3), 0.5, drilled.sum()) * water.max(axis=0)
    thickness, content = np.array([(well.thickness, well.gas_content) for well in wells])[drilled].T
    return Potential(gas, water, bhp, start[drilled], isotherm.gas_in_place(area, thickness, content), pumped=True)


def _wells(chance: Chance, count: int, permeability: float, area: float) -> list[radial.RadialWell]:
    langmuir_volume, langmuir_pressure = chance.uniform(12, 36), chance.between(1, 4.5)
    pressure = chance.about(chance.between(2.5, 13), 0.03, count)
    saturation = np.minimum(chance.about(chance.uniform(0.5, 1.05), chance.between(0.015, 0.12), count), 1)
    porosity = chance.about(chance.between(0.003, 0.06), chance.uniform(0.05, 0.4), count)
    thickness = chance.about(chance.between(3, 30), chance.uniform(0.05, 0.35), count)
    radius = np.sqrt(chance.about(area, chance.uniform(0.05, 0.3), count) / np.pi)
    skin = chance.uniform(-5.5, -1) + chance.normal(0, chance.uniform(0.2, 1), count)
    water_in_place = area * np.median(thickness * porosity)
    varying = {
        "permeability": chance.about(permeability, chance.uniform(0.1, 0.9), count),
        "porosity": porosity,
        "thickness": thickness,
        "radius": radius,
        "skin": np.maximum(skin, np.log(3 * radial.WELL_RADIUS / radius)),
        "gas_content": saturation * isotherm.capacity(pressure, langmuir_volume, langmuir_pressure),
        "pressure": pressure,
        "pump_limit": chance.about(water_in_place / chance.between(200, 8000), 0.3, count),
        "stimulated_radius": chance.about(chance.uniform(0.1, 0.55), 0.25, count) * radius,
    }
    shared = {
        "stimulation": chance.between(1.5, 20) if chance.happens(0.55) else 1.0,
        "sorption_time": chance.between(1, 100),
        "permeability_modulus": chance.uniform(-0.05, 0.15),  # below zero stands for matrix shrinkage
        "langmuir_volume": langmuir_volume,
        "langmuir_pressure": langmuir_pressure,
    }
    return [radial.RadialWell(**shared, **{name: of[well] for name, of in varying.items()}) for well in range(count)]


def _pressures(chance: Chance, wells: list[radial.RadialWell], start: np.ndarray) -> np.ndarray:
    """[month, well]: a first drawdown, a slow approach to the final pressure, and operators' changes about it."""
    count, coal = len(wells), wells[0]
    content = np.median([well.gas_content for well in wells])
    desorption = float(isotherm.desorption_pressure(content, coal.langmuir_volume, coal.langmuir_pressure))
    final = chance.about(min(chance.between(0.15, 1.2), 0.55 * desorption), chance.uniform(0.05, 0.3), count)
    age = np.arange(MONTHS)[:, None] - start
    months_on = np.maximum(age, 0) + 0.5
    excess = chance.uniform(0, 0.9) * np.exp(-months_on / chance.about(chance.between(8, 120), 0.4, count))
    changes = chance.events(chance.between(0.2, 3), count) * chance.normal(0, chance.between(0.03, 0.3), age.shape)
    setting = final * np.exp(excess + fading(changes, chance.between(8, 60)))
    opening = np.exp(-months_on / chance.about(chance.between(0.5, 10), chance.uniform(0.1, 0.7), count))
    initial = np.array([well.pressure for well in wells])
    return np.where(age >= 0, np.maximum(setting + (initial - setting) * opening, isotherm.ATMOSPHERE), np.nan)
