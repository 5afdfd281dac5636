# The CGAN paper's model, with our settings and with its own, beside four that it is not compared with there.
reproduces: Tables 1 and 2 and Figures 5 to 7 of the CGAN paper
question: >-
  Does the CGAN predict blind wells better than simpler models, and does its critic help? Published figures are the MAE
  of well means / the share of wells within 3 m³/t.
overrides: [task=gas_content]
versus: cgan
baseline: baseline  # the mean of the training samples, which every run scores
columns: [mae, rmse, r2, bias, well_mae, wells_within_3]
arms:
  mean: {label: Constant, overrides: [model=log_mean]}
  ridge: {label: Ridge, overrides: [model=log_ridge]}
  xgboost: {overrides: [model=log_xgboost]}
  no_critic: {label: Generator alone, overrides: [model=generator]}
  cgan: {overrides: [model=cgan]}
  cgan_paper:
    label: CGAN (paper's settings)
    overrides: [model=cgan, attributes=paper, model.error_weight=1, model.averaging=0]
    published: 1.6 / 0.83
claims:
  - {says: Blind wells are predicted to 1.6 m³/t, arm: cgan_paper, metric: well_mae, at_most: 1.6}
  - {says: Ten blind wells in twelve are within 3 m³/t, arm: cgan_paper, metric: wells_within_3, at_least: 0.83}
  - {says: The CGAN is more accurate than a linear formula, arm: cgan, beats: ridge}
  - {says: Adversarial training improves on plain regression, arm: cgan, beats: no_critic}
tables:
  - cbm.report.gas_content.experiment.chosen_attributes
  - cbm.report.gas_content.experiment.by_well
figures:
  errors: cbm.report.experiments.errors
  selection: cbm.report.gas_content.experiment.selection
  training_wells: cbm.report.gas_content.experiment.training_wells
  blind_wells: cbm.report.gas_content.experiment.blind_wells
