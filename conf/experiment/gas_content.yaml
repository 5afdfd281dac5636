# The CGAN paper's model, with our settings and with its own, beside four that it is not compared with there.
question: Does the CGAN predict blind wells better than simpler models, and does its critic help?
overrides: [task=gas_content]
versus: cgan
columns: [mae, rmse, r2, bias, well_mae, wells_within_3]
arms:
  mean: {overrides: [model=log_mean]}
  ridge: {overrides: [model=log_ridge]}
  xgboost: {overrides: [model=log_xgboost]}
  no_critic: {overrides: [model=generator]}
  cgan: {overrides: [model=cgan]}
  cgan_paper:
    overrides: [model=cgan, attributes=paper, model.error_weight=1, model.averaging=0]
    published: well_mae 1.6, wells_within_3 0.83
tables:
  - cbm.report.gas_content.experiment.by_well
figures:
  errors: cbm.report.experiments.errors
  selection: cbm.report.gas_content.experiment.selection
  training_wells: cbm.report.gas_content.experiment.training_wells
  blind_wells: cbm.report.gas_content.experiment.blind_wells
