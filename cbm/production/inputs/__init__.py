"""The inputs of the learned models, and how they are computed from a field."""
