# @package _global_
# For task=gas_content: the paper's conditional GAN, with its recipe set over the trainer's (docs/gas-content.md).
model:
  _target_: cbm.gas_content.models.cgan.Cgan
  trainer: ${trainer}
  critic: true  # false: the generator alone, on its absolute error
  error_weight: 30.0  # of the absolute error beside the critic's score; the paper's is 1
  gradient_penalty: 10.0
  critic_steps: 1  # for each step of the generator
  averaging: 0.98  # the generator that is kept is a running average with this memory; 0: the last step's, as in the paper

trainer:
  epochs: 20
  epoch_size: 960
  batch_size: 32
  patience: 6
  tolerance: 0.0
  optimizer: rmsprop
  learning_rate: 0.002
  weight_decay: 0.0
  schedule: exponential
  decay: 0.85
  clip: null
  loss: absolute
