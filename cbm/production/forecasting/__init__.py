"""What wraps any model: well status, the long tail and ranges. Backtests and predictions both go through all of it."""
