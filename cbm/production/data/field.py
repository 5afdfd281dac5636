"""A field's production history and its wells."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from cbm.production.data.step import Step

TARGETS = ("gas", "water")
_DESCRIPTION = ("channels", "step", "calendar", "name", "simulated", "notes", "last_reported")


@dataclass(frozen=True, eq=False)
class Field:
    """Rates are m³ per calendar day, pressures MPa, lengths metres, and `uptime` a share of the step.

    A step of a well is not yet on line (before `start`), not measured (NaN from `start` on) or measured; a shut-in
    is a measured zero.
    """

    values: np.ndarray
    """[time, well, channel], float32."""
    channels: tuple[str, ...]
    """`gas` first."""
    times: pd.Index
    """Every step with none left out: dates (a month's first day) or step numbers."""
    wells: pd.DataFrame
    """Indexed by name, in sorted order. `zone` and `label` are text; other columns are numbers, and may hold NaN."""
    step: Step = Step.DAY
    calendar: bool = True
    """False where a step is each well's own age, so that wells say nothing about each other on the same step."""
    name: str = "field"
    simulated: bool = False
    notes: tuple[str, ...] = ()
    last_reported: float = 1.0
    """The share of the last step that was reported, alike for all wells. Its rates are those of a whole step."""

    task: ClassVar[str] = "production"

    def __post_init__(self) -> None:
        shape = (len(self.times), len(self.wells), len(self.channels))
        if self.values.shape != shape:
            raise ValueError(f"A field's values are [time, well, channel], here {shape}, and not {self.values.shape}.")
        if self.channels[0] != "gas" or not self.wells.index.is_unique:
            raise ValueError("A field's first channel is gas, and each of its wells has a name of its own.")
        object.__setattr__(self, "step", Step(self.step))
        self.values.flags.writeable = False

    def __len__(self) -> int:
        return len(self.times)

    @property
    def names(self) -> list[str]:
        return self.wells.index.tolist()

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(name for name in TARGETS if name in self.channels)

    @property
    def dated(self) -> bool:
        return isinstance(self.times, pd.DatetimeIndex)

    @cached_property
    def start(self) -> np.ndarray:
        """[well]: the first step with a gas or water record, or the field's length for a well with none."""
        recorded = ~np.isnan(self.channel("gas"))
        if "water" in self.channels:
            recorded |= ~np.isnan(self.channel("water"))
        return np.where(recorded.any(axis=0), recorded.argmax(axis=0), len(self))

    def channel(self, name: str) -> np.ndarray:
        """[time, well]; all NaN for a channel that the field lacks."""
        if name not in self.channels:
            return np.broadcast_to(np.float32("nan"), self.values.shape[:2])
        return self.values[:, :, self.channels.index(name)]

    def stack(self, names: Sequence[str]) -> np.ndarray:
        """[time, well, channel] of the named channels."""
        return self.values if tuple(names) == self.channels else np.stack([self.channel(n) for n in names], axis=-1)

    def positions(self, wells: Sequence[str]) -> np.ndarray:
        return np.array([self._position_of[well] for well in wells], dtype=np.intp)

    @cached_property
    def _position_of(self) -> dict[str, int]:
        return {well: position for position, well in enumerate(self.names)}

    def until(self, origin: int) -> Self:
        """The field as it was known at step `origin`, counted from 0 and included."""
        times = self.times[: origin + 1]
        reported = self.last_reported if len(times) == len(self) else 1.0
        return replace(self, values=self.values[: origin + 1], times=times, last_reported=reported)

    def ended(self, ends: np.ndarray) -> Self:
        """With no record of a well after its step in `ends`, which is [well]."""
        later = np.arange(len(self))[:, None] > ends
        if not later.any():
            return self
        return replace(self, values=np.where(later[..., None], np.float32("nan"), self.values))

    def select(self, wells: Sequence[str]) -> Self:
        positions = np.sort(self.positions(wells))
        return replace(self, values=self.values[:, positions], wells=self.wells.iloc[positions])

    def future_times(self, horizon: int) -> pd.Index:
        last = self.times[-1]
        if self.dated:
            return pd.date_range(last, periods=horizon + 1, freq=self.step.frequency)[1:]
        return pd.RangeIndex(last + 1, last + 1 + horizon)

    def label(self, step: int) -> str:
        """A step's time as a person would write it."""
        time = self.times[step]
        if isinstance(time, pd.Timestamp):
            return time.strftime(self.step.date_format)
        return f"{self.step} {time}"

    def to_frame(self) -> pd.DataFrame:
        """The long table `well, time, gas, ...`, with a row wherever anything was measured."""
        well, time = np.nonzero(~np.isnan(self.values).all(axis=2).T)
        columns = dict(zip(self.channels, self.values[time, well].T, strict=True))
        return pd.DataFrame({"well": self.wells.index[well], "time": self.times[time], **columns})

    def digest(self) -> str:
        described = (self.channels, str(self.step), self.calendar, self.label(0), self.wells.to_csv())
        content = hashlib.sha256(repr(described).encode())
        content.update(np.nan_to_num(self.values, nan=-np.inf).tobytes())
        if self.last_reported < 1:
            content.update(f"{self.last_reported:.6f}".encode())
        return content.hexdigest()[:16]

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / "production.npz", values=self.values, times=self.times.to_numpy())
        self.wells.to_parquet(folder / "wells.parquet")
        (folder / "field.json").write_text(json.dumps({key: getattr(self, key) for key in _DESCRIPTION}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        described = json.loads((folder / "field.json").read_text())
        described |= {key: tuple(described[key]) for key in ("channels", "notes")}
        wells = pd.read_parquet(folder / "wells.parquet")
        with np.load(folder / "production.npz") as arrays:
            return cls(values=arrays["values"], times=pd.Index(arrays["times"]), wells=wells, **described)
