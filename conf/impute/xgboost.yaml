# Fill each channel's gaps from the other channels and the past, with boosted trees fitted on training data.
_target_: cbm.production.imputation.BoostedImputer
trees: 60
depth: 5
learning_rate: 0.15
subsample: 0.8
loss: absolute  # absolute or squared
seed: ${seed}
longest_gap: 60  # steps; later in a gap the last value is carried
spans: [3, 7, 30]  # steps of the means that it reads
