"""Forecasts what each well would give under each of its options."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cbm.learning.progress import shown
from cbm.production.outputs.advice.controls import Controls
from cbm.production.outputs.effect import CHOKED
from cbm.production.scenarios.plans.choice import Options
from cbm.production.scenarios.projection import Projection


@dataclass(frozen=True)
class Trials:
    """The result of each option, [well, option]. The options are `Controls.settings`, and then a shut-in.

    Attributes:
        options: What the solver chooses among.
        gas: In m³ over the horizon.
        gain: The gas or the NPV, less that with no plan.
        shut_in: Whether the option is a shut-in. A rise that would stop a well's gas is replaced by one.
    """

    options: Options
    gas: np.ndarray
    gain: np.ndarray
    shut_in: np.ndarray

    @classmethod
    def of(cls, controls: Controls) -> Self:
        """Try every option. A plan for one well moves no other, so one forecast tries an option on every well."""
        projection, settings = controls.projection, controls.settings
        nowhere = np.zeros(settings.shape[1], bool)
        base = _results(projection)
        tried = [
            _results(controls.planned(controls.plan(bhp, nowhere)))
            for bhp in shown(settings, "Trying pressures", "setting")
        ]
        if projection.economics:  # a well that reopens keeps some of its value
            tried.append(_results(controls.planned(controls.plan(settings[0], ~nowhere))))
        else:
            tried.append(np.zeros_like(base))
        results = np.stack(tried, axis=-1)

        stops_gas = (results[:2, :, :-1] < CHOKED * base[:2, :, None]).any(axis=0)  # in all, or in the last step
        shut_in = np.column_stack([stops_gas & (settings > controls.today).T, ~nowhere])
        gas, _, water, value = np.where(shut_in, results[..., -1:], results)
        base_value = base[-1][:, None]
        # In the forecast a shut-in skips the cost of dewatering, which a real well would only pay later.
        credited = np.where(shut_in, np.minimum(value, base_value), value)
        return cls(Options(credited, water), gas, value - base_value, shut_in)


def _results(projection: Projection) -> np.ndarray:
    """Return each well's gas, last gas rate, mean water rate, and NPV or else gas again, [4, well]."""
    days = projection.timeline.days
    gas, last_gas, water = np.zeros((3, len(projection.field.names)))
    for rows, forecast in projection.forecasts():
        rates = forecast.mean()  # [well, period, target]
        volumes = days @ rates
        gas[rows], last_gas[rows], water[rows] = volumes[:, 0], rates[:, -1, 0], volumes[:, 1:].sum(axis=1)
    value = projection.npv().mean(axis=1) if projection.economics else gas
    return np.array([gas, last_gas, water / days.sum(), value])
