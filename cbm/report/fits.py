"""What an experiment's figures are drawn from. Each is a function from a list of `Fit` to a figure, or to None."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from cbm.report import names

_NAMES = ("well", "case", "target_well", "source_well", "source_wells")


@dataclass(frozen=True)
class Fit:
    """One finished arm and seed."""

    arm: str
    seed: int
    metrics: dict[str, float]
    folder: Path
    unit: str = ""
    """The unit of its errors, such as m³/d."""
    data: Any = None
    """What its dataset's reader gave, such as a `Field`."""
    given_label: str = ""
    """The arm's `label` in the experiment's file, if it has one."""

    @property
    def arm_label(self) -> str:
        """The arm's readable name."""
        return self.given_label or names.arm_label(self.arm)

    @property
    def converged(self) -> bool:
        """False if training used up its budget before early stopping ended it."""
        return not self.metrics.get("out_of_budget")

    @cached_property
    def untrained(self) -> bool:
        """True if a network kept its starting weights, since no epoch did better on validation data."""
        losses = self.table("loss.csv")
        if losses is None or "best_epoch" not in losses:
            return False
        return bool((losses.drop_duplicates("fit", keep="last").best_epoch == 0).any())

    def label(self, quantity: str) -> str:
        """Return the label of an axis of errors."""
        return f"{quantity}, {self.unit}" if self.unit else quantity

    def table(self, name: str) -> pd.DataFrame | None:
        """One of the run's result tables, by file name. Like the properties, it is None where the run has none."""
        path = self.folder / name
        if not path.exists():
            return None
        if path.suffix == ".parquet":
            return pd.read_parquet(path)
        return pd.read_csv(path, dtype=dict.fromkeys(_NAMES, str), keep_default_na=False, na_values=[""])

    @property
    def backtest(self) -> pd.DataFrame | None:
        return self.table("backtest.parquet")

    @property
    def wells(self) -> pd.DataFrame | None:
        return self.table("wells.csv")

    @property
    def gates(self) -> pd.DataFrame | None:
        return self.table("gates.csv")

    @property
    def transfer_targets(self) -> pd.DataFrame | None:
        """A row for each target well of `model=lstm_transfer`."""
        return self.table("targets.csv")

    @property
    def predictions(self) -> pd.DataFrame | None:
        """Of the gas-content and the surrogate task."""
        return self.table("predictions.csv")

    @property
    def pressures(self) -> pd.DataFrame | None:
        """The schedules of a surrogate's test cases."""
        return self.table("pressures.csv")

    @property
    def seconds_per_forecast(self) -> float | None:
        timing = self.table("timing.csv")
        return None if timing is None else float(timing.seconds_per_forecast.iloc[0])

    def errors_by(self, unit: str) -> pd.DataFrame | None:
        """`unit`, `n`, `mae` and `rmse`, with a row for each well or case. `unit` is the task's."""
        return self.table(f"by_{unit}.csv")
