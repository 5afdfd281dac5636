"""`tail.follows=decline`: the median goes on along each well's own decline curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecasting.rates import Method, Rates
from cbm.reservoir.decline import fit_decline


def along_declines(
    history: Field, wells: Sequence[str], targets: Sequence[str], near: Rates, leads: int, terminal: float
) -> Rates:
    """The shape is fitted to the well's measured rates alone, and the level is the last of `near`."""
    reach, step = near.values.shape[1], history.step.days
    past, ahead = np.arange(len(history)) * step, np.arange(1, leads - reach + 1) * step
    values = np.zeros((len(wells), len(ahead), len(targets)), np.float32)
    methods = near.methods[:, -1:].repeat(len(ahead), axis=1)
    positions = history.positions(wells)
    for row, column in np.argwhere(near.values[:, -1] > 0):
        fit = fit_decline(past, history.channel(targets[column])[:, positions[row]], terminal)
        joint = fit.curve.after(past[-1] + reach * step - fit.start)
        values[row, :, column] = replace(joint, initial=float(near.values[row, -1, column])).rate(ahead)
        methods[row, :, column] = Method.DECLINE_CURVE if fit.declining else Method.HELD_LEVEL
    return replace(near, values=np.hstack([near.values, values]), methods=np.hstack([near.methods, methods]))
