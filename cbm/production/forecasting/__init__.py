"""From a model's rates to sample paths for up to 50 years. `pipeline.py` lists the steps, and each has its own file."""
