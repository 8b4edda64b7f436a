"""Exact inference over arrays of scores. Nothing here knows about words or weights."""
