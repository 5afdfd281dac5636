# The hydrate paper's study of gas on its basic set, at a tenth of its 500 trials.
defaults: [lstm_proxy, _self_]
trials: 50
overrides:
  - task=surrogate
  - model=lstm_proxy_paper
  - targets=gas
  - split.test_cases=[2,8,15,21]
  - split.train_cases=[1,3,4,5,6,9,10,11,12,16]
  - split.validation_cases=[7,13,14]
