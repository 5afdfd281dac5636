"""The pressures that really followed an origin, as a plan."""

import numpy as np

from cbm.production.data.field import Field
from cbm.production.forecaster import Plan
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.status import DOWN, SHUT_IN
from cbm.production.scenarios.plans.pressures import BUILT_UP, Pressures, softened

RELIEVED = 0.15  # of the build-up: once the pressure has fallen by this much, the well is open again


def realised_plan(origin: Origin, field: Field, horizon: int) -> Plan:
    """Return a plan, for every well of `field`, with the pressures recorded in the `horizon` steps after `origin`.

    No later rate is read, so a well that is stopped at the origin returns when its built-up pressure falls.
    """
    history = origin.history
    recorded = field.channel("bhp")[len(history) : len(history) + horizon].T
    bhp = np.pad(recorded, ((0, 0), (0, horizon - recorded.shape[1])), constant_values=np.nan)
    shut_in, restarts = np.zeros(bhp.shape, bool), np.zeros(len(bhp), bool)
    stopped = origin.positions[np.isin(origin.status_names, (DOWN, SHUT_IN))]
    stopped = stopped[np.isfinite(bhp[stopped]).any(axis=1)]
    if len(stopped):
        usual, later = Pressures.of(history, stopped).recent[:, None], softened(bhp[stopped])
        highest = np.fmax(np.fmax.accumulate(later, axis=1), softened(history.channel("bhp")[-1, stopped, None]))
        opened = later <= np.maximum(highest - RELIEVED * (highest - usual), BUILT_UP * usual)
        shows = highest[:, 0] > BUILT_UP * usual[:, 0]
        restarts[stopped] = shows
        shut_in[stopped] = shows[:, None] & ~np.logical_or.accumulate(opened, axis=1)
    return Plan(bhp, shut_in, restarts)
