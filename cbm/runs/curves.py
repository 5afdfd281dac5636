"""The names under which a run's epochs are logged to MLflow."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import pandas as pd

from cbm.learning.progress import Epoch
from cbm.runs.parameters import as_key


@dataclass
class CurveNames:
    """Turns the epochs of one run, in their order, into metrics.

    A run may hold several fits, such as an ensemble's members, or trees for gas and then for water. The first is
    logged under names that all models share, so that their curves can be overlaid. The others have their own names.
    """

    first_fit: Epoch | None = None
    """The latest epoch of the run's first fit."""
    is_past_first: bool = False

    def metrics(self, epoch: Epoch) -> dict[str, float]:
        """Return the metrics of the run's next epoch, by name."""
        last = self.first_fit
        self.is_past_first |= last is not None and (epoch.fit != last.fit or epoch.epoch <= last.epoch)
        if self.is_past_first:
            return {f"loss/{epoch.fit}/train": epoch.train_loss, f"loss/{epoch.fit}/validation": epoch.val_loss}
        self.first_fit = epoch
        shared = {"train_loss": epoch.train_loss, "val_loss": epoch.val_loss, "learning_rate": epoch.learning_rate}
        return shared | {f"callbacks/{as_key(name)}": value for name, value in epoch.logged.items()}


def stored_epochs(folder: Path) -> Iterator[Epoch]:
    """Yield the epochs in a run folder's loss.csv, if it has one."""
    if not (folder / "loss.csv").exists():
        return
    known = {each.name for each in fields(Epoch)}
    for row in pd.read_csv(folder / "loss.csv", dtype={"fit": str}).to_dict("records"):
        logged = {str(name): value for name, value in row.items() if name not in known}
        yield Epoch(**{str(name): value for name, value in row.items() if name in known}, logged=logged)


def parameter_count(folder: Path) -> int:
    """Return the number of weights in all of a stored run's networks, or 0 if it trained none."""
    return sum({(epoch.fit, epoch.parameters): epoch.parameters for epoch in stored_epochs(folder)}.values())
