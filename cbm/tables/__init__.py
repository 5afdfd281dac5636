"""Users' files to typed columns with units, and result tables back to files.

file -> sheets of cells (files) -> header and body (layout) -> typed columns (cells) -> Table
"""

from cbm.tables.columns import Column, Source
from cbm.tables.reading import read_parts, read_table
from cbm.tables.table import Table, stack
from cbm.tables.units import PRODUCT_UNITS, convert, find_unit
from cbm.tables.writing import read_own_csv, write_csv

__all__ = [
    "PRODUCT_UNITS",
    "Column",
    "Source",
    "Table",
    "convert",
    "find_unit",
    "read_own_csv",
    "read_parts",
    "read_table",
    "stack",
    "write_csv",
]
