"""The tables of `cbm predict`. Each is computed from a projection's forecasts; docs/forecasts.md states the rules."""
