# @package _global_
# The transfer paper's LSTM: pre-trained on source wells, then fine-tuned for each target well (docs/transfer.md).
defaults:
  - override /impute: kalman

model:
  _target_: cbm.production.models.lstm_transfer.LstmTransfer
  trainer: ${trainer}
  imputer: ${impute}
  method: finetune  # frozen: the pre-trained network as it is; scratch: no source
  sources: 1  # how many of the nearest wells by MMD; a list of names; or null: all wells
  channels: null  # read beside gas, such as [bhp, cumulative_water]; null: chosen on the training data
  hidden: 128
  layers: 2
  window: 5
  pretraining_head_rate: null  # null: trainer.learning_rate, as in the paper's text; its figure 2 has 0.001
  lstm_rate: 1.0e-5  # in fine-tuning; figure 2 has 5e-5
  head_rate: 1.0e-4
  finetune_patience: 4  # its losses are smooth, so it needs less than trainer.patience
  mmd_weight: 0.0  # lambda of equation 9; 0.1 in the experiments
  mmd_stops: false  # true: the epoch is chosen by all of equation 9, and not by the validation error alone

# The paper's recipe. The budget and the patience are ours: the paper gives none.
trainer:
  epochs: 100
  epoch_size: 640  # null: a pass over the windows, as in the experiments
  least_epoch_size: null
  batch_size: 32
  patience: 15
  tolerance: 0.0
  optimizer: adam
  learning_rate: 0.002
  weight_decay: 0.0
  schedule: constant
  clip: null
  loss: squared
  scaling: zscore  # on each well's own training part; relative: changes from the window's last step
