# @package experiment
# The GCN-BiGRU paper's own settings (its recipe, wells split 8:2, the next day), with the two trivial rivals.
overrides:
  - trainer=paper
  - split=wells
  - horizon=1
  - backtest.origins=100
  # One day ahead needs no long tail and no response to plans, and no score here is of a range.
  - tail.paths=20
  - plans.adapt=false
  - ranges.recalibrate_from=0
  - backtest.validation_origins=25
baseline: persistence
columns: [mae, rmse, r2, one_minus_wape, r2_median_well]
arms:
  persistence: {overrides: [model=persistence]}
  linear: {overrides: [model=linear], trivial: true}
