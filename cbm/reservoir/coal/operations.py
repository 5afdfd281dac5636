"""Where the wells are and how they are run: listed one by one, or drawn for a whole field."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from cbm.errors import UserError
from cbm.reservoir.coal.checks import numbers, span, within
from cbm.reservoir.coal.fluids import HIGHEST_PRESSURE
from cbm.reservoir.coal.seam import Seam
from cbm.reservoir.isotherm import ATMOSPHERE

COLUMNS = ["x", "y", "skin", "pump_limit", "start"]


@dataclass(frozen=True)
class Programme:
    """Arrays are [day, well], with the first day at 0."""

    wells: pd.DataFrame
    """COLUMNS, indexed by name. `start` is the first day's place in the arrays."""
    bhp: np.ndarray
    uptime: np.ndarray
    opening: np.ndarray
    """Operators open a well gently: its pressure is this share of the way from `bhp` to the one it opened at."""
    restarting: np.ndarray
    """The same after an outage, towards the pressure that built up during it."""


@dataclass(frozen=True)
class Well:
    name: str
    x: float
    y: float
    bhp: Sequence[Sequence[float]]
    """[day, MPa absolute] points, joined by straight lines. The well opens on the first one's day, counted from 1."""
    skin: float = 0.0
    pump_limit: float = np.inf  # m³/d of water
    shut_ins: Sequence[Sequence[int]] = ()  # [first day, last day]

    def __post_init__(self) -> None:
        where = f"Well {self.name}"
        within(self, where, x=(-1e6, 1e6), y=(-1e6, 1e6), skin=(-10, 100), pump_limit=(1e-3, np.inf))
        days, pressures = numbers(self.bhp, (-1, 2), f"{where}: bhp", "[[day, MPa], ...]").T
        if not len(days) or (np.diff(days) <= 0).any() or pressures.min() < 0.02 or pressures.max() > HIGHEST_PRESSURE:
            raise UserError(
                f"{where}: bhp needs rising days, and absolute pressures of 0.02 to {HIGHEST_PRESSURE:g} MPa."
            )
        first, last = numbers(self.shut_ins, (-1, 2), f"{where}: shut_ins", "[[first day, last day], ...]").T
        if (last < first).any():
            raise UserError(f"{where}: a shut-in ends before it starts. Write each as [first day, last day].")


def listed(wells: Sequence[Well], days: int) -> Programme:
    day = np.arange(1, days + 1)
    table = pd.DataFrame(wells).astype({"name": str}).set_index("name")
    if table.index.has_duplicates:
        raise UserError(f"Two wells are named {table.index[table.index.duplicated()][0]}. Give each its own name.")
    table["start"] = [np.searchsorted(day, well.bhp[0][0]) for well in wells]
    if (late := table.start >= days).any():
        raise UserError(f"Well {late.idxmax()} opens after the last day, {days}. Raise days, or open it sooner.")
    bhp = np.column_stack([np.interp(day, *np.transpose(well.bhp)) for well in wells])
    uptime = (day[:, None] > table.start.to_numpy()).astype(float)
    for number, well in enumerate(wells):
        for first, last in well.shut_ins:
            uptime[(day >= first) & (day <= last), number] = 0
    return Programme(table[COLUMNS], bhp, uptime, np.zeros_like(bhp), np.zeros_like(bhp))


@dataclass(frozen=True)
class Development:
    """Rows of wells along strike, drilled from pads. Pairs of numbers are ranges that each well draws from."""

    columns: int
    depths: Sequence[float]  # m, of each row
    scatter: float  # m by which a well may miss its place, each way in the seam
    columns_a_pad: int
    drilling_days: tuple[float, float]  # when pads come on line
    infill_share: float
    infill_days: tuple[float, float]
    skin: tuple[float, float]
    pump_limit: tuple[float, float]
    drawdown_days: tuple[float, float]  # time constant of the first drawdown
    first_bhp: tuple[float, float]  # MPa that the first drawdown heads for
    final_bhp: tuple[float, float]  # MPa that the operators' changes head for
    changes_a_year: float
    change_size: float  # standard deviation of the logarithm of a new setting
    wander: float  # likewise, of the pressure about its setting
    outages_a_year: float
    outage_days: float  # median
    trips_a_year: float  # stops for part of a day
    pad_share: float  # of outages and trips, that stop the whole pad

    def __post_init__(self) -> None:
        within(self, "wells", columns=(1, 1000), scatter=(0, 1000), columns_a_pad=(1, 1000), infill_share=(0, 1))
        within(self, "wells", changes_a_year=(0, 52), change_size=(0, 1), wander=(0, 0.5), pad_share=(0, 1))
        within(self, "wells", outages_a_year=(0, 52), outage_days=(1, 365), trips_a_year=(0, 365))
        span(self, "wells", drilling_days=(0, 1e5), infill_days=(0, 1e5), drawdown_days=(1, 1e4), skin=(-10, 100))
        pressures = (ATMOSPHERE, HIGHEST_PRESSURE)
        span(self, "wells", pump_limit=(1e-3, 1e5), first_bhp=pressures, final_bhp=pressures)
        if not len(numbers(self.depths, (-1,), "wells: depths", "[metres, ...], one for each row")):
            raise UserError("wells: depths is empty. Give the depth of each row of wells.")

    @property
    def count(self) -> int:
        return int(self.columns) * len(self.depths)

    def draw(self, seam: Seam, days: int, random: np.random.Generator) -> Programme:
        if min(seam.dip) < 1:
            raise UserError("Rows of wells are placed by depth, so the seam must dip. For a flat one, list the wells.")
        n = self.count
        column, row = np.divmod(np.arange(n), len(self.depths))
        pad = column // int(self.columns_a_pad)
        x = (column + 0.5) * seam.length / self.columns + random.uniform(-self.scatter, self.scatter, n)
        down = (np.array(self.depths)[row] - seam.depth) / np.sin(seam.slope(x))
        y = -(down + random.uniform(-self.scatter, self.scatter, n)) * np.cos(seam.slope(x))
        start = random.uniform(*self.drilling_days, pad.max() + 1)[pad] + random.uniform(0, 45, n)
        start = np.where(random.random(n) < self.infill_share, random.uniform(*self.infill_days, n), start)
        start = np.minimum(start - start.min(), days - 1).astype(int)
        columns = (x, y, random.uniform(*self.skin, n), random.uniform(*self.pump_limit, n), start)
        wells = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), [f"B{i + 1:03}" for i in range(n)])

        age = np.arange(days)[:, None] - start
        uptime = np.where(age >= 0, self._stops(pad, days, random), 0.0)
        opening = np.exp(-(np.maximum(age, 0) + 1) / random.uniform(*self.drawdown_days, n))
        bhp = np.column_stack([self._pressures(ages, random) for ages in age.T])
        return Programme(wells, bhp, uptime, opening, _restarting((uptime == 0) & (age >= 0)))

    def _stops(self, pad: np.ndarray, days: int, random: np.random.Generator) -> np.ndarray:
        def uptime(count: int, share: float) -> np.ndarray:
            trips, outages = share * self.trips_a_year / 365, share * self.outages_a_year / 365
            up = np.where(random.random((days, count)) < trips, random.uniform(0.05, 0.9, (days, count)), 1.0)
            for day, unit in np.argwhere(random.random((days, count)) < outages):
                up[day : day + round(np.clip(self.outage_days * random.lognormal(0, 1.5), 1, 180)), unit] = 0
            return up

        return uptime(len(pad), 1 - self.pad_share) * uptime(pad.max() + 1, self.pad_share)[:, pad]

    def _pressures(self, age: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Settings held for months, each a quarter of the way nearer the final one, and the wander about them."""
        first, final = np.log([random.uniform(*self.first_bhp), random.uniform(*self.final_bhp)])
        changes = np.cumsum((random.random(len(age)) < self.changes_a_year / 365) & (age > 0))
        surprises = np.r_[first - final, random.normal(0, self.change_size, changes[-1])]
        setting = final + lfilter([1], [1, -0.75], surprises)[changes]
        setting = lfilter([0.1], [1, -0.9], setting - first) + first  # a change takes some ten days
        shocks = random.standard_t(4, len(age)) / np.sqrt(2)  # of unit variance
        wander = lfilter([np.sqrt(1 - 0.95**2)], [1, -0.95], shocks)
        return np.maximum(np.exp(setting + self.wander * random.lognormal(0, 0.5) * wander), ATMOSPHERE)


def _restarting(out: np.ndarray) -> np.ndarray:
    """After an outage the drawdown is built up again over about half as long as the outage lasted."""
    held = np.zeros(out.shape)
    for well in range(out.shape[1]):
        switches = np.flatnonzero(np.diff(out[:, well], prepend=False, append=False))
        for stop, restart in switches.reshape(-1, 2):
            days_since = np.arange(1, len(held) - restart + 1)
            build_up_days = 1 + min(restart - stop, 60) / 2
            held[restart:, well] = np.exp(-days_since / build_up_days)
    return held
