"""The units that forecasts and reports are written in."""

# For each system and quantity: the unit, and how many m³ (or MPa) it is.
_SYSTEMS = {
    "metric": {"gas": ("m³", 1.0), "water": ("m³", 1.0), "pressure": ("MPa", 1.0)},
    "field": {"gas": ("Mcf", 28.316846592), "water": ("bbl", 0.158987294928), "pressure": ("psi", 0.006894757293168)},
}


def unit(system: str, quantity: str) -> tuple[str, float]:
    return _SYSTEMS[system][quantity]
