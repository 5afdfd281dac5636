# Each well follows what like wells of the same field did next (docs/reserves.md).
_target_: cbm.production.models.long_term.LongTermModel
method: analogues
tail: ${tail}
