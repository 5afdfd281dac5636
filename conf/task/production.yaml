# @package _global_
# Forecast wells' gas and water from their history.
defaults:
  - /dataset: baiyanghe
  - /split: time
  - /impute: xgboost
  - /graph: knn_geology
  - /trainer: default
  - /model: gcn_bigru

horizon: null  # in the data's steps; null: 90 days, 12 months, 4 quarters or 3 years
units: metric  # field: forecasts and reports in Mcf, bbl and psi
backtest:
  # About how many, where no stride is given; validation has more where its wells are few.
  origins: null  # null: 25, and past 1,000 wells fewer, down to 4
  stride: null  # steps between test origins
  min_history: null  # steps a well needs before it takes part, or a share of the span; null: 30 days, 3 months, or 2 longer steps
  plan: null  # realised: tell each scored forecast the flowing pressures that followed, and say so
  validation_origins: null  # at most so many give the ranges and the val_* scores; null: all
sample:
  share: 1.0  # use this share of the wells, drawn evenly over a 4 x 4 grid
  keep_test: false  # true: thin out the training wells only
  seed: 0

quality:  # the rules that judge the records (docs/data.md); false turns one off
  spike: true  # a lone value far above the well's other records is kept from the models
  low_last_step: true  # so is a last step that is low in every well, unless something shows it to be whole
  late_records: true  # a stray row long after all others is set aside; many such rows are refused
  field_stops: true  # refuses last months of zeros in every well, as a template has
  changed_unit: true  # refuses gas that moves by a unit's factor and stays there
  sum_of_wells: true  # refuses a well whose gas is the sum of the others

# What wraps every model, in backtests and in cbm predict alike (docs/forecasts.md). Counts are in the data's steps.
status:
  shut_in_after: {day: 30, month: 2, quarter: 1, year: 1}  # a well that has been down this long is shut in
  ended_after: {day: 30, month: 3, quarter: 2, year: 2}  # with no record for this long, its records have ended
  trickle: 0.1  # under this share of its usual rate a well is down, since an outage seldom fills a whole step
  stays_down: 3.0  # it comes back after this many times as long again
  may_stay_down: 9.0  # and its P90 is zero for this many times as long
  rhythms: true  # a well that runs in a cycle of days, or by season, is forecast to keep to it
tail:  # the long term, after the model's own leads (docs/reserves.md)
  methods: [life, analogues, pooled_arps]  # blended by their skill on the field's past; a _target_ adds your own
  follows: life  # the median follows those methods; decline: each well's own decline curve
  terminal_decline: 0.05  # of those curves: nominal, a year
  takes_over: true  # where the field is too young for the model to learn from; false: refuse such a field
  adapt: true  # false: the life model keeps its pre-trained weights
  max_steps: ${trainer.max_steps}  # a cap on the steps of adapting
  inputs: [water, bhp, uptime, gas_in_place]  # what the life model reads beside gas, where the field has them
  hands_over: {day: null, month: 3, quarter: 1, year: 1}  # steps after which a network or trees hand over
  level_fades: {day: 12.0, month: 3.0, year: 12.0}  # months in which the gap from the model's last rate to its own falls to 1/e
  width_fades: 3.0  # the same for the width of the range
  paths: 200  # for reserves, a field of over 500 wells gets fewer
  seed: ${seed}
ranges:  # of single steps within the trained horizon
  spans: {day: [7, 30, 365], month: [3, 6, 24], quarter: [2, 4, 12], year: [2, 3, 8]}  # over which volatility is measured
  other_side: 0.25  # each side takes this share of the other's width, since errors fall to one side partly by chance
  least_low: 0.1  # a running well's P90 is this share of its P50 where the width would take it to zero, or less if wider
  most_high: 3.0  # P10 is at most this many times the well's recent best rate, or its P50
  recalibrate_every: {day: 30, month: 3, quarter: 1, year: 1}  # steps between the earlier origins whose errors set the width at an origin
  recalibrate_from: 4  # how many of them; 0: keep the width that validation gave
  validation_counts_as: 10.0  # forecasts, against those errors
  origins: null  # at most so many validation origins give the widths; null: all
plans:  # how wells answer a planned pressure (docs/decisions.md)
  adapt: true  # fit the response to the field's own validation forecasts; false: the prior as it is
  long_term: simulator  # for coal wells whose history match fits; response: the fitted response for every well
  hand_over: 120.0  # days after which the simulator has most of the say in the rate
  simulator_factor: 1.06  # on its response, which fell short by that much on simulated basins
  matched_spread: 0.2  # standard deviation of the logarithm of the response, where the simulator gives it
  fitted_spread: 0.5  # and where it does not
neighbours:  # what the other wells say of a new or young one (docs/decisions.md)
  months: 36  # of a well's life, over which its size is measured
  most: 16  # wells within two edges of the graph that are read
  floor: 0.5  # of the typical well's size, added before logarithms are taken, so that a dry hole is no outlier
  widening: 1.35  # of the spread that past wells showed, since the next ones are not drilled among them
  lean: true  # young wells lean on the same estimate; false: on their own records and the field's alone
  half_taken: 1.0  # a new well has half its gas from others once the type well's pace would recover this; null: none
metrics: {}  # your own scores of gas, as name: {_target_: a function of (actual, forecast)} (docs/training.md)
steps: []  # your own steps, each with a _target_ (docs/architecture.md)

# The tuned constants of the networks and the trees (docs/methods.md).
recipe:
  paces: {day: [1, 7, 30], month: [1, 2, 4]}  # of a window: single steps, then medians, so that 14 steps see a year
  spans: {day: [3, 7, 30, 90, 365], month: [2, 3, 6, 12, 36]}  # of the levels and trends beside the window
  softening: 20.0  # changes are read as arcsinh(softening x change)
  jump: 0.2  # of the well's scale: a step that large is a jump
  floor_of_best: 0.1  # a well's scale is at least this share of its best rate of the year
  floor_flowing: 0.005  # and this share of the field's typical rate
  floor_unflowed: 0.1  # or this share, until it has flowed
  floor_other: 0.2  # share of its typical value that is added to the scale of a pressure
  water_weight: 0.2  # in a network's loss; gas has the rest
  nearness: 0.6  # under relative scaling, a lead's weight in the loss falls with this power of it
  body_rate: 0.1  # in fine-tuning, of the head's learning rate, as in the transfer paper

task:
  _target_: cbm.production.task.Production
  horizon: ${horizon}
  units: ${units}
  backtest: ${backtest}
  sample: ${sample}
  status: ${status}
  tail: ${tail}
  ranges: ${ranges}
  plans: ${plans}
  neighbours: ${neighbours}
  steps: ${steps}
  quality: ${quality}
  metrics: ${metrics}
