"""The paper's elastic attributes. Velocities are in km/s here, so that moduli are in GPa and impedances in GPa·s/km."""

from collections.abc import Callable, Mapping

import numpy as np

# Intercept and gradient belong to an interface. Taking this mudstone as the upper side makes them functions of one
# sample, with the same meaning on a log, a scattered core and a seismic trace.
ROOF = (4.0, 2.2, 2.55)


def shuey(vp: np.ndarray, vs: np.ndarray, rho: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Intercept P and gradient G of R = P + G sin²θ, under `ROOF`."""
    dvp, dvs, drho = (2 * (below - above) / (below + above) for below, above in zip((vp, vs, rho), ROOF, strict=True))
    vs_vp = (vs + ROOF[1]) / (vp + ROOF[0])
    intercept = (dvp + drho) / 2
    gradient = dvp / 2 - 2 * vs_vp**2 * (drho + 2 * dvs)
    return intercept, gradient


def _youngs(vp: np.ndarray, vs: np.ndarray, rho: np.ndarray) -> np.ndarray:
    vs = np.minimum(vs, vp * 0.75**0.5)  # past this a bad reading has no positive bulk modulus, and E has a pole
    return rho * vs**2 * (3 * vp**2 - 4 * vs**2) / (vp**2 - vs**2)


_ALL = ("vp", "vs", "density")
# The curves that each needs, and its formula.
ATTRIBUTES: dict[str, tuple[tuple[str, ...], Callable[..., np.ndarray]]] = {
    "vp_vs": (("vp", "vs"), lambda vp, vs: vp / vs),
    "p_impedance": (("vp", "density"), lambda vp, rho: vp * rho),
    "s_impedance": (("vs", "density"), lambda vs, rho: vs * rho),
    "youngs_modulus": (_ALL, _youngs),
    "bulk_modulus": (_ALL, lambda vp, vs, rho: rho * (vp**2 - 4 * vs**2 / 3)),
    "shear_modulus": (("vs", "density"), lambda vs, rho: rho * vs**2),
    "mu_rho": (("vs", "density"), lambda vs, rho: (rho * vs) ** 2),
    "lambda": (_ALL, lambda vp, vs, rho: rho * (vp**2 - 2 * vs**2)),
    "lambda_rho": (_ALL, lambda vp, vs, rho: rho**2 * (vp**2 - 2 * vs**2)),
    "intercept_gradient": (_ALL, lambda *rock: np.multiply(*shuey(*rock))),
    "intercept_plus_gradient": (_ALL, lambda *rock: np.add(*shuey(*rock))),
}
PAPER = ("bulk_modulus", "vp_vs", "intercept_gradient", "p_impedance", "lambda_rho", "density", "lambda", "mu_rho")


def needs(name: str) -> tuple[str, ...]:
    return ATTRIBUTES[name][0] if name in ATTRIBUTES else (name,)


def attribute(name: str, curves: Mapping[str, np.ndarray]) -> np.ndarray:
    """From curves in the product's units. A name that is no formula is a curve."""
    if name not in ATTRIBUTES:
        return curves[name]
    return ATTRIBUTES[name][1](*(curves[each] / (1 if each == "density" else 1e3) for each in needs(name)))
