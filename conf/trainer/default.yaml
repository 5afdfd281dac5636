# The best recipe we know. Every task has these keys; a model's file may set its own paper's values over them.
_target_: cbm.learning.trainer.Trainer
epochs: 8  # validation follows each
epoch_size: 5120  # samples drawn an epoch; null: one pass over them
grows_past: 500  # wells, past which that size grows with the square root of their number; null: never
least_epoch_size: null  # with epoch_size null, an epoch of a small data set has as many passes as reach this
batch_size: 256
max_steps: null  # a cap on the steps of any one fit
patience: null  # stop after this many epochs with no better validation loss; null: never
tolerance: 0.0  # a fall of that loss by less than this share does not count as better
optimizer: adamw  # adam, adamw, rmsprop, or the _target_ of a torch optimiser (docs/training.md)
learning_rate: 0.003
weight_decay: 3.0  # strong: a field holds far fewer independent histories than windows
schedule: cosine  # constant, cosine, exponential, or the _target_ of a torch scheduler
schedule_interval: epoch  # when such a scheduler is stepped: after each epoch, or each step
decay: 0.98  # of the rate an epoch, under the exponential schedule
clip: 1.0  # largest gradient norm; null: none
loss: absolute  # absolute, squared, or the _target_ of a loss(forecast, actual)
callbacks: []  # each the _target_ of a Callback
scaling: relative  # for well forecasts. relative: to each well's recent level; zscore: one mean and spread a field
device: auto  # auto, cpu, cuda or cuda:N. With auto and cuda, parallel workers take the GPUs in turn
seed: ${seed}
