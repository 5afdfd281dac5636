"""The columns of the wells table that hold money. No forecast of gas or water reads them."""

COSTS = ("water_cost", "well_cost", "drilling_cost")  # each replaces the setting of that name, and has its unit
WATER_COST_PER_M3 = "water_cost_per_m3"  # in place of water_cost, where the file's header states a unit
COST_COLUMNS = (*COSTS, WATER_COST_PER_M3)
