"""Runs as Python objects, with no Hydra and no MLflow."""
