# cbm pretrain: make the life model's weights from simulation alone (docs/life.md). The defaults make the shipped ones.
output_dir: null  # null: a new folder under outputs/
pretraining:
  _target_: cbm.life.pretraining.Settings
