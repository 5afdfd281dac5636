"""The figures that an experiment's YAML file can name. Each takes the finished fits, and may return None."""

from cbm.report.experiments.curves import cross_plot, test_wells, zone_wells
from cbm.report.experiments.field import field_statistics, peak_rates, typical_well
from cbm.report.experiments.grid import heat_map
from cbm.report.experiments.maps import gates, zone_map
from cbm.report.experiments.scores import box_plots, errors, seconds, well_count

__all__ = [
    "box_plots",
    "cross_plot",
    "errors",
    "field_statistics",
    "gates",
    "heat_map",
    "peak_rates",
    "seconds",
    "test_wells",
    "typical_well",
    "well_count",
    "zone_map",
    "zone_wells",
]
