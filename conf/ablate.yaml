# cbm ablate: run an experiment's arms by seeds. Any key of `cbm train` is passed on to every arm.
defaults:
  - _self_
  - experiment: ???

output_dir: null  # null: a new folder under outputs/. Give the same one again to resume
dry_run: false  # true: list the fits to come and estimate their time, and write nothing
seeds: null  # a list, or how many; null: the experiment's own

experiment:
  question: ""  # heads results.md
  reproduces: ""  # the published table or figure, as in "Table 3 of the GCN-BiGRU paper"
  claims: []  # each like {says: text, arm: a, beats: b}; the results give its verdict
  overrides: []  # of `cbm train`, for every arm; the command line's come after them, and an arm's own last
  arms: {}  # name: {overrides: [...], label: text, published: text, init: an arm to fine-tune, versus: an arm}
  versus: null  # the arm that the others are compared with, unless they name their own
  baseline: null  # the trivial baseline that every run scores beside itself, such as persistence
  seeds: [0, 1, 2]
  folds: null  # repeat every arm on this many folds over wells
  columns: [mae, rmse, r2]  # metrics shown in the table of arms
  tables: []  # dotted paths of functions from the fits to a further table
  figures: {}  # file name: the dotted path of a function from the fits to a figure
