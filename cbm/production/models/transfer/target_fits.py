"""Reporting how each target well's network was trained."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cbm.learning.progress import Epoch, announce
from cbm.production.models.transfer.network import Lstm, converged

TARGET_COLUMNS = [
    *("target_well", "method", "source_wells", "windows", "epochs", "converged", "best_epoch"),
    *("mmd2_before", "mmd2_after"),
]


@dataclass(frozen=True)
class TargetFit:
    """One target well's network, and a record of how it was trained."""

    method: str
    network: Lstm
    epochs: list[Epoch]
    sources: Sequence[str] = ()
    source_converged: bool = True
    mmd: tuple[float, float] = (np.nan, np.nan)
    """The squared MMD between the target's and the sources' hidden states, before and after fine-tuning."""

    def row(self, well: str, windows: int) -> tuple:
        """Return the well's row of targets.csv, in the order of `TARGET_COLUMNS`."""
        both_converged = self.source_converged and converged(self.epochs)
        best = self.epochs[-1].best_epoch if self.epochs else 0
        return well, self.method, ", ".join(self.sources), windows, len(self.epochs), both_converged, best, *self.mmd


def announce_mean_loss(name: str, curves: list[list[Epoch]], all_converged: bool) -> None:
    """Report the mean loss curve of all target wells. A fit that stopped early contributes its last losses.

    Args:
        name: The curve's label.
        curves: The epochs of each target well's training.
        all_converged: If false, the last epoch is reported as having run out of budget.
    """
    length = max(map(len, curves), default=0)
    size = sum(curve[0].parameters for curve in curves)
    for number in range(1, length + 1):
        epochs = [curve[min(number, len(curve)) - 1] for curve in curves]
        train, validation = np.mean([(epoch.train_loss, epoch.val_loss) for epoch in epochs], axis=0).tolist()
        best = max(epoch.best_epoch or 0 for epoch in epochs)
        out_of_budget = number == length and not all_converged
        announce(Epoch(name, number, train, validation, out_of_budget, best, epochs[0].learning_rate, size))
    if not length and not all_converged:  # only pre-training took place, which has no curve
        announce(Epoch(name, 0, np.nan, np.nan, out_of_budget=True))
