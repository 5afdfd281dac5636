"""History matching: the radial well that best gives a well's gas and water under its recorded pressures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np
from scipy.optimize import least_squares

from cbm.reservoir import isotherm
from cbm.reservoir.coal.fluids import HIGHEST_PRESSURE
from cbm.reservoir.coal.radial import RadialWell, simulator

RINGS, STRETCHES, TOLERANCE, TRIALS = 10, 32, 1e-4, 20
RECENT = 7.0
"""Days of flow whose medians are the present rates and pressure."""
WEIGHTS = np.array([1.0, 0.4])
"""Of gas and of water."""
PULL = 0.01 / np.array([2.0, 1.0, 1.0, 0.5, 0.5])
"""Towards the first guess: a misfit of 2% in one stretch costs as much as straying by the divisor."""
NUDGE = 0.02
GROWTH = 0.05
"""A time step of `difference` is this share of the time since the pressure last changed."""


@dataclass(frozen=True)
class History:
    """A well's records in stretches of time, short at both ends of its life. Means are over flowing steps."""

    days: np.ndarray
    bhp: np.ndarray
    """NaN for a stretch that was mostly shut in."""
    rates: np.ndarray
    """[stretch, (gas, water)], NaN where not measured."""


def condense(rates: np.ndarray, bhp: np.ndarray, flowing: np.ndarray, step: float) -> History:
    """From [step] records up to the last one that flowed. At least one flowing step must have a pressure."""
    count = np.flatnonzero(flowing)[-1] + 1
    known = np.flatnonzero(flowing & np.isfinite(bhp))
    records = np.column_stack([rates[:count], np.interp(np.arange(count), known, bhp[known])])
    records[~flowing[:count]] = np.nan
    recent = max(round(RECENT / step), 1)
    early = max(count - recent, 0)
    starts = np.unique(np.round(early * (1 - np.cos(np.linspace(0, np.pi, STRETCHES))) / 2).astype(int))
    lengths, counts = np.diff(starts, append=count), np.add.reduceat(np.isfinite(records), starts)
    means = np.add.reduceat(np.nan_to_num(records), starts) / np.where(counts > 0, counts, np.nan)
    means[counts[:, 2] < lengths / 2] = np.nan
    for column, values in enumerate(records[_restart(records[:, 0], flowing[:count], recent) :].T):
        if len(values := values[np.isfinite(values)]):
            means[-1, column] = np.median(values[-recent:])
    return History(lengths * step, np.clip(means[:, 2], 0.02, 0.9 * HIGHEST_PRESSURE), means[:, :2])


def _restart(gas: np.ndarray, flowing: np.ndarray, recent: int) -> int:
    """The first step of the present run, if the well has just come back at more than its last steps' median; else 0."""
    measured = gas[np.isfinite(gas)]
    if len(measured) <= recent or not np.median(measured[-recent:]) < measured[-1] <= 1.5 * measured[:-recent].max():
        return 0  # above that, it is more likely a spike
    stopped = ~flowing | (gas < measured[-1] / 3)
    first = len(gas) - int(stopped[::-1].argmax())
    lasted = first >= recent and stopped[first - recent : first].all()
    return first if lasted and len(gas) - first < recent else 0


def match(history: History, template: RadialWell, infill: bool = False) -> RadialWell:
    """Fit permeability, porosity, skin, gas content, initial pressure and thickness; the rest is `template`'s.

    Rates go in proportion to thickness, so each trial's best thickness needs no search. The trial and its five
    neighbours that give the Jacobian are solved side by side, in one run. With `infill`, the search starts from coal
    that other wells have drawn down to the first pressures on record.
    """
    measured = np.isfinite(history.rates) & (np.nan_to_num(history.rates).sum(axis=0) > 0)
    roots = np.sqrt(np.where(measured, history.rates, 0))  # errors in square roots suit a rise from zero
    usual = np.maximum(roots.sum(axis=0) / np.maximum(measured.sum(axis=0), 1), 1e-9)
    weights = measured * WEIGHTS / usual * np.linspace(0.3, 1, len(roots) + 1)[1:, None]
    target = (weights * roots).ravel()

    def well(x: np.ndarray, thickness: float = template.thickness) -> RadialWell:
        permeability, porosity, _, desorption, pressure = np.exp(x).tolist()
        content = isotherm.capacity(min(desorption, pressure), template.langmuir_volume, template.langmuir_pressure)
        fitted = {"permeability": permeability, "porosity": porosity, "gas_content": float(content)}
        return replace(template, **fitted, skin=float(x[2]), pressure=pressure, thickness=thickness)

    def misfits(points: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """[point, record], and each point's best thickness."""
        bhp = np.repeat(history.bhp[:, None], len(points), axis=1)
        run = simulator([well(x) for x in points], RINGS, TOLERANCE).run(history.days, bhp)
        rates = np.stack([run.gas.T, run.water.T], axis=-1)
        shapes = (weights * np.sqrt(rates)).reshape(len(points), -1)
        scale = (shapes @ target + 1e-12) / ((shapes**2).sum(axis=1) + 1e-12)
        apart = scale[:, None] * shapes - target
        apart /= (1 + (apart / 0.1) ** 2) ** 0.25  # large misfits count by size, not by square
        return np.hstack([apart, PULL * (np.array(points) - guess)]), template.thickness * scale**2

    @lru_cache(maxsize=TRIALS)
    def trial(*x: float) -> tuple[np.ndarray, np.ndarray, float]:
        found, thickness = misfits([np.array(x), *(x + NUDGE * np.eye(len(x)))])
        return found[0], (found[1:] - found[0]).T / NUDGE, float(thickness[0])

    guess, lower, upper = _first_guess(history, template, infill)
    shifts = product((-2.0, 0.0, 2.0), [0.0], [0.0], (0.0,) if infill else (0.0, 0.7))
    starts = [np.clip(guess + np.array([*shift, shift[-1] / 2]), lower + NUDGE, upper - NUDGE) for shift in shifts]
    start = starts[(misfits(starts)[0] ** 2).sum(axis=1).argmin()]
    # Searched as a shift from the start, since the solver sizes its first step by the size of x.
    shift = least_squares(
        lambda shift: trial(*start + shift)[0],
        np.zeros(len(start)),
        lambda shift: trial(*start + shift)[1],
        (lower - start, upper - start),
        ftol=0.003,
        max_nfev=TRIALS,
    ).x
    return well(start + shift, trial(*start + shift)[2])


def _first_guess(history: History, template: RadialWell, infill: bool) -> np.ndarray:
    """Rows: the guess and its two bounds. Columns: ln k, ln porosity, skin, ln desorption and ln initial pressure."""
    highest, lowest = np.nanmax(history.bhp), np.nanmin(history.bhp)
    pressure = min(max(1.1 * highest, 3 * lowest if highest < 3 and not infill else 0), 0.99 * HIGHEST_PRESSURE)
    gas = np.nan_to_num(history.rates[:, 0])
    if gas.any():
        onset = np.argmax(gas > 0.02 * gas.max())
        desorption = min(1.3 * history.bhp[onset], pressure) if onset else 0.9 * pressure
    else:
        desorption = min(0.7 * lowest, 1.5)
    rows = np.log(
        [
            [template.permeability, template.porosity, 1, desorption, pressure],
            [1e-3, 1e-3, 1, 0.01, 1.01 * highest],
            [300, 0.2, 1, HIGHEST_PRESSURE, HIGHEST_PRESSURE],
        ]
    )
    rows[:, 2] = template.skin, np.log(0.2 / template.radius) + NUDGE, 5
    return rows


def project(well: RadialWell, history: History, bhp: np.ndarray, step: float) -> np.ndarray:
    """[step, (gas, water)] after the history, under `bhp` (NaN: shut in), going on from the present rates."""
    days = np.r_[history.days, np.full(len(bhp), step)]
    run = simulator([well], RINGS, TOLERANCE / 10).run(days, np.r_[history.bhp, bhp][:, None])
    rates = np.hstack([run.gas, run.water])[len(history.days) - 1 :]
    modelled, future = rates[0], rates[1:]
    present = np.where(np.isfinite(history.rates[-1]), history.rates[-1], modelled)
    # The miss at the origin is carried on as a factor. What a factor of 2 cannot mend is added, given any drawdown.
    factor = np.clip((present + 1e-3) / (modelled + 1e-3), 0.5, 2)
    drawdown = np.nan_to_num((well.pressure - bhp) / (well.pressure - history.bhp[-1])).clip(0, 1)
    return np.maximum(factor * future + drawdown[:, None] * (present - factor * modelled), 0)


def misfit(well: RadialWell, history: History) -> float:
    """The absolute error of the well's gas as a share of the measured gas; of its water, if it has made no gas."""
    run = simulator([well], RINGS, TOLERANCE).run(history.days, history.bhp[:, None])
    column = 0 if np.nansum(history.rates[:, 0]) > 0 else 1
    modelled, measured = (run.gas, run.water)[column][:, 0], history.rates[:, column]
    weights = np.where(np.isfinite(measured), history.days * history.days.cumsum(), 0)  # late records count for more
    return float(np.nan_to_num(np.abs(modelled - measured)) @ weights / (np.nan_to_num(measured) @ weights + 1e-9))


def difference(well: RadialWell, history: History, bhp: np.ndarray, step: float) -> np.ndarray:
    """[step, (gas, water)] that `bhp` (NaN: shut in) adds to what the last pressure would give, with the same stops."""
    changes = np.flatnonzero(np.diff(np.nan_to_num(bhp, nan=-1), prepend=np.inf))
    firsts: list[int] = []
    for changed, until in zip(changes, np.append(changes[1:], len(bhp)), strict=True):
        first = int(changed)
        while first < until:
            firsts.append(first)
            first += 1 + int(GROWTH * (first - changed))
    lengths, planned = np.diff(firsts, append=len(bhp)), bhp[firsts].clip(max=HIGHEST_PRESSURE)
    both = np.column_stack([np.where(np.isnan(planned), np.nan, history.bhp[-1]), planned])
    schedule = np.vstack([np.column_stack([history.bhp, history.bhp]), both])
    run = simulator([well, well], RINGS, TOLERANCE / 10).run(np.r_[history.days, lengths * step], schedule)
    added = np.column_stack([np.diff(run.gas), np.diff(run.water)])
    return added[len(history.days) :].repeat(lengths, axis=0)
