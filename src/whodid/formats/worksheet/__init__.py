"""Worksheets, for a person to correct."""
