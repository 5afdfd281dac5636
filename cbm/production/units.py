"""The units that forecasts and reports are written in."""

# For each system and quantity: the unit, and how many m³ (or MPa) it is.
_SYSTEMS = {
    "metric": {"gas": ("m³", 1.0), "water": ("m³", 1.0), "pressure": ("MPa", 1.0)},
    "field": {"gas": ("Mcf", 28.316846592), "water": ("bbl", 0.158987294928), "pressure": ("psi", 0.006894757293168)},
}


def unit(system: str, quantity: str) -> tuple[str, float]:
    return _SYSTEMS[system][quantity]


def volume_text(volume: float, system: str) -> str:
    """A volume of gas, given in the system's unit, in whichever multiple of it fits."""
    multiples = {"metric": ("m³", "thousand m³", "million m³", "billion m³"), "field": ("Mcf", "MMcf", "Bcf", "Tcf")}
    power = sum(abs(volume) >= 999.5 * 1000**step for step in range(3))
    scaled = volume / 1000**power
    return (
        f"{scaled:,.0f} {multiples[system][power]}" if scaled >= 999.5 else f"{scaled:.3g} {multiples[system][power]}"
    )
