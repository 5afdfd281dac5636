"""Telling a producing well from a total, an injector or a disposal well."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.reading.headers import ROLE
from cbm.production.reading.settings import KEEP
from cbm.tables import Table
from cbm.tables.columns import spaced
from cbm.words import some

# These patterns read words, as `spaced` gives them.
_SUM = r"(?:sub ?|grand )?totals?|sum|summe|average|avg"
_GROUP = "for|of|all|area|battery|block|field|group|lease|pad|phase|station|zone"
_TOTAL = re.compile(
    rf"^\D*\b(?:{_SUM})\b\D*$|\b(?:{_SUM})$|^(?:(?:sub ?|grand )totals?|totals? (?:{_GROUP}))\b|"
    r"^all(?: \D*)?$|^(?:whole |entire )?field$|[合总小累]计|汇总|平均|^全[区矿厂部场田]|所有井"
)
_NAMED_INJECTOR = re.compile(r"\b(?:inj|injector|injection|swd|wdw|wiw|disposal)\b|注[水气入]|回注")
_NOT_PRODUCED = re.compile(
    r"\b(?:inj\w*|ij|swd|wdw|[wg]iw?|wd|disp|disposal|storage|forecast|budget)\b|注[水气入]|回注|预测"
)
_PRODUCES = re.compile(r"\bprod\w*|shut ?in|生产|采气")
_AHEAD = re.compile(
    r"(?:(?:gas|prod\w*|daily|monthly|fy|\d+) )*(?:forecasts?|fcst|budget|plan|projections?|targets?)(?: (?:fy|\d+))*|"
    r"[\d ]*(?:年|产量|生产)*(?:预测|计划|配产)表?"
)
_AGREEMENT = 0.005  # of a total with its wells, which rounding and nothing else sets apart


def named_as_no_producer(names: Iterable[str]) -> list[str]:
    return [name for name in names if _TOTAL.search(spaced(name)) or _NAMED_INJECTOR.search(spaced(name))]


def stated_as_no_producer(table: Table) -> pd.Series:
    """[row]: a column of type, status or activity says that the row is not of production."""
    stated = pd.Series(False, table.cells.index)
    for header, cells in table.cells.items():
        if cells.dtype != "str" or not ROLE.fullmatch(spaced(header)):
            continue
        words = {value: spaced(value) for value in cells.dropna().unique()}
        producing = [value for value in words if _PRODUCES.search(words[value])]
        others = [value for value in words if _NOT_PRODUCED.search(words[value])]
        if "activity" in spaced(header) and "PROD" in producing:  # Petrinex lists FUEL, VENT and the like beside it
            others = [value for value in words if value]
        stated |= cells.isin(set(others) - set(producing))
    return stated


def keep_producers(table: Table, listed: Iterable[str]) -> Table:
    """`listed` are the wells that the wells table says are no producers."""
    names = table.frame["well"]
    stated = stated_as_no_producer(table)
    out = stated | names.isin([*named_as_no_producer(names.unique()), *listed])
    if not out.any():
        return table
    if out.all():
        raise UserError(f"{table.labels[0]} has only totals, injectors or disposal wells. {KEEP}")
    whole = ~names.isin(names[~out].unique())
    if whole.any():
        called = some(list(names[whole].unique()))
        table.notes.append(f"Left out as totals, injectors or disposal wells: {called}. {KEEP}")
    if (partly := out & ~whole).any():
        table.notes.append(f"{table.where(partly)}: left out, as their type or activity is not production.")
    return table.keep(~out)


def sums_of_others(gas: np.ndarray, names: list[str]) -> list[str]:
    """The wells, of gas [time, well], that hold the others' total under any name, or their subtotals by group."""
    volumes = np.nansum(gas, axis=0, dtype=float)
    largest = np.arange(len(names)) == volumes.argmax()
    numbered = np.array([bool(re.search(r"\d", name)) for name in names])
    grouping = np.array([bool(re.search(rf"\b(?:{_GROUP})\b|[区站组台]", spaced(name))) for name in names])
    for sums in (largest, ~numbered, grouping, ~numbered | grouping):
        fewest = 3 if numbered[sums].any() else 2  # wells of 100, 200 and 300 are no sum
        parts = (volumes[~sums] > 0).sum()
        if parts >= fewest and parts > sums.sum() and _add_up(gas, sums):
            return [name for name, is_sum in zip(names, sums, strict=True) if is_sum]
    return []


def _add_up(gas: np.ndarray, sums: np.ndarray) -> bool:
    own, others = (np.nansum(gas, axis=1, where=wells, dtype=float) for wells in (sums, ~sums))
    agree = (np.abs(others - own) <= _AGREEMENT * own)[own > 0]
    return len(agree) >= 3 and bool(agree.mean() >= 0.9)


def without_forecasts(parts: list[Table], notes: list[str]) -> list[Table]:
    """A sheet or file named as a forecast looks like the records beside it."""
    labels, kept = [], []
    for part in parts:
        ahead = [at for at, name in enumerate(part.names) if _AHEAD.fullmatch(spaced(name))]
        labels += [part.labels[at] for at in ahead]
        if others := [at for at in range(len(part.origins)) if at not in ahead]:
            kept.append(part.of_sheets(others) if ahead else part)
    if not (labels and kept):
        return parts
    notes.append(f"Left out, as named for a forecast: {some(labels)}. {KEEP}")
    return kept
