"""Frames as a web page."""
