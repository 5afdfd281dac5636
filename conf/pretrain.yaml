# cbm pretrain: make the life model's weights from simulation alone (docs/life.md). The defaults make the shipped ones.
output_dir: null  # null: a new folder under outputs/
pretraining:
  _target_: cbm.life.pretraining.PretrainingSettings
  fields: 22000  # made up, of 1 to 120 wells each
  held_out_fields: 400
  steps: 24000
  batch: 512
  paths: 4  # drawn for each example in each step
  learning_rate: 0.002
  weight_decay: 0.1
  seed: 14001
