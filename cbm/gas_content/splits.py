"""Which wells train, which validate, and which are blind."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from cbm.errors import Unsuitable, UserError
from cbm.learning.splits import Split, WellSplit, wells_except


@dataclass(frozen=True)
class KFold(Split):
    folds: Annotated[int, Field(ge=2)] | None = 5


@dataclass(frozen=True)
class Fold:
    train: list[str]
    validation: list[str]
    test: list[str]


def blind_wells(split: Split, wells: list[str]) -> list[list[str]]:
    """The blind wells of each fold."""
    if isinstance(split, KFold):
        count = len(wells) if split.folds is None else min(split.folds, len(wells))
        return [sorted(split.shuffled(wells)[number::count]) for number in range(count)]
    if isinstance(split, WellSplit) and split.cutoff is None:
        return [split.test_of(wells)]
    if type(split) is Split:
        return [[]]
    raise UserError("task=gas_content splits by well alone. Use split=wells, split=kfold or split=all, with no cutoff.")


def folds(split: Split, wells: list[str]) -> list[Fold]:
    found = []
    for test in blind_wells(split, wells):
        known = wells_except(wells, test)
        if len(known) < 2:
            raise Unsuitable(
                f"Of {len(wells)} wells with measurements, {len(known)} would be left to train and validate on. "
                "That takes two: add wells, or test on fewer."
            )
        validation = split.draw(known, split.validation_share)[: len(known) - 1]
        found.append(Fold(wells_except(known, validation), validation, test))
    return found
