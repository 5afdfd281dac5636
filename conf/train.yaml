# cbm train: fit a model, score it on held-out data, save a run folder and log it to MLflow.
defaults:
  - common
  - _self_
  - task: production

init: null  # a saved run (folder or MLflow id) whose network is fine-tuned, in place of a new one
report: null  # write report.html and its figures; null: for a single run, and not for the members of a sweep
dry_run: false  # true: list the fits to come and estimate their time, and write nothing
