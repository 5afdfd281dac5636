"""Wells at past origins, with what they went on to make."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import torch

from cbm.life import series
from cbm.life.features import describe
from cbm.life.histories import MonthlyHistories
from cbm.life.layout import Layout


@dataclass(frozen=True)
class Examples:
    features: torch.Tensor
    """[example, column]."""
    rates: torch.Tensor
    """[example, (gas, water), period]: mean rates over the well's scale, and NaN where not known."""
    flowing: torch.Tensor
    """[example, (gas, water)] at the origin."""
    size: torch.Tensor
    """The well's scale over the mean of the field's examples."""
    well: torch.Tensor
    origin: torch.Tensor

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: torch.Tensor | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(torch.cat([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def examples_of(
    lives: MonthlyHistories,
    origins: np.ndarray,
    layout: Layout,
    names: tuple[str, ...],
    most: int,
    random: np.random.Generator,
) -> Examples:
    """At most `most`. A well yet to start is an example of a new well, with its future counted from its start."""
    described = describe(lives, origins, layout)
    first_month = np.maximum(origins[:, None] + 1, lives.start)
    # Long-dead wells, and the same new well at each origin, would crowd out the rest.
    chance = np.where(described.age == 0, 0.05, np.minimum(1, 6 / np.maximum(described.idle, 1)) ** 1.5)
    usable = (first_month < len(lives)) & (random.random(chance.shape) < chance)
    row, well = random.permutation(np.argwhere(usable))[:most].T

    scale = described.scale[row, well]
    rates = series.ratio(_period_rates(lives, first_month[row, well], well, layout), scale[..., None])
    size = scale[:, 0] / (scale[:, 0].mean() if len(row) else 1)
    return Examples(
        features=torch.from_numpy(described.matrix(names)[row, well]),
        rates=torch.from_numpy(rates.astype(np.float32)),
        flowing=torch.from_numpy(described.flowing[row, well]),
        size=torch.from_numpy(size.astype(np.float32)),
        well=torch.from_numpy(well),
        origin=torch.from_numpy(origins[row]),
    )


def _period_rates(lives: MonthlyHistories, first_month: np.ndarray, well: np.ndarray, layout: Layout) -> np.ndarray:
    """[example, (gas, water), period] in m³/d. A well whose records have ended makes nothing."""
    last_record = series.last_index(lives.recorded)[-1]
    ended = (np.arange(len(lives))[:, None] > last_record) & (last_record < len(lives) - 1 - layout.late_months)
    gas = np.nan_to_num(series.carry(lives.gas))
    water = series.carry(lives.water, layout.late_months)
    edges = first_month[:, None] + np.array(layout.periods)
    months = np.minimum(edges, len(lives))
    rates = []
    for stream in (gas, water):
        monthly = np.where(ended, 0, stream)
        total, known = (np.diff(series.running_total(part)[months, well[:, None]]) for part in (monthly, monthly >= 0))
        rates.append(np.where(known == layout.lengths, total / layout.lengths, np.nan))
    return np.stack(rates, axis=1)
