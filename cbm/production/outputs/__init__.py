"""Forecasts from the end of the data, as an engineer hands them on. docs/forecasts.md states every rule.

Field -> each well's sample paths (projection) -> volumes, reserves, hindcast, watch list -> Outlook
"""
