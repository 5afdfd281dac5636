"""Langmuir isotherm arithmetic. Pressures are absolute MPa, and gas contents standard m³ a tonne of coal.

The defaults are those of seam 44 at Baiyanghe, air-dried.
"""

import numpy as np
from numpy.typing import ArrayLike

LANGMUIR_VOLUME = 26.0  # m³/t
LANGMUIR_PRESSURE = 1.78  # MPa
COAL_DENSITY = 1.35  # t/m³
ATMOSPHERE = 0.101325  # MPa


def capacity(
    pressure: ArrayLike, langmuir_volume: ArrayLike = LANGMUIR_VOLUME, langmuir_pressure: ArrayLike = LANGMUIR_PRESSURE
) -> np.ndarray:
    """The most gas that the coal holds at this pressure: V = VL p / (PL + p)."""
    return np.multiply(langmuir_volume, pressure) / np.add(langmuir_pressure, pressure)


def desorption_pressure(
    gas_content: ArrayLike,
    langmuir_volume: ArrayLike = LANGMUIR_VOLUME,
    langmuir_pressure: ArrayLike = LANGMUIR_PRESSURE,
) -> np.ndarray:
    """The pressure below which the coal gives up gas; infinite for a content of `langmuir_volume` or more."""
    content = np.asarray(gas_content, dtype=float)
    with np.errstate(divide="ignore"):
        return np.multiply(langmuir_pressure, content) / np.maximum(np.subtract(langmuir_volume, content), 0.0)


def gas_in_place(
    area: ArrayLike, thickness: ArrayLike, gas_content: ArrayLike, density: float = COAL_DENSITY
) -> np.ndarray:
    """Adsorbed gas in standard m³, from the area (m²) in the plane of the seam and the thickness (m) normal to it."""
    return np.multiply(area, thickness) * density * np.asarray(gas_content)
