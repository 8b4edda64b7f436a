"""Annotators that supply predicates, senses, roles and spans."""
