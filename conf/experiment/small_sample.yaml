# Section 3.4.2 of the transfer paper: the same on each target's first 100 days of gas.
# Every LSTM has the absolute loss of equation 9, so that MMD is all that sets finetune_mmd apart.
defaults: [transfer, _self_]
reproduces: Table 6 and Figure 6 of the transfer paper
question: Does transfer help a well with 100 days of gas? Published figures are MAE / RMSE / MAPE of one target.
overrides: [split=young, 'split.group=${seed}', horizon=1, ranges.recalibrate_from=0, trainer.least_epoch_size=640]
claims:
  - says: With 100 days of gas, transfer with MMD beats an LSTM from scratch
    arm: finetune_mmd
    beats: scratch
    published: [32.17, 390.73]
  - {says: MMD alignment improves on plain fine-tuning, arm: finetune_mmd, beats: finetune}
  - {says: Transfer with MMD reaches an R² of 0.94 on a well, arm: finetune_mmd, metric: r2_median_well, at_least: 0.94}
arms:
  scratch:
    overrides: [model=lstm_transfer, trainer.epoch_size=null, trainer.loss=absolute, model.method=scratch]
    published: 390.73 / 425.30 / 40.93%
  frozen: {overrides: [model=lstm_transfer, trainer.epoch_size=null, trainer.loss=absolute, model.method=frozen]}
  finetune: {overrides: [model=lstm_transfer, trainer.epoch_size=null, trainer.loss=absolute], published: not given}
  finetune_mmd:
    overrides: [model=lstm_transfer, trainer.epoch_size=null, trainer.loss=absolute, model.mmd_weight=0.1]
    published: 32.17 / 54.67 / 3.03%
  finetune_fast:
    overrides: [model=lstm_transfer, trainer.epoch_size=null, trainer.loss=absolute, model.lstm_rate=0.001]
  aligned:
    overrides:
      - model=lstm_transfer
      - trainer.epoch_size=null
      - trainer.loss=absolute
      - model.lstm_rate=0.001
      - model.mmd_weight=10
      - model.mmd_stops=true
  finetune_all: {overrides: [model=lstm_transfer, trainer.epoch_size=null, trainer.loss=absolute, model.sources=null]}
