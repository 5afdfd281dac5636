# Sample paths around each well's history match (docs/coal-methods.md).
_target_: cbm.production.models.long_term.LongTermModel
method: history_match
tail: ${tail}
