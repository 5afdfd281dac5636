"""From a field to each well's own scaled windows, with the gas measured after them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from cbm.learning.fingerprints import fingerprint
from cbm.production import rolling
from cbm.production.data.field import Field
from cbm.production.data.target_split import MIN_PRODUCING
from cbm.production.imputation import Imputer

LEAST_SPREAD = 0.01  # of a feature's size


def inputs_of(
    field: Field, channels: Sequence[str], imputer: Imputer, keep: int | None = None
) -> dict[str, np.ndarray]:
    """The cleaned channels and those derived from them, each [time, well], over the last `keep` steps."""
    kept = min(keep or len(field), len(field))
    values = np.stack([rolling.tail(field.channel(name), kept) for name in channels], axis=-1)
    inputs = dict(zip(channels, np.moveaxis(rolling.carry(imputer.fill(values)), -1, 0), strict=True))
    if "water" in channels:
        water = np.nan_to_num(rolling.carry(field.channel("water")))
        inputs.setdefault("cumulative_water", np.cumsum(water, axis=0, dtype=float)[-kept:] * field.step.days)
    if {"bhp", "casing_pressure"} <= set(channels):
        # The pressure of the column in the annulus, which stands for the paper's liquid level.
        inputs.setdefault("liquid_head", inputs["bhp"] - inputs["casing_pressure"])
    return inputs


def signature(gas: np.ndarray) -> str:
    """Of a well's first rates, which tell it from a well of the same name in another field."""
    return fingerprint(gas[gas > 0][:MIN_PRODUCING])


@dataclass(frozen=True)
class Scaler:
    """One well's mean and spread of each feature, gas first."""

    means: list[float]
    spreads: list[float]

    @classmethod
    def of(cls, inputs: np.ndarray) -> Self:
        table = pd.DataFrame(inputs, dtype=float)
        spreads = np.maximum(table.std(ddof=0), LEAST_SPREAD * table.abs().max())
        return cls(table.mean().fillna(0).tolist(), spreads.fillna(0).tolist())

    def scale(self, values: np.ndarray) -> np.ndarray:
        """[..., feature], or gas alone as [..., 1]. NaN for a feature that the well has never had."""
        means, spreads = (np.array(numbers[: values.shape[-1]]) for numbers in (self.means, self.spreads))
        return ((values - means) / np.where(spreads > 0, spreads, np.nan)).astype(np.float32)

    def rates(self, scaled: np.ndarray) -> np.ndarray:
        return np.maximum(self.means[0] + self.spreads[0] * scaled, 0)


@dataclass(frozen=True, eq=False)
class Examples:
    """The scaled series of one well or of several end to end, padded so that no window reaches another well."""

    inputs: np.ndarray
    """[step, feature]"""
    gas: np.ndarray
    """[step]: as measured, and NaN where it was not."""
    origins: np.ndarray
    window: int
    horizon: int

    @classmethod
    def of(cls, inputs: np.ndarray, gas: np.ndarray, scaler: Scaler, window: int, horizon: int) -> Self:
        """Every step that has gas measured within the horizon after it."""
        seen = np.cumsum(~np.isnan(gas))
        origins = np.flatnonzero(seen[np.minimum(np.arange(len(gas)) + horizon, len(gas) - 1)] > seen)
        return cls(
            np.pad(np.nan_to_num(scaler.scale(inputs)), ((window, horizon), (0, 0)), "edge"),
            np.pad(scaler.scale(gas[:, None])[:, 0], (window, horizon), constant_values=np.nan),
            origins + window,
            window,
            horizon,
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        offsets = np.cumsum([0, *(len(part.gas) for part in parts[:-1])])
        return replace(
            parts[0],
            inputs=np.concatenate([part.inputs for part in parts]),
            gas=np.concatenate([part.gas for part in parts]),
            origins=np.concatenate([part.origins + offset for part, offset in zip(parts, offsets, strict=True)]),
        )

    def __len__(self) -> int:
        return len(self.origins)

    def __hash__(self) -> int:
        return hash(self._digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Examples) and self._digest == other._digest

    @cached_property
    def _digest(self) -> bytes:
        content = b"".join(array.tobytes() for array in (self.inputs, self.gas, self.origins))
        return hashlib.sha256(content + repr((self.inputs.shape, self.window, self.horizon)).encode()).digest()

    def windows(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """[example, step, feature]"""
        return self.inputs[self.origins[rows, None] + np.arange(1 - self.window, 1)]

    def actual(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """[example, lead]"""
        return self.gas[self.origins[rows, None] + np.arange(1, self.horizon + 1)]

    def at(self, steps: np.ndarray) -> Self:
        """Of one well: the examples whose origins are among these steps."""
        return replace(self, origins=np.intersect1d(self.origins, steps + self.window))

    def thinned(self, most: int) -> Self:
        picked = np.linspace(0, len(self) - 1, min(most, len(self))).round().astype(int)
        return replace(self, origins=self.origins[picked])

    def divided(self, share: float) -> tuple[Self, Self]:
        """Of one well: the earlier examples and the last `share`, with no target of the first among the second's."""
        measured = np.flatnonzero(~np.isnan(self.gas))
        last = measured[int((1 - share) * len(measured)) - 1]
        hidden = np.where(np.arange(len(self.gas)) > last, np.float32("nan"), self.gas)
        early = self.origins < last
        return replace(self, gas=hidden, origins=self.origins[early]), replace(self, origins=self.origins[~early])
