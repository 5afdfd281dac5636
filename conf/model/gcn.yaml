# The spatial branch alone.
_target_: cbm.production.models.gcn.Gcn
trainer: ${trainer}
imputer: ${impute}
recipe: ${recipe}
hidden: 64
window: null  # steps; null: 14 under relative scaling and 7 under zscore, or 12 for monthly data
dropout: 0.0
channels: null  # null: gas, water, bhp, casing_pressure and uptime, where the field has them
graph: ${graph}
attributes: null  # of the wells table, given to the GCN; null: the paper's four under zscore scaling, else none
