# No edges: the GCN sees each well alone. A control.
_target_: cbm.production.graph.WellGraph
k: 0
attributes: []
