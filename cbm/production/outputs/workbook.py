"""Writes an Excel workbook. Text is always written as text, so a well's name never becomes a formula."""

import math
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

MAX_COLUMN_WIDTH = 90  # characters
MAX_SHEET_ROWS = 1_048_575  # Excel's limit, less the header. XlsxWriter silently drops any more.
SUMMARY_COLUMNS, SUMMARY_COLUMN_WIDTH = 7, 20
COLUMNS_PER_PAGE = 20  # when printed
CASE_COLOURS = ("#e8b48e", "#b9520a", "#23272e")  # of the low, mid and high case
RIGHT_ALIGNED_KINDS = "fiM"  # NumPy's codes for floats, integers and dates


@dataclass(frozen=True)
class SummarySheet:
    """The content of a workbook's first sheet.

    Attributes:
        title: The heading.
        paragraphs: The text above the table.
        table: A row for each year, and a last row for the total. Its first five columns are the label, the days, and
            the low, mid and high case of gas. The chart draws those three.
        unit: Of the gas.
    """

    title: str
    paragraphs: list[str]
    table: pd.DataFrame
    unit: str


def write_workbook(summary: SummarySheet, sheets: dict[str, pd.DataFrame], path: Path) -> None:
    """Write an .xlsx file.

    Args:
        summary: The first sheet.
        sheets: The other sheets, by name. A table that is too long for Excel continues on "NAME 2", and so on.
        path: The file to write.
    """
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        writer = _WorkbookWriter(book)
        writer.add_summary(summary)
        for name, table in sheets.items():
            writer.add_table(name, table[:MAX_SHEET_ROWS])
            for number, first in enumerate(range(MAX_SHEET_ROWS, len(table), MAX_SHEET_ROWS), 2):
                writer.add_table(f"{name} {number}", table[first : first + MAX_SHEET_ROWS])


class _WorkbookWriter:
    """Adds sheets to a workbook, with cell formats that they share."""

    def __init__(self, book: xlsxwriter.Workbook) -> None:
        self.book = book
        heading = {"bold": True, "bottom": 1, "text_wrap": True}
        self.left_heading = book.add_format(heading)
        self.right_heading = book.add_format(heading | {"align": "right"})
        self.no_decimals = book.add_format({"num_format": "#,##0"})
        self.one_decimal = book.add_format({"num_format": "#,##0.0"})
        self.three_decimals = book.add_format({"num_format": "#,##0.000"})
        self.date = book.add_format({"num_format": "yyyy-mm-dd"})

    def add_summary(self, summary: SummarySheet) -> None:
        sheet = self.book.add_worksheet("Summary")
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_column(0, SUMMARY_COLUMNS - 1, SUMMARY_COLUMN_WIDTH)
        wrapped = self.book.add_format({"text_wrap": True, "valign": "top"})
        sheet.write_string(0, 0, summary.title, self.book.add_format({"bold": True, "font_size": 14}))
        for row, text in enumerate(summary.paragraphs, 1):
            lines = 1 + len(text) // (SUMMARY_COLUMNS * SUMMARY_COLUMN_WIDTH)
            sheet.set_row(row, 4 + 15 * lines)
            sheet.merge_range(row, 0, row, SUMMARY_COLUMNS - 1, "", wrapped)
            sheet.write_string(row, 0, text, wrapped)
        header_row = len(summary.paragraphs) + 2
        self._write_rows(sheet, summary.table, header_row)

        years = len(summary.table) - 1  # the last row is the total
        below_table, beside_table = (header_row + years + 3, 0), (header_row, SUMMARY_COLUMNS + 1)
        corner = below_table if years <= 12 else beside_table
        sheet.insert_chart(*corner, self._summary_chart(header_row, years, summary.unit))

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        sheet = self.book.add_worksheet(name)
        for column, (header, cells) in enumerate(table.items()):
            sheet.set_column(column, column, _column_width(str(header), cells))
        sheet.freeze_panes(1, 1)
        sheet.set_landscape()
        sheet.fit_to_pages(math.ceil(table.shape[1] / COLUMNS_PER_PAGE), 0)
        sheet.repeat_rows(0)
        sheet.repeat_columns(0)
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
        self._write_rows(sheet, table, header_row=0)

    def _summary_chart(self, header_row: int, years: int, unit: str) -> Any:
        def cells(column: int) -> list:
            return ["Summary", header_row + 1, column, header_row + years, column]

        chart = self.book.add_chart({"type": "column"})
        for column, colour in enumerate(CASE_COLOURS, 2):
            series = {"name": ["Summary", header_row, column], "categories": cells(0), "values": cells(column)}
            chart.add_series(series | {"fill": {"color": colour}})
        chart.set_title({"name": f"Gas by year, {unit}", "name_font": {"size": 12}})
        chart.set_y_axis({"min": 0, "major_gridlines": {"visible": True, "line": {"color": "#e2e5e9"}}})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": 860, "height": 320})
        return chart

    def _write_rows(self, sheet: Any, table: pd.DataFrame, header_row: int) -> None:
        """Write a table from the top down, since `constant_memory` flushes each row when the next begins."""
        kinds = [dtype.kind for dtype in table.dtypes]
        sheet.set_row(header_row, 32)
        for column, (header, kind) in enumerate(zip(table, kinds, strict=True)):
            heading = self.right_heading if kind in RIGHT_ALIGNED_KINDS else self.left_heading
            sheet.write_string(header_row, column, header, heading)

        formats = [self._number_format(cells) for _, cells in table.items()]
        rows = zip(table.itertuples(index=False, name=None), table.notna().to_numpy(), strict=True)
        for row, (cells, known) in enumerate(rows, header_row + 1):
            for column, cell in compress(enumerate(cells), known.tolist()):
                if kinds[column] in "fi":
                    sheet.write_number(row, column, cell, formats[column])
                elif kinds[column] == "M":
                    sheet.write_datetime(row, column, cell, self.date)
                else:  # `write` would take a well named =1+1 for a formula
                    sheet.write_string(row, column, str(cell))

    def _number_format(self, cells: pd.Series) -> Any:
        """Choose one format for a column, which shows about three digits of its typical value."""
        if cells.dtype.kind != "f" or (cells.dropna() % 1 == 0).all():
            return self.no_decimals
        typical = cells[cells != 0].abs().median()
        if typical < 10:
            return self.three_decimals
        return self.one_decimal if typical < 1000 else self.no_decimals


def _column_width(header: str, cells: pd.Series) -> int:
    """Return a width in characters that fits the cells, and the header on two lines."""
    is_text = cells.dtype.kind not in RIGHT_ALIGNED_KINDS
    longest = max(map(len, cells.dropna().astype("str")), default=0) if is_text else 11
    return min(max(longest + 2, len(header) // 2 + 9), MAX_COLUMN_WIDTH)
