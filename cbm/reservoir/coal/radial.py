"""One well at the centre of a closed, flat, uniform circle of coal."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from cbm.errors import UserError
from cbm.reservoir import isotherm
from cbm.reservoir.coal.fluids import HIGHEST_PRESSURE, methane_and_water
from cbm.reservoir.coal.grid import WELL_RADIUS
from cbm.reservoir.coal.simulator import TOLERANCE, Cells, CoalSimulator, Faces, Wells
from cbm.settings import between, checked


@dataclass(frozen=True)
class RadialWell:
    config_group = "well"

    permeability: Annotated[float, between(1e-4, 1e4)] = 1.0  # mD
    porosity: Annotated[float, between(1e-4, 0.5)] = 0.02  # of the cleats
    thickness: Annotated[float, between(0.1, 300)] = 15.0  # m
    radius: Annotated[float, between(5, 1e4)] = 120.0  # m drained
    skin: Annotated[float, between(-20, 100)] = -4.0
    gas_content: Annotated[float, between(0, 100)] = 13.0  # m³/t
    pressure: Annotated[float, between(0.1, HIGHEST_PRESSURE)] = 7.0  # MPa absolute, at the start
    sorption_time: Annotated[float, between(0, 1e4)] = 10.0  # days
    permeability_modulus: Annotated[float, between(-0.5, 1)] = 0.03  # 1/MPa
    langmuir_volume: Annotated[float, between(1, 100)] = isotherm.LANGMUIR_VOLUME
    langmuir_pressure: Annotated[float, between(0.05, 30)] = isotherm.LANGMUIR_PRESSURE
    pump_limit: Annotated[float, between(1e-3, np.inf)] = np.inf  # m³/d of water
    stimulated_radius: Annotated[float, between(0, 1e4)] = 0.0  # m
    stimulation: Annotated[float, between(1, 1000)] = 1.0  # factor on the permeability there

    def check(self) -> None:
        """Apart from making one, since a history match makes thousands."""
        checked(RadialWell, vars(self), self.config_group)
        if self.skin < (lowest := np.log(2 * WELL_RADIUS / self.radius)):
            raise UserError(f"well.skin={self.skin:g} must be {lowest:.3g} or more, for a radius of {self.radius:g} m.")


def produce(well: RadialWell, bhp: ArrayLike, step: float = 1.0, rings: int = 24) -> tuple[np.ndarray, np.ndarray]:
    """Gas and water in m³/d for each step of `step` days. `bhp` has one absolute MPa a step, and NaN for a shut-in."""
    well.check()
    schedule = np.asarray(bhp, dtype=float)
    if (schedule <= 0).any():
        raise UserError("A bottom-hole pressure is 0 or less. Give absolute pressures, in MPa.")
    rates = simulator([well], rings).run(np.full(len(schedule), step), schedule[:, None])
    return rates.gas[:, 0], rates.water[:, 0]


def simulator(
    wells: Sequence[RadialWell], rings: int, tolerance: float = TOLERANCE, touching: np.ndarray | None = None
) -> CoalSimulator:
    """Wells solved side by side. Skin acts as a wider or narrower wellbore.

    They know nothing of each other, but for the pairs in `touching` ([pair, 2], the lower position first), whose
    outer rings meet as two square cells do.
    """
    of = {field.name: np.array([[getattr(well, field.name)] for well in wells]) for field in fields(RadialWell)}
    bore = WELL_RADIUS * np.exp(-of["skin"])
    # Even steps in the cube root of the radius: thin rings at the well, and no one ring with most of the coal.
    inner, outer = np.cbrt(bore), np.cbrt(of["radius"])
    edges = (inner + (outer - inner) * np.linspace(0, 1, rings + 1)) ** 3
    nodes = np.sqrt(edges[:, 1:] * edges[:, :-1])
    permeability = of["permeability"] * np.where(nodes < of["stimulated_radius"], of["stimulation"], 1)
    conductance = 2 * np.pi * permeability * of["thickness"] / np.diff(np.log(np.hstack([bore, nodes])))
    edges[:, 0] = 0  # a fracture does not take the place of the coal around it
    number = np.arange(nodes.size).reshape(nodes.shape)
    uniform = ("porosity", "pressure", "gas_content", "sorption_time", "permeability_modulus")
    cells = Cells(
        volume=(np.pi * np.diff(edges**2) * of["thickness"]).ravel(),
        **{name: of[name].repeat(rings) for name in (*uniform, "langmuir_volume", "langmuir_pressure")},
    )
    neighbours = np.column_stack([number[:, :-1].ravel(), number[:, 1:].ravel()])
    faces = Faces(neighbours, conductance[:, 1:].ravel())
    if touching is not None:
        harmonic_mean = 2 / (1 / (of["permeability"] * of["thickness"]))[touching, 0].sum(axis=1)
        faces = Faces(np.vstack([neighbours, number[touching, -1]]), np.r_[faces.transmissibility, harmonic_mean])
    bores = Wells(number[:, 0], conductance[:, 0], of["pump_limit"][:, 0])
    return CoalSimulator(cells, faces, bores, methane_and_water(), tolerance)
