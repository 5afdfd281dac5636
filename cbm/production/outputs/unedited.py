"""The edited wells as the model forecasts them, beside their edited forecast."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.data.units import volume_text
from cbm.production.outputs.curves import Curves
from cbm.production.outputs.edits import Edits
from cbm.production.outputs.reserves import Reserves
from cbm.production.outputs.tables import Tables, with_field
from cbm.words import counted


@dataclass(frozen=True)
class Unedited:
    effect: pd.DataFrame
    """Mean gas by well. The last row, with no well, is the field's."""
    rates: pd.DataFrame
    curves: Curves
    """Of the edited wells alone."""
    text: str

    @classmethod
    def of(cls, edits: Edits, tables: Tables, reserves: Reserves) -> Self:
        projection, units = tables.projection, tables.units
        names = projection.field.wells.index
        chosen = names.isin(edits.rows.index)
        wells = np.flatnonzero(chosen)
        origins = np.where(chosen[~projection.is_new], projection.origins, -1)
        alone = replace(projection, edits={}, origins=origins if (origins >= 0).any() else projection.origins)
        rates = np.zeros_like(tables.volumes.rates[:, wells])
        for rows, forecast in alone.forecasts():
            kept = chosen[rows]
            rates[:, wells.searchsorted(rows[kept])] = np.array([forecast.mean(), *forecast.quantiles()])[:, kept]
        before = Reserves.of(alone, reserves.groups)

        edited = tables.volumes.by_well.total[0, :, 0, 0].astype(float)
        unedited = edited.copy()
        unedited[wells] = rates[0, ..., 0] @ projection.timeline.days
        columns = {
            "unedited": unedited,
            "edited": edited,
            "difference": edited - unedited,
            "unedited_remaining": np.where(chosen, before.by_well[0], reserves.by_well[0]),
            "remaining": reserves.by_well[0],
        }
        volumes = pd.DataFrame(columns, names)
        effect = with_field(volumes[chosen], volumes.sum(), units)
        effect.insert(1, "edit", edits.descriptions(units).reindex(effect.well).array)
        effect.insert(2, "comment", edits.rows.comment.astype("str").reindex(effect.well).array)
        curves = replace(before.curves, segments=before.curves.segments[chosen[before.curves.segments["well"]]])
        return cls(effect, tables.rates_of(wells, rates, {}), curves, _text(effect.iloc[-1], edits, units))


def _text(whole: pd.Series, edits: Edits, units: str) -> str:
    share = f" ({whole.difference / whole.unedited:+z.1%})" if whole.unedited else ""
    reserves = volume_text(whole.remaining - whole.unedited_remaining, units)
    change, before = (volume_text(whole[name], units) for name in ("difference", "unedited"))
    return (
        f"Edits to {counted(len(edits.changes), 'well')} change the gas by {change}{share} "
        f"from the model's {before}, and the remaining reserves by {reserves}."
    )
