# The hydrate paper's comparison of its basic and expanded sets, on one set of test cases.
reproduces: Tables 3 and 5 and Figures 4 to 6 of the surrogate paper
question: >-
  Do eight runs under random pressures improve a surrogate trained on constant and stepped ones? MAE is of cumulative
  gas in m³. Published figures are R² for gas / water.
overrides: [task=surrogate, 'split.test_cases=[2,8,15,21]']
versus: paper_expanded
baseline: drawdown
columns: [training_cases, gas_r2, water_r2, mae, gas_final_error_pct, gas_rate_r2, gas_onset_mae]
arms:
  paper_basic:
    label: Paper's LSTM (basic)
    overrides:
      - model=lstm_proxy_paper
      - &train split.train_cases=[1,3,4,5,6,9,10,11,12,16]
      - &validation split.validation_cases=[7,13,14]
    published: 0.7483 / 0.9792
  paper_expanded: {label: Paper's LSTM (expanded), overrides: [model=lstm_proxy_paper], published: 0.9178 / 0.9876}
  basic: {label: Our LSTM (basic), overrides: [*train, *validation], versus: expanded}
  expanded: {label: Our LSTM (expanded)}
claims:
  - {says: Cumulative gas is predicted with an R² of 0.918, arm: paper_expanded, metric: gas_r2, at_least: 0.9178}
  - {says: Cumulative water is predicted with an R² of 0.988, arm: paper_expanded, metric: water_r2, at_least: 0.9876}
  - {says: The expanded set improves the prediction of gas, arm: paper_expanded, beats: paper_basic}
figures:
  unit_plots: cbm.report.surrogate.unit_plots
  curves: cbm.report.surrogate.curves
