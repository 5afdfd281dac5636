"""Result tables as CSV files that a spreadsheet opens safely."""

from pathlib import Path

import pandas as pd

# A spreadsheet runs a cell that starts like a formula. An apostrophe before it keeps it text, and the reader takes
# one off again.
_FORMULA = r"'*[=+\-@\t\r]"
ESCAPED = rf"^'({_FORMULA})"
_HARMLESS = r"-|[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?%?"


def _escape(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    distinct = text.drop_duplicates()
    risky = distinct[distinct.str.match(_FORMULA) & ~distinct.str.fullmatch(_HARMLESS)]
    return text.mask(text.isin(risky), "'" + text) if len(risky) else cells


def write_csv(frame: pd.DataFrame, path: str | Path) -> None:
    """UTF-8 with the mark that Excel needs, ISO dates and no index. The file appears whole or not at all."""
    safe = frame.reset_index(drop=True)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, _escape(safe.iloc[:, position]))
    path = Path(path)
    partial = path.with_name(f".{path.name}.partial")
    try:
        header = list(_escape(pd.Series(list(map(str, frame.columns)), dtype="str")))
        safe.to_csv(partial, index=False, header=header, encoding="utf-8-sig", lineterminator="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_own_csv(path: Path) -> pd.DataFrame:
    """A table of wells that `write_csv` wrote."""
    frame = pd.read_csv(path, encoding="utf-8-sig", dtype={"well": "str"}, keep_default_na=False, na_values=[""])
    names = frame["well"].dropna().drop_duplicates()
    return frame.assign(well=frame["well"].map(names.str.replace(ESCAPED, r"\1", regex=True).set_axis(names)))
