"""The pressures that really followed an origin, as a plan."""

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecaster import Plan
from cbm.production.forecasting.status import DOWN, SHUT_IN, Status
from cbm.production.scenarios.plans.pressures import BUILT_UP, Pressures, softened

RELIEVED = 0.15  # of the build-up: once the pressure has fallen by this much, the well is open again


def realised_plan(history: Field, wells: np.ndarray, statuses: list[Status], bhp: np.ndarray) -> Plan:
    """From `bhp` [well, lead] alone: no rate after the origin is read, so stops are known only by their build-up."""
    shut_in, restarts = np.zeros(bhp.shape, bool), np.zeros(len(wells), bool)
    stopped = np.flatnonzero([status.name in (DOWN, SHUT_IN) for status in statuses] & np.isfinite(bhp).any(axis=1))
    if len(stopped):
        usual, later = Pressures.of(history, wells[stopped]).recent[:, None], softened(bhp[stopped])
        highest = np.fmax(np.fmax.accumulate(later, axis=1), softened(history.channel("bhp")[-1, wells[stopped], None]))
        opened = later <= np.maximum(highest - RELIEVED * (highest - usual), BUILT_UP * usual)
        shows = highest[:, 0] > BUILT_UP * usual[:, 0]
        restarts[stopped] = shows
        shut_in[stopped] = shows[:, None] & ~np.logical_or.accumulate(opened, axis=1)
    return Plan(bhp, shut_in, restarts)
