"""The simulated fields on which the life model is pre-trained.

Each field draws its own reservoir properties, operating practice and record quality. Its wells vary around those.
"""
