"""Annotators that supply tags, lemmas and trees."""
