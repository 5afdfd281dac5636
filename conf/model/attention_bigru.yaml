# A BiGRU on a well's own past, and attention over its neighbours at the lag by which each is ahead (docs/controls.md).
_target_: cbm.production.models.attention_bigru.AttentionBiGru
trainer: ${trainer}
imputer: ${impute}
recipe: ${recipe}
hidden: 64
window: null  # steps; null: 14 under relative scaling and 7 under zscore, or 12 for monthly data
dropout: 0.0
channels: null  # null: gas, water, bhp, casing_pressure and uptime, where the field has them
graph: ${graph}
attributes: null  # a neighbour's, of the wells table; null: the paper's four under zscore scaling, else none
longest_lag: {day: 60, month: 6}
span: {day: 365, month: 60}  # the steps before an origin in which two wells' changes are matched
