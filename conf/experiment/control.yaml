# A positive control: a model that finds nothing here says nothing about a real field's edges (docs/controls.md).
question: Which models with a graph find an effect that is planted? One well of each pad leads the others by ten days.
overrides: [dataset=pads, split=time, horizon=10, tail.paths=20, ranges.recalibrate_from=0]
baseline: persistence
versus: bigru
columns: [mae, mae_ratio, rmse, r2]
arms:
  persistence: {overrides: [model=persistence]}
  linear: {overrides: [model=linear]}
  bigru: {overrides: [model=bigru]}
  gcn_bigru: {overrides: [model=gcn_bigru]}
  gcn_bigru_learned: {overrides: [model=gcn_bigru, graph=learned]}
  neighbour_linear: {overrides: [model=neighbour_linear]}
  neighbour_linear_learned: {overrides: [model=neighbour_linear, graph=learned]}
  attention_bigru: {overrides: [model=attention_bigru]}
  attention_bigru_learned: {overrides: [model=attention_bigru, graph=learned]}
figures:
  errors: cbm.report.experiments.errors
