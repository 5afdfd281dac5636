"""What a command prints."""

from pathlib import Path

import pandas as pd

from cbm.report.numbers import formatted
from cbm.streams import print_any_character
from cbm.task import Result


def show(
    result: Result, folder: Path, run_id: str | None = None, heading: str = "", further: pd.DataFrame | None = None
) -> None:
    print_any_character()  # a sweep's worker has streams of its own
    blocks = [heading and f"== {heading}", result.verdict]
    blocks += [formatted(table).to_string(index=False) for table in (result.summary, further) if table is not None]
    blocks.append("\n".join(f"- {note}" for note in result.notes))
    blocks.append(f"Written to {folder}" + (f"\nMLflow run {run_id}" if run_id else ""))
    print("\n\n".join(block for block in blocks if block) + "\n")
