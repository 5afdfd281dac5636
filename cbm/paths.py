"""Where configs are read from, and where outputs go."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds conf/ inside the package; in a clone it lies beside it.
CONF = _PACKAGE / "_conf" if (_PACKAGE / "_conf").is_dir() else _PACKAGE.parent / "conf"
OUTPUTS = Path("outputs")


def options(group: str) -> list[str]:
    """The packaged options of a config group."""
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))
