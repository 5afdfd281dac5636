# Any module with forward(x, edge_index, edge_weight) on [batch, time, node, feature] (docs/training.md).
_target_: cbm.production.networks.whole_graph.WholeGraphForecaster
module:
  _target_: cbm.production.networks.stgcn.Stgcn  # put your own class here, with its arguments beside it
trainer: ${trainer}
imputer: ${impute}
recipe: ${recipe}
hidden: 64  # the module's hidden_channels and out_channels, if it takes them
window: null  # steps; null: 14 under relative scaling and 7 under zscore, or 12 for monthly data
dropout: 0.0  # on the module's output
channels: null  # null: gas, water, bhp, casing_pressure and uptime, where the field has them
graph: ${graph}
attributes: null  # of the wells table, added to x; null: the paper's four under zscore scaling, else none
