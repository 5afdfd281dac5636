# Numerical simulation: a radial coal model for each well, matched to its history. Needs bhp, and takes a plan.
_target_: cbm.production.models.simulation.Simulation
bhp_basis: auto  # absolute or gauge; auto: gauge for a well whose readings go below one atmosphere
honour_measurements: true  # keep to the wells table and the time on; false: fit the rates alone

# Assumed where the wells table says nothing (docs/coal-methods.md). The isotherm is that of seam 44 at Baiyanghe.
langmuir_volume: 26.0  # m³/t
langmuir_pressure: 1.78  # MPa
sorption_time: 10.0  # days
permeability_modulus: 0.0  # 1/MPa
radius: 150.0  # m drained, for wells with no spacing
