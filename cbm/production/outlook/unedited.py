"""The edited wells as the model forecasts them, beside their edited forecast."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.outlook.edits import Edits
from cbm.production.outlook.reserves import Reserves
from cbm.production.outlook.tables import DECIMALS, Tables
from cbm.production.units import unit, volume_text
from cbm.words import counted


@dataclass(frozen=True)
class Unedited:
    effect: pd.DataFrame
    """Mean gas by well. The last row, with no well, is the field's."""
    rates: pd.DataFrame
    curves: dict[str, np.ndarray]
    """By well: [case, month] of the gas rate in m³/d, for fifty years."""
    text: str

    @classmethod
    def of(cls, edits: Edits, tables: Tables, reserves: Reserves) -> Self:
        projection, units = tables.projection, tables.units
        field, (name, size) = projection.field, unit(units, "gas")
        wells = np.sort(field.positions(list(edits.rows.index)))
        chosen = np.isin(np.arange(len(field.names)), wells)
        alone = replace(projection, edits={}, origins=np.where(chosen, projection.origins, -1))

        rates = np.zeros_like(tables.volumes.rates[:, wells])
        for paths, cases, _ in alone.parts():
            kept = chosen[paths.rows]
            rates[:, wells.searchsorted(paths.rows[kept])] = np.array([paths.mean, *cases])[:, kept]
        before = Reserves.of(alone, reserves.groups, reserves.abandonment)

        edited, remaining = tables.volumes.by_well.total[0, :, 0, 0].astype(float), reserves.by_well[0]
        volumes = pd.DataFrame({"unedited": edited, "edited": edited}, field.wells.index)
        volumes = volumes.assign(unedited_remaining=remaining, remaining=remaining)
        volumes.loc[chosen, "unedited"] = rates[0, ..., 0] @ projection.days[:, 0]
        volumes.loc[chosen, "unedited_remaining"] = before.by_well[0, wells]
        volumes.insert(2, "difference", volumes.edited - volumes.unedited)
        volumes = (pd.concat([volumes[chosen], volumes.sum().to_frame(None).T.set_axis([None])]) / size).round(DECIMALS)
        about = pd.DataFrame({"edit": edits.descriptions(units), "comment": edits.rows.comment.astype("str")})
        effect = pd.concat([about.reindex(volumes.index), volumes + 0], axis=1).assign(unit=name)

        curves = {field.names[well]: before.curves[:, well] for well in wells}
        table = tables.rates_of(wells, rates, {})
        return cls(effect.rename_axis("well").reset_index(), table, curves, _text(effect.iloc[-1], edits, units))


def _text(whole: pd.Series, edits: Edits, units: str) -> str:
    share = f" ({whole.difference / whole.unedited:+.1%})" if whole.unedited else ""
    reserves = volume_text(whole.remaining - whole.unedited_remaining, units)
    change, before = (volume_text(whole[name], units) for name in ("difference", "unedited"))
    return (
        f"Edits to {counted(len(edits.changes), 'well')} change the gas by {change}{share} "
        f"from the model's {before}, and the remaining reserves by {reserves}."
    )
