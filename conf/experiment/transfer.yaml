# Section 3.4.1 of the transfer paper: the next day, with each target's history split 8:2. Each seed has other targets.
question: >-
  Does an LSTM pre-trained on another well beat one fitted from scratch? Published figures are MAE / RMSE / MAPE of the
  paper's two targets.
overrides: [split=targets, 'split.group=${seed}', horizon=1, backtest.origins=60, ranges.recalibrate_from=0]
seeds: [0, 1]
baseline: persistence
versus: scratch
columns: [mae, rmse, r2]
arms:
  scratch:
    overrides: [model=lstm_transfer, model.method=scratch]
    published: 280.73 / 432.17 / 10.4% and 36.54 / 42.19 / 0.614%
  frozen: {overrides: [model=lstm_transfer, model.method=frozen]}
  finetune:
    overrides: [model=lstm_transfer]
    published: 167.05 / 250.25 / 6.1% and 17.07 / 24.45 / 0.288%
  finetune_mmd: {overrides: [model=lstm_transfer, model.mmd_weight=0.1], versus: finetune}
  finetune_all: {overrides: [model=lstm_transfer, model.sources=null], versus: finetune}
  default: {overrides: [split.train_on=others]}
  persistence: {overrides: [model=persistence]}
tables:
  - cbm.report.transfer.experiment.pooled
  - cbm.report.transfer.experiment.contrasts
  - cbm.report.transfer.experiment.pairs
figures:
  ratios: cbm.report.transfer.experiment.ratios
