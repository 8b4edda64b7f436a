"""Putting stages together: training a model, storing it, and labelling with it."""
