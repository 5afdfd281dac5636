"""Backtests: when forecasts are made, and how they are scored."""
