"""What is said beside a forecast."""

from collections import Counter

import numpy as np
import pandas as pd

from cbm.production.data.notes import notes_naming
from cbm.production.data.units import unit, volume_text
from cbm.production.forecasting.forecast import Method
from cbm.production.forecasting.status import DEWATERING, DOWN, ENDED, FLOWING, SHUT_IN
from cbm.production.forecasting.timeline import MAX_YEARS
from cbm.production.models.arps import not_yet_declining
from cbm.production.outputs.request import AREAS
from cbm.production.outputs.reserves import TOO_MUCH, uneconomic
from cbm.production.scenarios.projection import Projection
from cbm.words import some


def headline(projection: Projection, period: str, gas: pd.Series, watched: int, units: str) -> str:
    """`gas` is the field's row of the totals."""
    counts = Counter(projection.status_names)
    wells = ", ".join(f"{count} {name}" for name, count in counts.most_common())
    return (
        f"Forecast for {period}: {volume_text(gas.forecast, units)} of gas, with a low case of "
        f"{volume_text(gas.p90, units)} and a high case of {volume_text(gas.p10, units)}. "
        f"Wells: {wells}; {watched} on the watch list."
    )


def of_statuses(projection: Projection, methods: np.ndarray) -> list[str]:
    step, names, pipeline = projection.field.step, projection.field.wells.index, projection.pipeline
    restarts = np.zeros(len(names), bool)
    if projection.plan and projection.plan.restarts is not None:
        restarts[~projection.is_new] = projection.plan.restarts
    edited = names.isin([well for well, edit in projection.edits.items() if edit.curve or edit.changes_history])
    status = np.where(edited, "edited", projection.status_names)
    long = f"{pipeline.settings.status.shut_in_after[step]} {step}s or more"
    silent = f"{pipeline.settings.status.ended_after[step]} {step}s or more"
    shut_in, down = (status == SHUT_IN) & ~restarts, (status == DOWN) & ~restarts
    young = (status == FLOWING) & (methods[:, 0, 0] == Method.LIFE_MODEL) & (pipeline.near_leads > 0)
    said = {
        f"Shut in for {long}, and forecast by their chance of coming back": shut_in,
        "Stopped now, and restarted by the plan": restarts,
        f"With no record for {silent}, and forecast at zero": (status == ENDED) & ~restarts,
        "Down at the end of the data and forecast to come back, with a P90 of zero at first": down,
        "Dewatering, with no gas at present": status == DEWATERING,
        "Too young for the model, and forecast by the life model": young,
    }
    return notes_naming(names, said)


def of_methods(projection: Projection, methods: np.ndarray) -> list[str]:
    field, near_term = projection.field, projection.pipeline.near_term
    notes = ["`forecast` is the mean, which adds up over wells and months. P90 (low), P50 and P10 (high) do not."]
    if near_term.model and not near_term.model.endless and projection.horizon > near_term.leads:
        tail = near_term.settings.tail
        method = "the life model" if tail.methods == ("life",) else "the long-term methods of methods.csv"
        follows = method if tail.follows == "life" else "its own decline curve"
        notes.append(f"The model forecasts {near_term.leads} {field.step}s. From there each well follows {follows}.")
        notes += not_yet_declining(list(field.wells.index[methods[:, -1, 0] == Method.HELD_LEVEL]))
    if not field.calendar and len(field.names) > 1:
        notes.append(
            f"The {field.step}s are each well's own age, so each is forecast from its own last record. Totals add the "
            "wells up by the time since then: they are the field's only if all records end on the same date."
        )
    return notes


def of_reserves(table: pd.DataFrame, abandonment: float | None, area: float, units: str) -> list[str]:
    (name, size), (area_name, area_size) = unit(units, "gas"), AREAS[units]
    note = f"No abandonment rate is stated, so EUR runs until each well stops, for {MAX_YEARS} more years at most."
    if abandonment is not None:
        note = f"Every forecast ends at {abandonment / size:,.4g} {name}/d, and EUR within {MAX_YEARS} more years."
    if "npv" in table:
        rate = "" if abandonment is None else f" or at {abandonment / size:,.4g} {name}/d"
        note = f"Every forecast ends at its economic limit{rate}, and EUR within {MAX_YEARS} more years."
    wells = pd.Index(table.well)
    unpaid = notes_naming(wells, {"Unlikely to cover their running costs, so with a P50 of no gas": uneconomic(table)})
    if "check" not in table:
        return [
            f"{note} Nothing bounds it by the gas in place, which needs thickness, gas content, and coordinates or "
            "drainage_area.",
            *unpaid,
        ]
    notes = [f"{note} Gas in place is for {area / area_size:,.3g} {area_name} a well.", *unpaid]
    if over := list(table.well[table.check == TOO_MUCH]):
        notes.append(f"{TOO_MUCH}, so the well drains more coal than that or its forecast is too high: {some(over)}.")
    return notes
