"""An earlier prediction, read from its folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.data.step import step_numbers
from cbm.production.reading.names import match_names
from cbm.tables import convert, read_own_csv
from cbm.words import some


@dataclass(frozen=True)
class Earlier:
    """In m³, with its wells named as the newer field names them."""

    folder: Path
    rates: pd.DataFrame
    """`well, step, target, forecast, p50, method, status`. A step is counted from 0, the newer field's first."""
    remaining: pd.Series
    """By well: the mean gas."""
    has_edits: bool

    @classmethod
    def read(cls, given: str | Path, field: Field) -> Self:
        folder = Path(given).expanduser()
        if not (folder / "forecast.csv").is_file() or not (folder / "reserves.csv").is_file():
            raise UserError(f"against={given} is no prediction of production. Give a folder that `cbm predict` wrote.")
        try:
            rates, reserves = read_own_csv(folder / "forecast.csv"), read_own_csv(folder / "reserves.csv")
            sizes = rates.unit.map({name: convert(1.0, name) for name in rates.unit.unique()})
            medians = rates.p50 if "p50" in rates else rates.forecast  # in format 1, `forecast` is the median
            table = rates[["well", "target", "method", "status"]]
            table = table.assign(forecast=rates.forecast.astype(float) * sizes, p50=medians.astype(float) * sizes)
            remaining = convert(reserves.remaining.astype(float), reserves.unit.iloc[0]).set_axis(reserves.well)
            dated = rates.time.dtype == "str"
            times = pd.to_datetime(rates.time, format="%Y-%m-%d") if dated else rates.time
            table["step"] = step_numbers(times.to_numpy(), field.step)
        except (AttributeError, KeyError, IndexError, ValueError):
            raise UserError(
                f"The forecast.csv or reserves.csv in {folder} is not as `cbm predict` wrote it, perhaps after saving "
                "in a spreadsheet. Restore the file, or make that prediction again."
            ) from None
        _require_same_steps(folder, table, dated, field)
        table["step"] -= step_numbers(field.times[:1].to_numpy(), field.step)[0]

        if not (names := match_names(remaining.index, field.wells)):
            raise UserError(
                f"{field.name} has none of the wells of {folder}: {some(list(remaining.index))}. Give a prediction of "
                "the same field."
            )
        renamed = {name: names.get(name, name) for name in remaining.index}
        table["well"] = table.well.map(renamed)
        return cls(folder, table, remaining.rename(renamed), (folder / "edit_effect.csv").is_file())


def _require_same_steps(folder: Path, rates: pd.DataFrame, dated: bool, field: Field) -> None:
    first = rates[(rates.well == rates.well.iloc[0]) & (rates.target == "gas")]
    if dated != field.dated or (np.diff(first.step) != 1).any():
        raise UserError(
            f"The steps of {folder} are not those of {field.name}, which is {field.step.adjective} and ends at "
            f"{field.label(-1)}. Give a prediction from records of the same kind."
        )
