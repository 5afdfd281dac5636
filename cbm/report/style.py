"""One look for every figure."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.figure import Figure

MEASURED, MODEL, BASELINE, WATER, ALERT = "#30343b", "#d1600f", "#8a94a0", "#1f77b4", "#b3261e"
WIDTH = 10.5  # inches: a figure that fills the page's column
CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "WenQuanYi Micro Hei", "SimHei")

logging.getLogger("fontTools").setLevel(logging.WARNING)  # it narrates each PDF, once Hydra has set up logging

_LOOK: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # a well may be named $x$
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "date.converter": "concise",
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save figures inside this. The caller's own settings of matplotlib are back afterwards."""
    installed = set(font_manager.get_font_names())
    fonts = ["DejaVu Sans", *(name for name in CJK_FONTS if name in installed)]
    with mpl.rc_context(_LOOK | {"font.family": fonts}), warnings.catch_warnings():
        # With no Chinese font installed a PNG shows boxes; the HTML report's text is drawn by the browser.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def panels(rows: int = 1, columns: int = 1, width: float = 9.0, height: float = 3.6, **options: Any) -> Any:
    """A figure and its axes, as `pyplot.subplots` gives them, with no global state."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def legend(figure: Figure, axis: Any) -> None:
    """One entry for each of an axis's labels, in rows of up to five above the panels."""
    handles, labels = axis.get_legend_handles_labels()
    if entries := dict(zip(labels, handles, strict=True)):
        figure.legend(entries.values(), entries, loc="outside upper left", ncols=min(len(entries), 5))


def thousands(value: float, _position: int | None = None) -> str:
    """A tick label, with no exponent or offset."""
    return f"{round(value, 9) + 0:,.12g}"
