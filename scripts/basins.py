"""Simulated coal basins whose futures can be run again under other decisions. The studies of decisions share them."""

import copy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cbm.production.data.field import Field
from cbm.reservoir.coal import scenario
from cbm.reservoir.coal.meters import Meters
from cbm.reservoir.coal.operations import Development
from cbm.reservoir.coal.seam import Seam, Variation, Zone
from cbm.reservoir.coal.simulator import CoalSimulator

DAYS, COLUMNS, ROWS, DIP, DEPTH = 2191, 8, 5, 4.0, 700.0
CHANNELS = ("gas", "water", "bhp")
ATTRIBUTES = ["x", "y", "depth", "thickness", "gas_content", "reservoir_pressure"]
METERS = Meters(gas=0.012, water=0.04, pressure=0.004, memory=0.75, copied_share=0.1, gaps_a_year=0.4)


@dataclass(frozen=True)
class Basin:
    field: Field
    """The records of the wells that were drilled."""
    wells: pd.DataFrame
    """Of every place in the pattern."""
    bhp: np.ndarray
    """[place]: the setting on the last day; NaN where no well was drilled."""
    simulator: CoalSimulator
    described: scenario.CoalField
    cells: pd.DataFrame
    completions: pd.DataFrame
    """Each place's position, skin and pump limit."""

    def future(self, bhp: np.ndarray, days: np.ndarray) -> np.ndarray:
        """[step, place] of m³ of gas, under pressures that broadcast to that shape. `days` is each step's length."""
        schedule = np.broadcast_to(bhp, (len(days), len(self.bhp))).copy()
        return copy.deepcopy(self.simulator).run(days, schedule).gas * days[:, None]

    def with_places(self, xy: np.ndarray) -> "Basin":
        """Add undrilled places, [place, (x, y)]. Each is stimulated like the rest, with their median skin and pump."""
        added = pd.DataFrame(xy, columns=["x", "y"]).assign(**self.completions[["skin", "pump_limit"]].median())
        completions = pd.concat([self.completions, added])
        at = self.described._locate(completions)
        simulator = self.described._build(self.cells, completions, at)
        for name in ("_state", "_guess", "_stock"):
            getattr(simulator, name)[:] = getattr(self.simulator, name)
        wells, bhp = self.cells.iloc[at][ATTRIBUTES], np.r_[self.bhp, np.full(len(xy), np.nan)]
        return replace(self, wells=wells, bhp=bhp, simulator=simulator, completions=completions)


def basin(seed: int, spacing: float = 350.0, undrilled: int = 0) -> Basin:
    """The seed draws the rock, the isotherm and how the wells are run. `spacing` is in metres."""
    random = np.random.default_rng([seed, 15])
    seam, development = _seam(random, spacing), _development(random, spacing)
    described = scenario.CoalField(seam, development, DAYS, stimulated_radius=60, stimulation=random.uniform(2, 6))
    cells, programme = seam.cells(random), development.draw(seam, DAYS, random)
    drilled = ~np.isin(np.arange(development.count), random.choice(development.count, undrilled, replace=False))
    programme = replace(programme, uptime=programme.uptime * drilled)
    at = described._locate(programme.wells)
    simulator = described._build(cells, programme.wells, at)
    readings = METERS.read(scenario._operate(simulator, programme, at), random)

    values = np.stack([readings[name] for name in CHANNELS], axis=-1).astype(np.float32)
    values[np.arange(DAYS)[:, None] < programme.wells.start.to_numpy()] = np.nan
    wells = cells.iloc[at][ATTRIBUTES].set_axis(pd.Index([f"B{number:03}" for number in range(len(at))], name="well"))
    times = pd.date_range("2015-01-01", periods=DAYS)
    field = Field(values[:, drilled], CHANNELS, times, wells[drilled], name=f"basin {seed}", simulated=True)
    bhp = np.where(drilled, programme.bhp[-1], np.nan)
    return Basin(field, wells, bhp, simulator, described, cells, programme.wells)


def _seam(random: np.random.Generator, spacing: float) -> Seam:
    langmuir_pressure, pressure = random.uniform(1.5, 3.2), random.uniform(5, 8)
    saturated = 26 * pressure / (pressure + langmuir_pressure)
    zone = Zone(
        "I",
        permeability=float(np.exp(random.uniform(np.log(0.7), np.log(6)))),
        porosity=random.uniform(0.008, 0.03),
        thickness=random.uniform(6, 15),
        gas_content=saturated * random.uniform(0.6, 0.85),
        pressure=pressure,
    )
    return Seam(
        length=COLUMNS * spacing,
        width=ROWS * spacing,
        depth=DEPTH,
        dip=(DIP, DIP),
        cell_size=50,
        zones=[zone],
        variation=Variation(0.6, 0.2, 0.15, 0.1, correlation_length=random.uniform(400, 900)),
        permeability_modulus=random.uniform(0, 0.06),
        sorption_time=random.uniform(5, 30),
        langmuir_pressure=langmuir_pressure,
        irreducible_water=random.uniform(0.3, 0.6),
    )


def _development(random: np.random.Generator, spacing: float) -> Development:
    final = random.uniform(0.35, 0.7)
    return Development(
        columns=COLUMNS,
        depths=list(DEPTH + (np.arange(ROWS) - (ROWS - 1) / 2) * spacing * np.sin(np.radians(DIP))),
        scatter=spacing / 10,
        columns_a_pad=1,
        drilling_days=(0, 900),
        infill_share=0.2,
        infill_days=(1000, 1900),
        skin=(-3.0, -1.0),
        pump_limit=(20, 80),
        drawdown_days=(60, 180),
        first_bhp=(1.6 * final, 2.4 * final),
        final_bhp=(0.7 * final, 1.3 * final),
        changes_a_year=random.uniform(0.7, 2),
        change_size=random.uniform(0.07, 0.15),
        wander=0.012,
        outages_a_year=0.7,
        outage_days=4.5,
        trips_a_year=1.5,
        pad_share=0.3,
    )
