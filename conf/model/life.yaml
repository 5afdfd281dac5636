# The pre-trained model of a well's whole life, by itself (docs/life.md). Its settings are those under `tail`.
_target_: cbm.production.models.long_term.LongTermModel
method: life
tail: ${tail}
