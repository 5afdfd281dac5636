# The hydrate paper's random search, under its recipe. The searches hydrate_* are its four studies.
overrides:
  - task=surrogate
  - trainer.epochs=200
  - trainer.epoch_size=null
  - trainer.patience=20
  - trainer.schedule=constant
  - trainer.loss=squared
trials: 20
sampler: random
prune: false  # SHAP needs the bad trials' scores too
metric: val_scaled_mse
space:
  model.layers: {low: 2, high: 4}
  model.units.first: &units {choices: [16, 32, 64, 128, 256]}
  model.units.second: *units
  model.units.third: *units
  model.units.fourth: *units
  model.activation: {choices: [tanh, relu]}
  model.l2: &l2 {choices: [0.0001, 0.001, 0.01]}
  model.output_l2: *l2
  model.slope: &tenths {choices: [0.0, 0.1, 0.2, 0.3, 0.4, 0.5]}
  model.dropout: *tenths
  model.batch_norm: {choices: [false, true]}
  trainer.optimizer: {choices: [adam, adamw]}
  trainer.learning_rate: &rates {choices: [0.00001, 0.0001, 0.001]}
  trainer.weight_decay: *rates
  trainer.batch_size: {low: 2, high: 9}
