"""Telling a producing well from a total, an injector or a disposal well."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.production.reading.channels import some
from cbm.production.reading.headers import ROLE
from cbm.tables import Table
from cbm.tables.columns import spaced

# These patterns read words, as `spaced` gives them.
_SUM = r"(?:sub ?|grand )?totals?|sum|summe|average|avg"
_GROUP = "for|of|all|area|battery|block|field|group|lease|pad|phase|station|zone"
_TOTAL = re.compile(
    rf"^\D*\b(?:{_SUM})\b\D*$|\b(?:{_SUM})$|^(?:(?:sub ?|grand )totals?|totals? (?:{_GROUP}))\b|"
    r"^all(?: \D*)?$|^(?:whole |entire )?field$|[合总小累]计|汇总|平均|^全[区矿厂部场田]|所有井"
)
_NAMED_INJECTOR = re.compile(r"\b(?:inj|injector|injection|swd|wdw|disposal)\b|注[水气入]|回注")
_NOT_PRODUCED = re.compile(
    r"\b(?:inj\w*|swd|wdw|[wg]iw?|wd|disp|disposal|storage|forecast|budget)\b|注[水气入]|回注|预测"
)
_PRODUCES = re.compile(r"\bprod\w*|shut ?in|生产|采气")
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
    remedy = "To keep them, set dataset.as_recorded=true."
    if out.all():
        raise UserError(f"{table.labels[0]} has only totals, injectors or disposal wells. {remedy}")
    whole = ~names.isin(names[~out].unique())
    if whole.any():
        called = some(list(names[whole].unique()))
        table.notes.append(f"Left out as totals, injectors or disposal wells: {called}. {remedy}")
    if (partly := out & ~whole).any():
        table.notes.append(f"{table.where(partly)}: left out, as their type or activity is not production.")
    return table.keep(~out)


def sum_of_others(gas: np.ndarray, names: list[str]) -> str | None:
    """The well, of gas [time, well], that holds the total of all the others under any name."""
    volumes = np.nansum(gas, axis=0, dtype=float)
    largest = int(volumes.argmax())
    fewest = 3 if re.search(r"\d", names[largest]) else 2  # wells of 100, 200 and 300 are no sum
    flowing = gas[:, largest] > 0
    if (volumes > 0).sum() <= fewest or flowing.sum() < 3:
        return None
    own = gas[flowing, largest]
    others = np.nansum(gas, axis=1, dtype=float)[flowing] - own
    return names[largest] if (np.abs(others - own) <= _AGREEMENT * own).mean() >= 0.9 else None
