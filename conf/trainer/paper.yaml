# The GCN-BiGRU paper's recipe. The budget and the patience are ours: the paper gives none.
defaults:
  - default
  - _self_

epochs: 20
epoch_size: null  # so epochs and patience count passes over the data
least_epoch_size: 32000  # a small field still gets 1,000 steps between validations
batch_size: 32
patience: 2
tolerance: 0.005
optimizer: adam
learning_rate: 0.001
weight_decay: 0.0
schedule: constant
clip: null
loss: squared
scaling: zscore
