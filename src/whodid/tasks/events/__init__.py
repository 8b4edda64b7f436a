"""Frames as events: a row each, with columns that mean the same for every verb."""
