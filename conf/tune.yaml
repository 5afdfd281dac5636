# cbm tune: search settings with Optuna, on validation data. Any key of `cbm train` is passed on to every trial.
defaults:
  - _self_
  - search: ???  # by default the one named after the model, else `network`

output_dir: null  # null: a new folder under outputs/. Give the same one again to resume
dry_run: false  # true: list the fits to come and estimate their time, and write nothing
trials: ${search.trials}  # in all, those of earlier starts included
seeds: null  # a list, or how many: a trial is fitted with each, and scored by their mean; null: `seed` alone
workers: 1
storage: null  # a database URL; null: study.db in output_dir

search:
  overrides: []  # of `cbm train`; the command line's come after them
  space: {}  # key of `cbm train`: {low, high, log, step} or {choices}
  trials: 20
  sampler: tpe  # tpe (Bayesian) or random
  prune: true  # stop a trial whose validation loss is worse than the median at the same epoch
  objective: validate  # the task's method that scores a trial
  metric: val_mae  # minimised. To maximise a metric, put a minus before its name, as in -val_r2
