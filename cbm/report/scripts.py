"""What a page with wells carries beside its HTML: the charting library, its own script, and their data."""

import base64
import json
import zlib
from dataclasses import dataclass
from importlib import metadata, resources
from pathlib import Path

from cbm.report.page import Section
from cbm.report.style import ALERT, BASELINE, MEASURED, MODEL, WATER
from cbm.report.tables import HtmlTable

# They share one scope, in this order.
_OWN = ("packed", "tables", "charts", "traces", "summaries", "panels", "well", "map", "address", "page")
_COLOURS = {"gas": MODEL, "water": WATER, "measured": MEASURED, "baseline": BASELINE, "alert": ALERT}


@dataclass(frozen=True)
class Scripts:
    library: str
    own: str
    data: str
    """Deflated JSON in base64, so that no user's text can end its element."""
    chunks: list[str]


def of(sections: list[Section], tables: list[HtmlTable | None]) -> Scripts:
    explorer = next(section.explorer for section in sections if section.explorer)
    data = {
        "wells": explorer.data,
        "tables": [table.data for table in tables if table],
        "charts": [chart for section in sections for chart in section.charts],
        "colours": _COLOURS,
    }
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    folder = resources.files("cbm.report") / "templates" / "scripts"
    return Scripts(
        library=_library(),
        own="\n".join((folder / f"{name}.js").read_text("utf-8") for name in _OWN),
        data=base64.b64encode(zlib.compress(text.encode(), level=3)).decode(),
        chunks=explorer.chunks,
    )


def _library() -> str:
    """Found without importing plotly, of which only this file is used."""
    path = metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return Path(str(path)).read_text("utf-8")
