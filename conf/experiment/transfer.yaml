# Section 3.4.1 of the transfer paper: the next day, with each target's history split 8:2. Each seed has other targets.
question: >-
  Does an LSTM pre-trained on another well beat one fitted from scratch? Published figures are MAE / RMSE / MAPE of the
  paper's two targets.
overrides:
  - split=targets
  - split.group=${seed}
  - horizon=1
  - backtest.origins=60
  - ranges.recalibrate_from=0
  - trainer.least_epoch_size=640  # the LSTMs' epochs are passes, and a young well's are several
seeds: [0, 1]
baseline: persistence
versus: scratch
columns: [mae, rmse, r2]
arms:
  scratch:
    overrides: [model=lstm_transfer, trainer.epoch_size=null, model.method=scratch]
    published: 280.73 / 432.17 / 10.4% and 36.54 / 42.19 / 0.614%
  frozen: {overrides: [model=lstm_transfer, trainer.epoch_size=null, model.method=frozen]}
  finetune:
    overrides: [model=lstm_transfer, trainer.epoch_size=null]
    published: 167.05 / 250.25 / 6.1% and 17.07 / 24.45 / 0.288%
  finetune_mmd: {overrides: [model=lstm_transfer, trainer.epoch_size=null, model.mmd_weight=0.1], versus: finetune}
  # At the paper's rate the hidden states hardly move. These show what alignment does where it happens, and its control.
  finetune_fast: {overrides: [model=lstm_transfer, trainer.epoch_size=null, model.lstm_rate=0.001], versus: finetune}
  aligned:
    overrides:
      [model=lstm_transfer, trainer.epoch_size=null, model.lstm_rate=0.001, model.mmd_weight=10, model.mmd_stops=true]
    versus: finetune_fast
  finetune_all: {overrides: [model=lstm_transfer, trainer.epoch_size=null, model.sources=null], versus: finetune}
  default: {overrides: [split.train_on=others]}
  persistence: {overrides: [model=persistence]}
tables:
  - cbm.report.transfer.experiment.pooled
  - cbm.report.transfer.experiment.contrasts
  - cbm.report.transfer.experiment.pairs
  - cbm.report.transfer.figures.variance_inflation
  - cbm.report.transfer.figures.correlated_pairs
  - cbm.report.transfer.figures.relevance
figures:
  ratios: cbm.report.transfer.experiment.ratios
  feature_clusters: cbm.report.transfer.figures.feature_clusters
  pretraining: cbm.report.transfer.figures.pretraining
  targets: cbm.report.transfer.figures.targets
