"""Coal fields from the reservoir simulator: radial well models on a square grid, coupled through their outer rings."""

import numpy as np

from cbm.life.histories import DAYS_A_MONTH
from cbm.life.prior.sampler import MONTHS, PotentialProduction, Sampler, decaying_sum
from cbm.reservoir import isotherm
from cbm.reservoir.coal import radial

RINGS = 8
TOLERANCE = 1e-4
STEP_MONTHS = np.repeat([1, 3, 12], [144, 32, 40])
"""The simulator's time steps in months, which add up to MONTHS. They lengthen as the rates change more slowly."""


def coal_field(sampler: Sampler) -> PotentialProduction:
    """Draw a coal reservoir and a drilling pattern, simulate it, and return the drilled wells' production.

    Raises:
        NotConverged: If the simulator fails on this draw.
    """
    rows = sampler.integers(1, 6)
    columns = sampler.integers(1, 9)
    locations = int(rows * columns)
    permeability = sampler.log_uniform(0.08, 30)
    area = (300 * permeability**0.18 * sampler.lognormal(0, 0.35)) ** 2
    wells = _draw_wells(sampler, locations, permeability, area)
    start = np.minimum(sampler.start_months(locations), 130)
    # Undrilled locations feed their neighbours, as does the coal beyond the edge of a real field.
    drilled = sampler.random(locations) >= sampler.uniform(-0.2, 0.35)
    drilled[start.argmin()] = True
    schedule = np.where(drilled, _draw_pressures(sampler, wells, start), np.nan)

    number = np.arange(locations).reshape(rows, columns)
    pairs = [(number[:, :-1], number[:, 1:]), (number[:-1], number[1:])]
    neighbours = np.vstack([np.column_stack([first.ravel(), second.ravel()]) for first, second in pairs])
    # The other pairs are separated by a sealing fault.
    connected = neighbours[sampler.random(len(neighbours)) < sampler.uniform(0.4, 1.3)]
    first_months = np.cumsum(STEP_MONTHS) - STEP_MONTHS
    simulator = radial.simulator(wells, RINGS, TOLERANCE, connected)
    rates = simulator.run(STEP_MONTHS * DAYS_A_MONTH, schedule[first_months])

    midpoints = first_months + (STEP_MONTHS - 1) / 2

    def by_month(values: np.ndarray) -> np.ndarray:
        by_well = np.maximum(values, 0).T[drilled]
        return np.column_stack([np.interp(np.arange(MONTHS), midpoints, well) for well in by_well])

    gas, water, bhp = map(by_month, (rates.gas, rates.water, rates.bhp))
    if sampler.happens(0.4):  # an aquifer, which the simulator lacks
        water += sampler.lognormal_around(sampler.log_uniform(0.01, 0.3), 0.5, drilled.sum()) * water.max(axis=0)
    thickness, content = np.array([(well.thickness, well.gas_content) for well in wells])[drilled].T
    gas_in_place = isotherm.gas_in_place(area, thickness, content)
    return PotentialProduction(gas, water, bhp, start[drilled], gas_in_place, pumped=True)


def _draw_wells(sampler: Sampler, count: int, permeability: float, area: float) -> list[radial.RadialWell]:
    langmuir_volume = sampler.uniform(12, 36)
    langmuir_pressure = sampler.log_uniform(1, 4.5)
    pressure = sampler.lognormal_around(sampler.log_uniform(2.5, 13), 0.03, count)
    saturation = np.minimum(
        sampler.lognormal_around(sampler.uniform(0.5, 1.05), sampler.log_uniform(0.015, 0.12), count), 1
    )
    porosity = sampler.lognormal_around(sampler.log_uniform(0.003, 0.06), sampler.uniform(0.05, 0.4), count)
    thickness = sampler.lognormal_around(sampler.log_uniform(3, 30), sampler.uniform(0.05, 0.35), count)
    radius = np.sqrt(sampler.lognormal_around(area, sampler.uniform(0.05, 0.3), count) / np.pi)
    skin = sampler.uniform(-5.5, -1) + sampler.normal(0, sampler.uniform(0.2, 1), count)
    water_in_place = area * np.median(thickness * porosity)
    varying = {
        "permeability": sampler.lognormal_around(permeability, sampler.uniform(0.1, 0.9), count),
        "porosity": porosity,
        "thickness": thickness,
        "radius": radius,
        "skin": np.maximum(skin, np.log(3 * radial.WELL_RADIUS / radius)),
        "gas_content": saturation * isotherm.capacity(pressure, langmuir_volume, langmuir_pressure),
        "pressure": pressure,
        "pump_limit": sampler.lognormal_around(water_in_place / sampler.log_uniform(200, 8000), 0.3, count),
        "stimulated_radius": sampler.lognormal_around(sampler.uniform(0.1, 0.55), 0.25, count) * radius,
    }
    shared = {
        "stimulation": sampler.log_uniform(1.5, 20) if sampler.happens(0.55) else 1.0,
        "sorption_time": sampler.log_uniform(1, 100),
        "permeability_modulus": sampler.uniform(-0.05, 0.15),  # below zero stands for matrix shrinkage
        "langmuir_volume": langmuir_volume,
        "langmuir_pressure": langmuir_pressure,
    }
    wells = []
    for well in range(count):
        own = {name: values[well] for name, values in varying.items()}
        wells.append(radial.RadialWell(**shared, **own))
    return wells


def _draw_pressures(sampler: Sampler, wells: list[radial.RadialWell], start: np.ndarray) -> np.ndarray:
    """Draw bottom-hole pressures, [month, well]: drawdown, a slow fall to a final value, and operator changes."""
    count, coal = len(wells), wells[0]
    content = np.median([well.gas_content for well in wells])
    desorption = float(isotherm.desorption_pressure(content, coal.langmuir_volume, coal.langmuir_pressure))
    final = sampler.lognormal_around(
        min(sampler.log_uniform(0.15, 1.2), 0.55 * desorption), sampler.uniform(0.05, 0.3), count
    )
    age = np.arange(MONTHS)[:, None] - start
    months_on = np.maximum(age, 0) + 0.5
    excess = sampler.uniform(0, 0.9) * np.exp(
        -months_on / sampler.lognormal_around(sampler.log_uniform(8, 120), 0.4, count)
    )
    changes = sampler.events(sampler.log_uniform(0.2, 3), count) * sampler.normal(
        0, sampler.log_uniform(0.03, 0.3), age.shape
    )
    set_point = final * np.exp(excess + decaying_sum(changes, sampler.log_uniform(8, 60)))
    drawdown_left = np.exp(
        -months_on / sampler.lognormal_around(sampler.log_uniform(0.5, 10), sampler.uniform(0.1, 0.7), count)
    )
    initial = np.array([well.pressure for well in wells])
    return np.where(
        age >= 0, np.maximum(set_point + (initial - set_point) * drawdown_left, isotherm.ATMOSPHERE), np.nan
    )
