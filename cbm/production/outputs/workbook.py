"""Sheets of an Excel workbook, in which users' text stays text."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

WIDEST = 90  # characters
MOST_ROWS = 1_048_575  # under the header: Excel's limit, past which XlsxWriter drops rows without a word
SUMMARY_COLUMNS, SUMMARY_WIDTH = 7, 20
COLUMNS_A_PAGE = 20
INK, ACCENT, PALE = "#23272e", "#b9520a", "#e8b48e"


@dataclass(frozen=True)
class Summary:
    title: str
    paragraphs: list[str]
    table: pd.DataFrame
    """A row a year: its label, its days, and then the low, mid and high case of gas, which are drawn."""
    unit: str


def write_workbook(summary: Summary, sheets: dict[str, pd.DataFrame], path: Path) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        writer = _Writer(book)
        writer.summary(summary)
        for name, table in sheets.items():
            writer.sheet(name, table[:MOST_ROWS])
            for number, first in enumerate(range(MOST_ROWS, len(table), MOST_ROWS), 2):
                writer.sheet(f"{name} {number}", table[first : first + MOST_ROWS])


class _Writer:
    def __init__(self, book: xlsxwriter.Workbook) -> None:
        self.book = book
        self.heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
        self.figure_heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "align": "right"})
        self.whole, self.tenths, self.thousandths = (
            book.add_format({"num_format": pattern}) for pattern in ("#,##0", "#,##0.0", "#,##0.000")
        )
        self.date = book.add_format({"num_format": "yyyy-mm-dd"})

    def summary(self, summary: Summary) -> None:
        sheet, wrapped = self.book.add_worksheet("Summary"), self.book.add_format({"text_wrap": True, "valign": "top"})
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_column(0, SUMMARY_COLUMNS - 1, SUMMARY_WIDTH)
        sheet.write_string(0, 0, summary.title, self.book.add_format({"bold": True, "font_size": 14}))
        for row, text in enumerate(summary.paragraphs, 1):
            sheet.set_row(row, 4 + 15 * (1 + len(text) // (SUMMARY_COLUMNS * SUMMARY_WIDTH)))
            sheet.merge_range(row, 0, row, SUMMARY_COLUMNS - 1, "", wrapped)
            sheet.write_string(row, 0, text, wrapped)
        top = len(summary.paragraphs) + 2
        self._rows(sheet, summary.table, top)

        years = len(summary.table) - 1  # the last row is the total
        # Under a short table, and beside a long one.
        corner = (top + years + 3, 0) if years <= 12 else (top, SUMMARY_COLUMNS + 1)
        sheet.insert_chart(*corner, self._chart(top, years, summary.unit))

    def _chart(self, top: int, years: int, unit: str) -> Any:
        """Of the summary's table, whose header is in the row `top`."""

        def cells(column: int) -> list:
            return ["Summary", top + 1, column, top + years, column]

        chart = self.book.add_chart({"type": "column"})
        for column, colour in zip((2, 3, 4), (PALE, ACCENT, INK), strict=True):
            series = {"name": ["Summary", top, column], "categories": cells(0), "values": cells(column)}
            chart.add_series(series | {"fill": {"color": colour}})
        chart.set_title({"name": f"Gas by year, {unit}", "name_font": {"size": 12}})
        chart.set_y_axis({"min": 0, "major_gridlines": {"visible": True, "line": {"color": "#e2e5e9"}}})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": 860, "height": 320})
        return chart

    def sheet(self, name: str, table: pd.DataFrame) -> None:
        sheet = self.book.add_worksheet(name)
        for position, (header, cells) in enumerate(table.items()):
            longest = 11 if cells.dtype.kind in "fiM" else max(map(len, cells.dropna().astype("str")), default=0)
            sheet.set_column(position, position, min(max(longest + 2, len(str(header)) // 2 + 9), WIDEST))
        sheet.freeze_panes(1, 1)
        sheet.set_landscape()
        sheet.fit_to_pages(math.ceil(table.shape[1] / COLUMNS_A_PAGE), 0)
        sheet.repeat_rows(0)
        sheet.repeat_columns(0)
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
        self._rows(sheet, table, 0)

    def _rows(self, sheet: Any, table: pd.DataFrame, top: int) -> None:
        """In order, since each row goes to the disk as the next is begun."""
        kinds = [dtype.kind for dtype in table.dtypes]
        sheet.set_row(top, 32)
        for position, (header, kind) in enumerate(zip(table, kinds, strict=True)):
            sheet.write_string(top, position, header, self.figure_heading if kind in "fiM" else self.heading)
        styles = [self._style(cells) for _, cells in table.items()]
        for row, cells in enumerate(table.itertuples(index=False, name=None), top + 1):
            for position, cell in enumerate(cells):
                if pd.isna(cell):
                    continue
                if kinds[position] in "fi":
                    sheet.write_number(row, position, cell, styles[position])
                elif kinds[position] == "M":
                    sheet.write_datetime(row, position, cell, self.date)
                else:  # `write` would take a well named =1+1 for a formula
                    sheet.write_string(row, position, str(cell))

    def _style(self, cells: pd.Series) -> Any:
        """One for the column, with about three figures for its usual number."""
        if cells.dtype.kind != "f" or (cells.dropna() % 1 == 0).all():
            return self.whole
        usual = cells[cells != 0].abs().median()
        if usual < 10:
            return self.thousandths
        return self.tenths if usual < 1000 else self.whole
