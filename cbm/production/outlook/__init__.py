"""Forecasts from the end of the data, as an engineer hands them on. docs/forecasts.md states every rule.

Field -> each well's status -> the model, then a decline curve (projection) -> volumes, reserves, watch list -> Result
"""
