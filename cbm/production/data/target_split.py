"""`split=targets` and `split=young`: a few target wells, each divided in time on its own clock."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cbm.errors import Unsuitable
from cbm.learning.splits import Names, Split, WellSplit
from cbm.production.data.field import Field
from cbm.settings import Count, ProperShare, Share, Whole


class Ends(NamedTuple):
    """The last step of each part of one target's history."""

    train: int
    validation: int
    test: int


MIN_PRODUCING = 10  # steps with gas that a well needs to be a source or a target


def producing_span(gas: np.ndarray) -> slice:
    """From a well's first gas to its last record. All of it, for a well that has never flowed."""
    return slice(int((gas > 0).argmax()), len(gas) - int(np.isnan(gas[::-1]).argmin()))


@dataclass(frozen=True)
class TargetSplit(Split):
    """conf/split/targets.yaml explains each setting."""

    validation_share: ProperShare = 0.2
    test_wells: Names = None
    count: Count = 6
    group: Whole = 0
    history: Count | None = None
    test_share: Share = 0.2
    train_on: Literal["all", "others"] = "all"

    def targets_of(self, field: Field) -> dict[str, Ends]:
        found = {well: self._ends(gas) for well, gas in zip(field.names, field.channel("gas").T, strict=True)}
        usable = {well: ends for well, ends in found.items() if ends}
        need = f"{self.history} {field.step}s from first gas, with " if self.history else ""
        need += f"{MIN_PRODUCING} producing {field.step}s to train on, and then records to validate and to test on"
        if self.test_wells is not None:
            wells = WellSplit(test_wells=self.test_wells).test_of(field.names)
            if short := [well for well in wells if well not in usable]:
                raise Unsuitable(f"{short[0]} is too short to be a target, which needs {need}. See split.history.")
            return {well: usable[well] for well in wells}
        if not usable:
            raise Unsuitable(f"No well of {field.name} can be a target, which needs {need}. See split.history.")
        count = min(self.count, len(usable), max(len(field.names) // 2, 1))
        drawn = np.roll(self.shuffled(list(usable)), -self.group * count)[:count]
        return {well: usable[well] for well in sorted(drawn.tolist())}

    def _ends(self, gas: np.ndarray) -> Ends | None:
        span = producing_span(gas)
        length = self.history or span.stop - span.start
        known = round((1 - self.test_share) * length)
        ends = span.start + np.array([round((1 - self.validation_share) * known), known, length])
        train, validation, test, _ = np.split(gas, ends)
        enough = (train > 0).sum() >= MIN_PRODUCING and not np.isnan(validation).all() and not np.isnan(test).all()
        return Ends(*(ends - 1).tolist()) if enough and ends[-1] <= span.stop else None
