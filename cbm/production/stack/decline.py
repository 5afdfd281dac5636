"""A long tail along each well's own decline curve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cbm.production.field import Field
from cbm.production.stack.rates import Method, Rates
from cbm.reservoir.decline import TERMINAL, Arps, fit_decline
from cbm.settings import Chance, Settings


@dataclass(frozen=True)
class Extension:
    curve: Arps
    """Its day 0 is the model's last step, and its rate there the model's."""
    fitted: bool
    """False for a well with no decline yet: its rate is held, falling only at the terminal decline."""


@dataclass(frozen=True)
class DeclineTail(Settings):
    config_group = "tail"

    terminal_decline: Chance = TERMINAL

    def extend(self, history: Field, wells: Sequence[str], targets: Sequence[str], near: Rates, horizon: int) -> Rates:
        days = np.arange(1, horizon - near.values.shape[1] + 1) * history.step.days
        values = np.zeros((len(wells), len(days), len(targets)), np.float32)
        methods = near.methods[:, -1:].repeat(len(days), axis=1)
        is_open = near.open[:, -1]
        for row, well in enumerate(history.positions(wells)):
            for column, target in enumerate(targets):
                if is_open[row, column]:
                    extension = self.extension(history, well, target, near.values[row, :, column])
                    values[row, :, column] = extension.curve.rate(days)
                    methods[row, :, column] = Method.DECLINE_CURVE if extension.fitted else Method.HELD_LEVEL
        return replace(near, values=np.hstack([near.values, values]), methods=np.hstack([near.methods, methods]))

    def extension(self, history: Field, well: int, target: str, near: np.ndarray) -> Extension:
        """The shape is fitted to the well's measured rates alone, and the level is the last of `near` [lead]."""
        if not near[-1]:
            return Extension(Arps(0.0, 0.0), False)
        days = np.arange(len(history)) * history.step.days
        fit = fit_decline(days, history.channel(target)[:, well], self.terminal_decline)
        joint = fit.curve.after(days[-1] + len(near) * history.step.days - fit.start)
        return Extension(replace(joint, initial=float(near[-1])), fit.declining)
