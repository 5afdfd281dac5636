"""Chooses one option for each well, for the greatest total value within a limit on the field's water."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

LEAST_GAIN = 0.002  # of the mean well's value. A change that gains less is not worth a visit to the well.


@dataclass(frozen=True)
class Options:
    """What each well would give under each of its options. Option 0 leaves a well as it is.

    Attributes:
        value: [well, option], gas or money.
        water: [well, option], in m³/d.
    """

    value: np.ndarray
    water: np.ndarray

    def best(self, limit: float) -> np.ndarray:
        """Return each well's option, [well], for a water limit in m³/d. Some choice must keep to the limit."""
        value = self.value / (np.abs(self.value).max(axis=1).mean() + 1e-30)
        value[:, 1:] -= LEAST_GAIN
        if self.water[np.arange(len(value)), value.argmax(axis=1)].sum() <= limit:
            return value.argmax(axis=1)
        constraints = [(self._one_each, 1, 1), (self.water.ravel() / limit, 0, 1 - 1e-5)]  # past the solver's tolerance
        found = optimize.milp(
            -value.ravel(), constraints=constraints, integrality=1, bounds=(0, 1), options={"presolve": False}
        )
        return found.x.reshape(value.shape).argmax(axis=1)

    def worth_of_water(self, limit: float) -> float:
        """Return the value that one more m³/d would add to a limit, if wells could mix options.

        The value of whole options rises with the limit in jumps, so only this relaxation has a slope.
        """
        limit *= 1 + 1e-5  # at a bend, take the slope above it
        found = optimize.linprog(
            -self.value.ravel(), [self.water.ravel()], [limit], self._one_each, np.ones(len(self.value))
        )
        return abs(found.ineqlin.marginals[0])

    @property
    def _one_each(self) -> sparse.csr_array:
        wells, options = self.value.shape
        return sparse.csr_array(sparse.kron(sparse.eye_array(wells), np.ones((1, options))))
