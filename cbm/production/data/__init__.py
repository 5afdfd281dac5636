"""A field and its wells, time steps, units, splits, and the built-in datasets."""
