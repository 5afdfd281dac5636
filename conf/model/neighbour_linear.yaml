# A ridge regression on the last changes of a well and its neighbours, fitted at each origin (docs/controls.md).
_target_: cbm.production.models.neighbour_linear.NeighbourLinear
graph: ${graph}
lags: {day: 30, month: 6}
span: {day: 1096, month: 120}  # the steps before an origin that it is fitted to
neighbours: 10  # the most that it reads, by the weights of their edges
