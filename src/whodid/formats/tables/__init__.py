"""Frames as rows of a table."""
