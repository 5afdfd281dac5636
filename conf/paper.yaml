# The folders that `make paper` writes, by paper, for its index page. An experiment's own file says what it reproduces.
GCN-BiGRU:
  field_summary: {kind: experiment}
  imputer:
    kind: study
    reproduces: Table 2
    published: {impute.trees: 62, impute.depth: 6, impute.learning_rate: 0.01, impute.subsample: 0.8}
  kernel_width: {kind: study, reproduces: Table 2, published: {graph.sigma: 1}}
  components: {kind: experiment}
  baselines: {kind: experiment}
  well_count: {kind: experiment}
  zone_transfer: {kind: experiment}
  hyperparameters: {kind: experiment}
  conventional: {kind: experiment}
Transfer learning:
  transfer: {kind: experiment}
  small_sample: {kind: experiment}
CGAN for gas content:
  gas_content: {kind: experiment}
  cgan_run: {kind: run, reproduces: Figure 4}
  cgan_map: {kind: run, reproduces: Figures 3 and 8}
# The text of this paper that we have lacks its tables, and so its best settings.
LSTM surrogate:
  surrogate_data: {kind: experiment}
  hydrate_basic_gas: {kind: study, reproduces: Table 4}
  hydrate_basic_water: {kind: study, reproduces: Table 4}
  hydrate_expanded_gas: {kind: study, reproduces: Table 4 and Figure 7b}
  hydrate_expanded_water: {kind: study, reproduces: Table 4 and Figure 7a}
Our own control:
  control: {kind: experiment}
