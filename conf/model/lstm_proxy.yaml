# @package _global_
# For task=surrogate: the hydrate paper's stacked LSTM, one a phase, with settings chosen on validation cases.
model:
  _target_: cbm.surrogate.models.lstm.LstmProxy
  trainer: ${trainer}
  layers: 2
  units: {first: 16, second: 16, third: 16, fourth: 16}  # only the first `layers` are built
  activation: tanh  # of the cells: tanh or relu
  slope: 0.5  # of the leaky ReLU between layers
  dropout: 0.0  # between layers
  batch_norm: false  # between layers
  l2: 0.0  # on each layer's input weights
  output_l2: 0.0
  monotonic: true  # add up rates that are never negative; false: give each cumulative volume directly
  extra_inputs: true  # the time and the logarithm of pressure, beside the pressure
  relative: true  # weigh a case's errors by its own volume, so that poor schedules count too
  rate_weight: 1.0  # of the error in rates, beside that in cumulative volumes

trainer:
  epochs: 150
  epoch_size: 512
  least_epoch_size: null
  tolerance: 0.0
  batch_size: 16
  patience: 100
  learning_rate: 0.02
  weight_decay: 0.1  # under adamw only
