# Boosted trees on each well's relative history: one model for all wells, direct for every lead.
_target_: cbm.production.models.trees.BoostedTrees
trainer: ${trainer}  # for its seed, and its max_steps as a cap on the trees
imputer: ${impute}
recipe: ${recipe}
rows: 200000  # (origin, well, lead) rows drawn for training
trees: 300  # at most; validation stops it earlier
depth: 6
learning_rate: 0.05
min_leaf: 100  # rows
feature_share: 0.5  # tried at each split
channels: null  # null: gas, water, bhp, casing_pressure and uptime, where the field has them
attributes: []  # numeric columns of the wells table to read too
