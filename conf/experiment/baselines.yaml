# Experiment 2 of the GCN-BiGRU paper.
defaults: [base/paper, _self_]
question: Does GCN-BiGRU beat common networks? Published figures are MAE / RMSE.
versus: gcn_bigru
arms:
  lstm: {overrides: [model=lstm], published: 102.57 / 131.83}
  bpnn: {overrides: [model=bpnn], published: 159.35 / 258.15}
  rnn: {overrides: [model=rnn], published: 146.08 / 208.74}
  stgcn: {overrides: [model=stgcn]}
  gcn_bigru: {overrides: [model=gcn_bigru], published: 59.04 / 94.25}
figures:
  errors: cbm.report.experiments.errors
  test_wells: cbm.report.experiments.test_wells
  cross_plot: cbm.report.experiments.cross_plot
