"""`tail.follows=decline`: past the near term, the median follows each well's own Arps curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecasting.forecast import Method
from cbm.reservoir.decline import fit_decline


def extend_by_decline(
    history: Field,
    positions: np.ndarray,
    targets: Sequence[str],
    rates: np.ndarray,
    methods: np.ndarray,
    horizon: int,
    terminal_decline: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Continue a model's rates along decline curves, which are fitted to the measured rates and start at its last rate.

    Args:
        history: The field at the origin.
        positions: [well], where the wells stand in it.
        targets: The names of the last axis.
        rates: [well, lead, target], the model's forecast.
        methods: [well, lead, target], the `Method` of each rate.
        horizon: The number of leads wanted.
        terminal_decline: The least nominal decline a year.

    Returns:
        `rates` and `methods`, extended to `horizon` leads.
    """
    leads, step = rates.shape[1], history.step.days
    past_days, days_ahead = np.arange(len(history)) * step, np.arange(1, horizon - leads + 1) * step
    later = np.zeros((len(positions), len(days_ahead), len(targets)), np.float32)
    later_methods = methods[:, -1:].repeat(len(days_ahead), axis=1)
    for row, column in np.argwhere(rates[:, -1] > 0):
        fit = fit_decline(past_days, history.channel(targets[column])[:, positions[row]], terminal_decline)
        curve = fit.curve.after(past_days[-1] + leads * step - fit.start)
        later[row, :, column] = replace(curve, initial=float(rates[row, -1, column])).rate(days_ahead)
        later_methods[row, :, column] = Method.DECLINE_CURVE if fit.declining else Method.HELD_LEVEL
    return np.hstack([rates, later]), np.hstack([methods, later_methods])
