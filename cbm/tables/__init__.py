"""Users' files to typed columns with units, and result tables back to files.

file -> sheets of cells (files) -> header and body (layout) -> typed columns (cells) -> Table
"""

from cbm.tables.columns import Column, Source
from cbm.tables.reading import read_table
from cbm.tables.table import Table
from cbm.tables.units import convert, find_unit
from cbm.tables.writing import read_own_csv, write_csv

__all__ = ["Column", "Source", "Table", "convert", "find_unit", "read_own_csv", "read_table", "write_csv"]
