# The hydrate paper's study of water on its expanded set, at a tenth of its 500 trials.
defaults: [lstm_proxy, _self_]
trials: 50
overrides:
  - task=surrogate
  - model=lstm_proxy_paper
  - targets=water
  - split.test_cases=[2,8,15,21]
