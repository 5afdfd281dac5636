"""What the wells are worth, and what a plan and new wells add to that. docs/economics.md has the conventions."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cbm.production.data.costs import COST_COLUMNS
from cbm.production.data.units import money_text, unit
from cbm.production.outputs.volumes import measures_of
from cbm.production.scenarios.projection import Projection
from cbm.words import counted

INCREMENTAL = "incremental_npv"


def money_columns(name: str, measures: np.ndarray) -> pd.DataFrame:
    """Return amounts of money, [measure, row], as a table: the mean under `name`, and the three cases beside it."""
    return pd.DataFrame(measures.T, columns=[name + case for case in ("", "_p90", "_p50", "_p10")]).round(2)


@dataclass(frozen=True)
class Gain:
    """The NPV with a decision less the NPV without it. Both are forecast with the same random numbers.

    Attributes:
        by_well: The columns `INCREMENTAL`, indexed by the well's name.
        total: [measure], for the whole field.
    """

    by_well: pd.DataFrame
    total: np.ndarray

    @classmethod
    def of(cls, wells: pd.Index, gains: np.ndarray) -> Self:
        """Summarise `gains`, [well, path]."""
        return cls(money_columns(INCREMENTAL, measures_of(gains)).set_axis(wells), measures_of(gains.sum(axis=0)))

    @classmethod
    def of_new_wells(cls, projection: Projection, gas: np.ndarray) -> Self:
        """Charge each drilled well's loss to the new wells that drain it. `gas` is their reserves, [new well]."""
        new_wells = projection.new_wells
        assert new_wells is not None
        names, npv = new_wells.starts.index, projection.npv()
        edits = {well: edit for well, edit in projection.edits.items() if well not in names}
        lost = replace(projection, new_wells=None, edits=edits).npv() - npv[~projection.is_new]
        taken = new_wells.interference.loss_shares.T * gas  # [drilled well, new well]
        charged = taken.T @ (lost / np.maximum(taken.sum(axis=1), 1e-30)[:, None])
        return cls.of(names, npv[projection.field.positions(list(names))] - charged)

    @property
    def text(self) -> str:
        return _with_range(self.total)


def value_text(projection: Projection, npv: np.ndarray, units: str) -> str:
    """State the field's `npv`, [measure], and the prices and costs behind it in `units`."""
    economics, wells = projection.economics, projection.field.wells
    assert economics is not None
    (gas, gas_size), (water, water_size) = unit(units, "gas"), unit(units, "water")
    prices = [
        f"gas at {economics.gas_price * gas_size:,.10g} per {gas}",
        f"water at {economics.water_cost * water_size:,.10g} per {water}",
        f"{economics.well_cost:,.10g} per well and month",
        *([f"{economics.drilling_cost:,.10g} per new well"] if projection.new_wells else []),
    ]
    text = f"NPV at {100 * economics.discount:g}% a year, before tax and royalty: {_with_range(npv)}."
    text += f" That is with {', '.join(prices[:-1])} and {prices[-1]}."
    own = wells.filter(COST_COLUMNS).notna()
    if own.any(axis=None):
        names = [f"{name} per {water}" if name == "water_cost" else name for name in own.columns[own.any()]]
        text += f" Costs of their own replace these for {counted(own.any(axis=1).sum(), 'well')}: {', '.join(names)}."
    return text


def _with_range(measures: np.ndarray) -> str:
    mean, low, _, high = map(money_text, measures)
    return f"{mean}, with a low case of {low} and a high case of {high}"
