"""A plan beside the forecast with none, and beside the changes of pressure that the field has seen."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cbm.production import rolling
from cbm.production.data.notes import notes_naming
from cbm.production.data.units import unit, volume_text
from cbm.production.forecasting.forecast import Forecast, Method
from cbm.production.outputs.tables import DECIMALS, by_target
from cbm.production.outputs.volumes import Periods, measures_of
from cbm.production.scenarios.planned import BASIS, FITTED, NO_RESPONSE
from cbm.production.scenarios.plans.changes import LEAST_CHANGE, past_changes
from cbm.production.scenarios.plans.pressures import Pressures, flowing, softened
from cbm.production.scenarios.projection import Projection
from cbm.reservoir.isotherm import ATMOSPHERE
from cbm.words import counted

COLUMNS = ("base", "plan", "difference", "p90", "p50", "p10")
FEWEST_CHANGES = 3  # that say how a field takes them
LEVEL, STEP = "a pressure at which no well has flowed", "a larger change than any on record"


@dataclass(frozen=True)
class Effect:
    by_well: pd.DataFrame
    """The last rows, with no well, are the field's. The three cases are of the difference."""
    by_month: pd.DataFrame
    past: pd.DataFrame | None
    text: str
    notes: list[str]

    @classmethod
    def of(cls, projection: Projection, months: Periods, units: str) -> Self:
        """Both forecasts are drawn with the same numbers, so that each path's difference is the plan's alone."""
        assert projection.plan is not None
        field, targets = projection.field, projection.targets
        bhp = np.full((len(field.names), projection.horizon), np.nan)
        bhp[~projection.is_new] = rolling.carry(projection.plan.bhp.T).T
        wells = np.zeros((len(COLUMNS), len(field.names) + 1, len(targets)))
        whole = np.zeros((2, len(months.firsts), len(targets), projection.pipeline.settings.tail.paths))
        basis = np.full(len(field.names), NO_RESPONSE, object)
        early = np.full((2, len(field.names)), np.nan)
        choked = np.zeros(len(field.names), bool)
        unplanned = replace(projection, plan=None).forecasts()
        for (rows, base), (_, planned) in zip(unplanned, projection.forecasts(), strict=True):
            both = np.array([each.volumes(months.firsts) for each in (base, planned)], float)
            wells[:, rows], basis[rows] = _compared(both.sum(axis=2)), planned.details.get(BASIS, NO_RESPONSE)
            whole += both.sum(axis=1)
            early[:, rows] = _second_month(base, planned, bhp[rows], field.step.per_month)
            stopped = planned.mean()[:, -1, 0] < 0.01 * base.mean()[:, -1, 0]
            shut_in = planned.methods[:, -1, 0] == Method.PLANNED_SHUT_IN
            choked[rows] = (basis[rows] != NO_RESPONSE) & stopped & ~shut_in
        wells[:, -1] = _compared(whole.sum(axis=1))
        by_well = by_target("well", [*field.names, None], targets, COLUMNS, wells, units)
        by_month = by_target(months.column, list(months.labels), targets, COLUMNS, _compared(whole), units)
        text = _headline(by_well[by_well.well.isna()].iloc[0], units)
        if not np.isfinite(bhp).any():
            return cls(by_well, by_month, None, text, [])

        past = past_changes(projection.drilled)
        about = _about_pressures(projection, bhp, basis, early, past)
        notes = _notes(about, field.wells.index[choked])
        text = f"{text} {_beside_past(about, past)}".strip()
        return cls(by_well.join(_shown(about, units), on="well"), by_month, _shown(past, units), text, notes)


def pressure_step(changes: pd.DataFrame) -> pd.Series:
    """As a share; NaN from a gauge at zero."""
    return changes.bhp_after / changes.bhp_before.where(changes.bhp_before > 1e-3) - 1


def _compared(both: np.ndarray) -> np.ndarray:
    """From [(base, plan), ..., path] to [column, ...]."""
    return np.concatenate([both.mean(axis=-1), measures_of(both[1] - both[0])])


def _second_month(base: Forecast, planned: Forecast, bhp: np.ndarray, month: int) -> tuple[np.ndarray, np.ndarray]:
    """[well] twice, in the second month after the plan's first pressure: the pressure, and the share of gas added."""
    since = np.isfinite(bhp).cumsum(axis=1)
    then = (since > month) & (since <= 2 * month) & (planned.mean()[..., 0] > 0)
    before, after = (np.where(then, each.mean()[..., 0], 0).sum(axis=1) for each in (base, planned))
    flowed = before > 0
    pressure = np.where(then, bhp, 0).sum(axis=1) / np.where(flowed, then.sum(axis=1), np.nan)
    return pressure, after / np.where(flowed, before, np.nan) - 1


def _about_pressures(
    projection: Projection, bhp: np.ndarray, basis: np.ndarray, early: np.ndarray, past: pd.DataFrame
) -> pd.DataFrame:
    """By well, of those with a planned pressure."""
    field, planned = projection.field, np.flatnonzero(np.isfinite(bhp).any(axis=1))
    now = Pressures.of(field, planned).last
    lowest, highest = np.nanmin(bhp[planned], axis=1), np.nanmax(bhp[planned], axis=1)
    seen = field.channel("bhp")[flowing(field, np.arange(len(field.names)))]
    least, most = np.nanquantile(seen, [0.001, 0.999]) if np.isfinite(seen).any() else (np.nan, np.nan)
    steps = np.log(softened(past.bhp_after.to_numpy()) / softened(past.bhp_before.to_numpy()))
    fall, rise = steps.min(initial=-LEAST_CHANGE), steps.max(initial=LEAST_CHANGE)
    larger = (np.log(softened(lowest) / now) < fall) | (np.log(softened(highest) / now) > rise)
    outside = np.where((lowest < least) | (highest > most), LEVEL, np.where(larger, STEP, ""))
    columns = {
        "basis": basis[planned],
        "bhp_before": now - ATMOSPHERE,
        "bhp_after": early[0, planned],
        "gas_change": early[1, planned],
        "outside": np.where(basis[planned] == NO_RESPONSE, "", outside),
    }
    return pd.DataFrame(columns, field.wells.index[planned])


def _shown(changes: pd.DataFrame, units: str) -> pd.DataFrame:
    name, size = unit(units, "pressure")
    columns = {key: changes[key].astype(float) / size for key in ("bhp_before", "bhp_after")}
    shown = changes.assign(**columns, gas_change=changes.gas_change.astype(float), bhp_unit=name)
    return shown.round(dict.fromkeys([*columns, "gas_change"], DECIMALS))


def _headline(gas: pd.Series, units: str) -> str:
    share = f" ({gas.difference / gas.base:+z.1%})" if gas.base else ""
    low, mean, high = (volume_text(gas[name], units) for name in ("p90", "difference", "p10"))
    return (
        f"Plan: against {volume_text(gas.base, units)} with no plan, it changes the gas by {mean}{share}, with a low "
        f"case of {low} and a high case of {high}."
    )


def _beside_past(about: pd.DataFrame, past: pd.DataFrame) -> str:
    """For falls or for rises, whichever the plan has more of."""
    planned, seen = (
        each.assign(step=pressure_step(each)).dropna(subset=["step", "gas_change"]) for each in (about, past)
    )
    planned = planned[(planned.step.abs() >= LEAST_CHANGE / 2) & (planned.basis != NO_RESPONSE)]
    if planned.empty:
        return ""
    sign = 1 if planned.step.median() > 0 else -1
    planned, seen = (each[each.step * sign > 0] for each in (planned, seen))
    word = "rise" if sign > 0 else "fall"

    def told(changes: pd.DataFrame) -> str:
        return f"{changes.step.median():+z.0%} in pressure and {changes.gas_change.median():+z.0%} in gas"

    text = f"In the second month, the median of its {counted(len(planned), word)} is {told(planned)}"
    if len(seen) < FEWEST_CHANGES:
        return f"{text}; the field's records hold too few lasting {word}s to check that."
    return f"{text}; that of the field's own {counted(len(seen), f'lasting {word}')} was {told(seen)}."


def _notes(about: pd.DataFrame, choked: pd.Index) -> list[str]:
    said = {
        f"The plan goes outside anything seen, to {LEVEL}": about.outside == LEVEL,
        f"The plan goes outside anything seen, by {STEP}": about.outside == STEP,
        "Not coal, or with no history match that fits, so the field's fitted response answers the plan, and is less "
        "sure over years": about.basis == FITTED,
        "Planned at too high a pressure to flow, so with no gas at the end of the forecast": about.index.isin(choked),
    }
    return notes_naming(about.index, said)
