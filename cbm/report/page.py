"""What a report is made of."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

Json = dict[str, Any]


@dataclass(frozen=True)
class Card:
    title: str
    lines: list[str]
    leads_to: str = ""
    """The title of the section that says more."""
    amounts: dict[str, str] = field(default_factory=dict)
    """Shown large, by their labels."""


@dataclass(frozen=True)
class Front:
    """The first screen, in place of a result's verdict and summary."""

    heading: str
    cards: list[Card]


@dataclass(frozen=True)
class Explorer:
    """Any well's chart, beside a map. Its section's table has a row for every well."""

    data: Json
    chunks: list[str]
    """The wells' packed lines. The page unpacks a chunk when it shows one of its wells."""


@dataclass
class Section:
    title: str
    text: str = ""
    table: pd.DataFrame | None = None
    figures: dict[str, Figure] = field(default_factory=dict)
    """By the name of their file under `figures/`, which is never made from users' text."""
    charts: list[Json] = field(default_factory=list)
    """Drawn in the browser, each by its `kind` in templates/scripts/summaries.js."""
    explorer: Explorer | None = None
    """A page has at most one. Only a page that has one carries scripts."""
    minor: bool = False
    """Part of the section before it."""

    @property
    def anchor(self) -> str:
        return anchor_of(self.title)


def anchor_of(title: str) -> str:
    return "-".join(title.lower().split())
