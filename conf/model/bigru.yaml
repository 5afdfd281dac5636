# The temporal branch alone.
_target_: cbm.production.models.recurrent.RecurrentForecaster
trainer: ${trainer}
imputer: ${impute}
recipe: ${recipe}
hidden: 64
window: null  # steps; null: 14 under relative scaling and 7 under zscore, or 12 for monthly data
dropout: 0.0
channels: null  # null: gas, water, bhp, casing_pressure and uptime, where the field has them
cell: gru
bidirectional: true
