"""The settings with which the user settles what a production table leaves unclear."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cbm.errors import UserError

KEEP = "To keep them, set dataset.as_recorded=true."
BASES = ("volume", "calendar_day_rate", "producing_day_rate", "cumulative")
_OPTIONS = {
    "well_names": ("headers", "sheets", "files"),
    "repeats": ("sum", "last", "mean"),
    "step": ("day", "month", "quarter", "year"),
    "clock": ("calendar", "age"),
}


@dataclass(frozen=True)
class ReadingSettings:
    """conf/dataset/table.yaml explains each. The mappings hold only what was given."""

    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    basis: Mapping[str, str] = field(default_factory=dict)
    well_names: str | None = None
    only: str | None = None
    repeats: str | None = None
    as_recorded: bool = False
    step: str | None = None
    clock: str | None = None

    def __post_init__(self) -> None:
        for key, options in _OPTIONS.items():
            if getattr(self, key) not in (None, *options):
                raise UserError(f"dataset.{key} is given as '{getattr(self, key)}'. Use {' or '.join(options)}.")
        for name, basis in self.basis.items():
            if name not in ("gas", "water") or basis not in BASES:
                raise UserError(f"dataset.basis.{name}={basis} is unknown. Gas and water take {', '.join(BASES)}.")


def as_typed(key: str, value: str) -> str:
    """Return `dataset.key=value` as it is typed in a shell."""
    setting = f"dataset.{key}={value}"
    return setting if all(letter.isalnum() or letter in "._=+:/-" for letter in setting) else f"'{setting}'"
