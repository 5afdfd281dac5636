"""Which well each LAS run belongs to."""

import re

import pandas as pd

from cbm.gas_content.reading.curves import loose
from cbm.gas_content.reading.las_text import LoggingRun
from cbm.words import some


def wells_of(runs: list[LoggingRun], cored: set[str], notes: list[str]) -> list[str]:
    """By run. A UWI or API number outranks a name: it joins two names of one well, and parts two wells of one name."""
    wanted = set(map(loose, cored))
    names = []
    for run in runs:
        known_as = [name for name in (run.fact("WELL"), run.file.stem, _identifier(run)) if name]
        name = next((name for name in known_as if loose(name) in wanted), known_as[0])
        if not run.fact("WELL") and name == run.file.stem:
            notes.append(f"{run.file.name} has no WELL entry, so its well is called {name}.")
        names.append(name)
    spelling = {loose(name): name for name in names if name in cored}
    names = [name if name in cored else spelling.setdefault(loose(name), name) for name in names]
    table = pd.DataFrame({"name": names, "identifier": [_identifier(run) for run in runs]})
    table["key"] = table["identifier"].map(_identity)
    identified = table[table["key"] != ""]
    for _, rows in identified.groupby("key"):
        own = list(rows["name"].unique())
        own_cored = [name for name in own if loose(name) in wanted]
        if len(own) > 1 and len(own_cored) < 2:  # the cores say that two cored names are two wells
            table.loc[rows.index, "name"] = (own_cored or own)[0]
            notes.append(f"{some(own)} share the identifier {rows['identifier'].iloc[0]}, so they are one well.")
    for name, rows in table.loc[identified.index].groupby("name"):
        if rows["key"].nunique() > 1:
            table.loc[rows.index, "name"] = rows.groupby("key")["identifier"].transform("first")
            notes.append(f"Several wells are called {name}, so each goes by its UWI or API number.")
    for well, rows in table.groupby("name"):
        if len(rows) > 1:
            files = dict.fromkeys(runs[position].file.name for position in rows.index)
            notes.append(f"Well {well} joins {len(rows)} runs, from {some(list(files))}.")
    return list(table["name"])


def _identifier(run: LoggingRun) -> str:
    """Zeros and words are what a template leaves there."""
    return next((text for text in (run.fact("UWI"), run.fact("API")) if re.search(r"[1-9]", text)), "")


def _identity(identifier: str) -> str:
    """An API number's last two of fourteen digits count events in one bore, and 00 before them is the first bore."""
    compact = re.sub(r"[\W_]", "", identifier).upper()
    if compact.isdigit() and len(compact) in (10, 12, 14):
        return compact[:12].ljust(12, "0")
    return compact
