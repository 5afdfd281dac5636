"""What-ifs: schedules in, curves and a ranking out."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.surrogate.cases import MOST_SHOWN, NEARLY, mean_pressures, swings
from cbm.surrogate.evaluation import long_table, onsets, pressure_table
from cbm.surrogate.fitted import SLACK, FittedProxy
from cbm.surrogate.reading import read_schedules
from cbm.surrogate.results import WhatIfs
from cbm.tables import Table, convert


def volumes(fitted: FittedProxy, rows: pd.DataFrame, ramp: bool) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """From checked schedules to `Curves.bhp` and `Curves.volumes`."""
    bhp = mean_pressures(rows, fitted.time, ramp)
    return bhp, fitted.model.predict(bhp)


def predict(fitted: FittedProxy, plan: str | Path | pd.DataFrame | None, ramp: bool = False, **reading: Any) -> WhatIfs:
    """conf/request/surrogate.yaml explains the settings."""
    if plan is None:
        raise UserError("Say which schedules to answer for: plan=FILE, a table of time and bhp, and case for several.")
    if not isinstance(ramp, bool):
        raise UserError(f"ramp is {ramp!r}. Use true or false.")
    rows, table = read_schedules(plan, "reading" if reading else None, **reading)
    _refuse_outside(fitted, rows, table)
    names, time, first = list(rows["case"].unique()), fitted.time, fitted.phases[0]
    bhp, predicted = volumes(fitted, rows, ramp)

    ranking = pd.DataFrame({"case": names, **{f"{phase}_m3": each[:, -1] for phase, each in predicted.items()}})
    if "gas" in predicted:
        ranking["onset_day"] = onsets(time, predicted["gas"], fitted.onset)
    ranking["mean_bhp"] = bhp[:, 1:] @ np.diff(time) / fitted.horizon
    ranking["restless"] = swings(rows) > fitted.swing * (1 + SLACK) + 1e-9
    ranking = ranking.sort_values(f"{first}_m3", ascending=first != "gas", kind="stable", ignore_index=True)
    ranking.insert(0, "rank", ranking.index + 1)

    between = "is linear between rows" if ramp else "holds until the next row (ramp=true makes it linear between rows)"
    notes = [f"Each pressure {between}, and the last holds to day {fitted.horizon:g}.", *table.notes]
    if len(restless := ranking["case"][ranking["restless"]]):
        notes.append(
            f"Restless schedules ({len(restless):,}, first '{restless.iloc[0]}') move their pressure by more than the "
            f"{fitted.swing:.3g} MPa, up and down together, of any training case. Check those with the simulator."
        )
    if len(names) > MOST_SHOWN:
        notes.append("ranking.csv lists all the schedules.")
    best = ranking.iloc[0]
    totals = " and ".join(f"{best[f'{phase}_m3']:,.0f} m³ of {phase}" for phase in predicted)
    extreme = "most" if first == "gas" else "least"
    rank = f", the {extreme} {first} of {len(names):,} schedules" if len(names) > 1 else ""
    return WhatIfs(
        metrics={"schedules": len(names)},
        rows=long_table(names, time, predicted=predicted),
        ranking=ranking,
        pressures=pressure_table(names, time, bhp),
        summary=ranking.head(MOST_SHOWN),
        verdict=f"Schedule '{best['case']}' gives {totals} in {fitted.horizon:g} days{rank}.",
        notes=notes,
    )


def _refuse_outside(fitted: FittedProxy, rows: pd.DataFrame, table: Table) -> None:
    if len(wrong := rows[fitted.outside(rows["bhp"].to_numpy())]):
        span, unit = f"{fitted.bhp[0]:.4g} to {fitted.bhp[1]:.4g} MPa", table.sources["bhp"].unit
        if unit not in (None, "MPa"):
            low, high = convert(np.array(fitted.bhp), "MPa", unit)
            span += f" ({low:,.1f} to {high:,.1f} {unit})"
        raise UserError(
            f"{table.where(wrong.index.unique())}: schedule '{wrong['case'].iloc[0]}' has a bhp of "
            f"{wrong['bhp'].iloc[0]:g} MPa, outside the trained range of {span}. Keep within it, or train on cases "
            "that reach further."
        )
    if len(late := rows[rows["time"] * NEARLY > fitted.horizon]):
        raise UserError(
            f"{table.where(late.index)}: schedule '{late['case'].iloc[0]}' has day {late['time'].iloc[0]:g}, outside "
            f"the trained range of 0 to {fitted.horizon:g} days. Delete the later rows, or train on longer cases."
        )
