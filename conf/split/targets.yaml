# A few target wells, each divided 8:2 in time from its first gas, as in the transfer paper. The others are sources.
_target_: cbm.production.data.target_split.TargetSplit
test_wells: null  # the targets, as a list of names; null: drawn at random
count: 6  # how many to draw, and at most half of the wells
group: 0  # 1 takes the next `count` wells of the same draw, and so on
history: null  # steps of each target that are used, from its first gas; null: all
test_share: 0.2  # the last part of those
validation_share: 0.2  # the last part of the rest
train_on: all  # the sources and the targets' training parts; others: the sources alone
seed: 0  # of the draw
