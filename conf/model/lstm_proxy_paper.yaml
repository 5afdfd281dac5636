# @package _global_
# For task=surrogate: the proxy as the paper has it, with pressure as its one input, and volumes that may fall.
# Its sizes and rates came second in search=hydrate_expanded_gas (docs/results/surrogate.md).
defaults:
  - lstm_proxy
  - _self_

model:
  units: {first: 64, second: 256}
  slope: 0.3
  dropout: 0.3
  l2: 0.01
  output_l2: 0.001
  monotonic: false
  extra_inputs: false
  relative: false
  rate_weight: 0.0

trainer:
  epochs: 200
  epoch_size: null
  batch_size: 7
  patience: 20
  optimizer: adam
  learning_rate: 0.0001
  schedule: constant
  clip: null
  loss: squared
