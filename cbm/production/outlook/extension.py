"""The decline curve along which a forecast goes on where the model stops."""

from dataclasses import dataclass, replace

import numpy as np

from cbm.production.field import Field
from cbm.reservoir.decline import Arps, fit_decline


@dataclass(frozen=True)
class Extension:
    curve: Arps
    """Its day 0 is the model's last step, and its rate there the model's."""
    fitted: bool
    """False for a well with no decline yet: its rate is held, falling only at the terminal decline."""


def extension(history: Field, well: int, target: str, modelled: np.ndarray) -> Extension:
    """The shape is fitted to the well's measured rates alone, and the level is the last of `modelled` [lead]."""
    if not modelled[-1]:
        return Extension(Arps(0.0, 0.0), False)
    days = np.arange(len(history)) * history.step.days
    fit = fit_decline(days, history.channel(target)[:, well])
    joint = fit.curve.after(days[-1] + len(modelled) * history.step.days - fit.start)
    return Extension(replace(joint, initial=float(modelled[-1])), fit.declining)
