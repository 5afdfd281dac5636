# A flowing material balance for coal, in Seidle's form (docs/coal-methods.md).
_target_: cbm.production.models.long_term.LongTermModel
method: material_balance
tail: ${tail}
