# Section 3.4.1 of the transfer paper: the next day, with each target's history split 8:2. Each seed has other targets.
reproduces: Tables 1 to 4 and Figures 3 to 5 of the transfer paper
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
    label: LSTM from scratch
    overrides: [model=lstm_transfer, trainer.epoch_size=null, model.method=scratch]
    published: 280.73 / 432.17 / 10.4% and 36.54 / 42.19 / 0.614%
  frozen: {label: Frozen source, overrides: [model=lstm_transfer, trainer.epoch_size=null, model.method=frozen]}
  finetune:
    label: Fine-tuned
    overrides: [model=lstm_transfer, trainer.epoch_size=null]
    published: 167.05 / 250.25 / 6.1% and 17.07 / 24.45 / 0.288%
  finetune_mmd:
    label: Fine-tuned with MMD
    overrides: [model=lstm_transfer, trainer.epoch_size=null, model.mmd_weight=0.1]
    versus: finetune
  # At the paper's rate the hidden states hardly move. These show what alignment does where it happens, and its control.
  finetune_fast:
    label: Fine-tuned (fast)
    overrides: [model=lstm_transfer, trainer.epoch_size=null, model.lstm_rate=0.001]
    versus: finetune
  aligned:
    label: Fine-tuned (fast) with strong MMD
    overrides:
      [model=lstm_transfer, trainer.epoch_size=null, model.lstm_rate=0.001, model.mmd_weight=10, model.mmd_stops=true]
    versus: finetune_fast
  finetune_all:
    label: Fine-tuned from all wells
    overrides: [model=lstm_transfer, trainer.epoch_size=null, model.sources=null]
    versus: finetune
  default: {label: GCN-BiGRU of other wells, overrides: [split.train_on=others]}
  persistence: {overrides: [model=persistence]}
claims:
  # Each has the less favourable of the paper's two targets. Its R² is of a single well.
  - {says: Fine-tuning beats an LSTM from scratch, arm: finetune, beats: scratch, published: [167.05, 280.73]}
  - {says: Fine-tuning reaches an R² of 0.90 on a well, arm: finetune, metric: r2_median_well, at_least: 0.9}
  - {says: An LSTM reaches an R² of 0.94 on its own well, arm: scratch, metric: r2_median_well, at_least: 0.94}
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
