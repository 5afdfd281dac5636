"""Which cases train, validate and test. A case is never divided."""

from dataclasses import dataclass

from cbm.errors import Unsuitable, UserError
from cbm.learning.splits import Names, Split
from cbm.settings import ProperShare, Share
from cbm.surrogate.cases import Cases
from cbm.words import counted


@dataclass(frozen=True)
class CaseSplit(Split):
    """conf/split/cases.yaml explains each setting."""

    validation_share: ProperShare = 0.18
    test_share: Share = 0.15
    train_cases: Names = None
    validation_cases: Names = None
    test_cases: Names = None


def named(split: Split, part: str, cases: Cases) -> list[str] | None:
    """The cases that the split lists for a part, if it lists any."""
    if type(split) not in (Split, CaseSplit):
        raise Unsuitable("Simulation runs are split by case. Use split=cases or split=all.")
    if (given := getattr(split, f"{part}_cases", None)) is None:
        return None
    wanted = {given} if isinstance(given, str) else set(given)
    if unknown := ", ".join(sorted(wanted - set(cases.names))[:5]):
        raise UserError(
            f"split.{part}_cases names {unknown}, which the data lack, or which end early. "
            "`cbm check task=surrogate` lists the cases."
        )
    return [name for name in cases.names if name in wanted]


def divide(cases: Cases, split: Split) -> dict[str, list[str]]:
    """By part: the cases that the split lists, else those that the data mark, else a random draw."""
    parts = {
        part: names for part in ("test", "validation", "train") if (names := named(split, part, cases)) is not None
    }
    listed = [name for names in parts.values() for name in names]
    if len(set(listed)) < len(listed):
        raise UserError(f"Case {max(listed, key=listed.count)} is in two of the split's lists. Keep it in one.")
    if not isinstance(split, CaseSplit):
        parts["test"] = []

    def free() -> list[str]:
        taken = {name for names in parts.values() for name in names}
        return [name for name in cases.names if name not in taken]

    frame = cases.frame
    for part in ("test", "validation"):
        marked = set(frame["case"][frame["part"] == part]) if "part" in frame else set()
        if part not in parts and (names := [name for name in free() if name in marked]):
            parts[part] = names
    # The cases with the lowest and highest pressure are drawn last, so that the trained range is the data's.
    extremes = set(frame["case"][[frame["bhp"].idxmin(), frame["bhp"].idxmax()]])
    for part in ("test", "validation"):
        if part not in parts:
            count = max(1, round(getattr(split, f"{part}_share") * len(free())))
            drawn = set(sorted(split.shuffled(free()), key=extremes.__contains__)[:count])
            parts[part] = [name for name in cases.names if name in drawn]
    parts.setdefault("train", free())
    if len(parts["train"]) < 2 or not parts["validation"]:
        raise Unsuitable(
            f"Of {counted(len(cases.names), 'case')}, the split leaves {len(parts['train'])} to "
            f"train and {len(parts['validation'])} to validate, and it takes at least 2 and 1. Add runs, or hold out "
            "fewer."
        )
    return parts
