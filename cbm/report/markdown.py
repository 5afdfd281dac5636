"""Results as a Markdown page."""

import re

import pandas as pd

from cbm.report.numbers import formatted
from cbm.report.page import Results


def results_page(results: Results) -> str:
    blocks = [
        f"# {_escape(results.title)}",
        _escape(results.question),
        _table(results.table),
        "\n".join(f"- {_escape(note)}" for note in results.notes),
    ]
    for section in results.sections:
        blocks += [f"## {section.title}", _escape(section.text)]
        if section.table is not None:
            blocks.append(_table(formatted(section.table)))
    blocks += [f"![{name}](figures/{name}.png)" for name in results.figures]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _table(table: pd.DataFrame) -> str:
    rows = [list(table.columns), ["---"] * table.shape[1], *table.to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(_escape(str(cell)) for cell in row)} |" for row in rows)


def _escape(text: str) -> str:
    return re.sub(r"([\\|<>*]|(?<=\])\()", r"\\\1", text)
