"""Labelling a project by hand, with a model that learns from the work."""
