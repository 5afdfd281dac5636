"""What a report is made of."""

from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure


@dataclass
class Section:
    title: str
    text: str = ""
    table: pd.DataFrame | None = None
    figures: dict[str, Figure] = field(default_factory=dict)
    """By the name of their file under `figures/`, which is never made from users' text."""
    series: dict | None = None
    """Data for the page's one well browser: `production/browser.py` packs it."""


@dataclass(frozen=True)
class Results:
    """A comparison of arms, for results.md and results.tex."""

    title: str
    question: str
    table: pd.DataFrame
    """A row an arm, as text."""
    notes: list[str]
    sections: list[Section]
    figures: list[str]
    simulated: bool
