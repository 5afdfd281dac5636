# Arps curves whose exponent and terminal decline are pooled over the field (docs/reserves.md).
_target_: cbm.production.models.long_term.LongTermModel
method: pooled_arps
tail: ${tail}
