"""The production models, one in each file."""
