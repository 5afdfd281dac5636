# The paper's graph (equations 9 to 15): the nearest wells, weighted by likeness of geology.
_target_: cbm.production.graph.WellGraph
k: 5
depth_weight: 1.0  # lambda of equation 9
attributes: [thickness, gas_content, reservoir_pressure]  # z-scored on the training wells
sigma: 1.0  # the kernel's width in equation 13
rescale: true  # put the mean edge's squared attribute distance at 1; false: as printed (graph=literal)
