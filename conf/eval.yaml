# cbm eval: score a saved run again. Task, dataset, split and plain keys start as the run had them.
defaults:
  - common
  - task: production
  - saved_settings
  - _self_

run: ???  # a run folder or an MLflow run id
importance: false  # true: also the permutation importance of the inputs, on test data; validation: on validation data
