"""Whole made-up fields, as their owners would have recorded them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import numpy as np

from cbm.life import series
from cbm.life.histories import MonthlyHistories
from cbm.life.prior import curves
from cbm.life.prior.chance import MONTHS, Chance, Potential
from cbm.life.prior.coal import coal_field
from cbm.life.prior.operations import operated
from cbm.reservoir.implicit import NotConverged

MIX = (
    (coal_field, 2),
    (curves.ramping_field, 1),
    (curves.tight_field, 1),
    (curves.conventional_field, 1),
    (coal_field, 2),
    (curves.ramping_field, 1),
    (curves.tight_field, 1),
    (curves.ramping_field, 1),
)
"""The kinds in turn, each with the number of times that it is operated anew: simulating is the costly part."""
KEPT = {"water": 0.65, "bhp": 0.5, "uptime": 0.6, "gas_in_place": 0.65}
"""The share of fields that have each input."""
LEAST_RATE = 100.0
"""m³/d that a field's median well must reach for anyone to have developed it."""


def fields(seed: int) -> Iterator[MonthlyHistories]:
    """Without end."""
    for number in count():
        chance = Chance(seed, number)
        kind, uses = MIX[number % len(MIX)]
        with suppress(NotConverged):
            potential = kind(chance)
            if np.median(potential.gas[:180].max(axis=0)) > LEAST_RATE:
                yield from (recorded(potential, chance) for _ in range(uses))


def recorded(potential: Potential, chance: Chance) -> MonthlyHistories:
    channels = operated(potential, chance)
    wells, months = len(potential.start), np.arange(MONTHS)[:, None]
    gas = channels["gas"]
    gas[gas < chance.between(1e-4, 1e-2) * np.median(gas.max(axis=0))] = 0  # too little for the meter
    if chance.happens(0.2):  # water is booked by the load, or for some wells only
        booked = chance.random(gas.shape) < chance.about(chance.uniform(0.5, 2), 0.7, wells)
        channels["water"] = channels["water"] * booked * (chance.random(wells) < 0.85)

    # The size of a field's wells hints at their kind, and must not be more than a hint.
    resized = chance.between(0.01, 100) if chance.happens(0.15) else 1.0
    channels["gas"] = resized * gas

    lost = months < potential.start
    if chance.happens(0.5):  # a dead well drops out of the records
        last_gas = np.maximum(series.last_index(gas > 0)[-1], potential.start)
        lost |= months > last_gas + chance.exponential(chance.between(0.5, 24), wells)
    if chance.happens(0.15):  # the records begin with first gas
        lost |= series.last_index(gas > 0) < 0
    if chance.happens(0.25):
        lost |= chance.random(gas.shape) < chance.between(0.005, 0.1)
    if chance.happens(0.1):  # idle months have no row
        lost |= channels["uptime"] == 0
    channels = {name: np.where(lost, np.nan, values) for name, values in channels.items()}
    if chance.happens(0.08):  # a table with a column for each well, filled with zeros before it starts
        early = (months < potential.start) & (potential.start < 24)
        channels |= {name: np.where(early, 0, channels[name]) for name in ("gas", "water", "uptime")}
    if chance.happens(0.2):
        channels["bhp"][:, chance.random(wells) < 0.4] = np.nan

    nowhere = np.full(wells, np.nan)
    names = tuple(map(str, range(wells)))
    lives = MonthlyHistories(
        **channels, names=names, gas_in_place=resized * _estimate(potential, chance), x=nowhere, y=nowhere
    )
    lives = lives.without(*(name for name, share in KEPT.items() if not chance.happens(share)))
    first = round(chance.between(3, 150)) if chance.happens(0.25) else 0  # the wells are older than the records
    return lives.during(max(first, min(lives.start.min(), 150)), MONTHS)


def _estimate(potential: Potential, chance: Chance) -> np.ndarray:
    """Gas in place as an engineer would state it. Wells far apart are credited with coal that they never drain."""
    error = chance.between(1.5, 50) if chance.happens(0.1) else chance.lognormal(0, 0.2)
    return chance.about(error * potential.gas_in_place, chance.uniform(0.02, 0.2), len(potential.start))
