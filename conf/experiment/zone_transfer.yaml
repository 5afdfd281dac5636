# Experiment 4 of the GCN-BiGRU paper, and the fine-tuning that it leaves to future work.
# Every arm of a zone is tested on the same half of its wells, so that the other half can train the rivals.
question: >-
  Does a model carry over to another zone? Zones 1 and 2 are the first two by name, or the halves of the field's long
  axis. The published figure is MAE / RMSE.
overrides:
  - trainer=paper
  - horizon=1
  - backtest.origins=100
  - tail.paths=20
  - plans.adapt=false
  - ranges.recalibrate_from=0
  - backtest.validation_origins=25
baseline: persistence
columns: [training_wells, mae, rmse, r2, one_minus_wape]
arms:
  zone_1_to_2:
    overrides: [split=zone, split.test_zone=2, split.test_share=0.5]
    versus: whole_field_to_2
    published: 80.9 / 113.34
  finetuned_1_to_2:
    overrides: [split=zone, split.test_zone=2, split.test_share=0.5, split.train_on=same]
    init: zone_1_to_2
    versus: zone_1_to_2
  whole_field_to_2:
    overrides: [split=zone, split.test_zone=2, split.test_share=0.5, split.train_on=all]
  persistence_on_2:
    overrides: [split=zone, split.test_zone=2, split.test_share=0.5, model=persistence]
  linear_1_to_2:
    overrides: [split=zone, split.test_zone=2, split.test_share=0.5, model=linear]
  zone_2_to_1:
    overrides: [split=zone, split.test_zone=1, split.test_share=0.5]
    versus: whole_field_to_1
  finetuned_2_to_1:
    overrides: [split=zone, split.test_zone=1, split.test_share=0.5, split.train_on=same]
    init: zone_2_to_1
    versus: zone_2_to_1
  whole_field_to_1:
    overrides: [split=zone, split.test_zone=1, split.test_share=0.5, split.train_on=all]
  persistence_on_1:
    overrides: [split=zone, split.test_zone=1, split.test_share=0.5, model=persistence]
  linear_2_to_1:
    overrides: [split=zone, split.test_zone=1, split.test_share=0.5, model=linear]
figures:
  zone_map: cbm.report.experiments.zone_map
  test_wells: cbm.report.experiments.zone_wells
