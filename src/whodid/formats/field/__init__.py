"""Fieldworkers' interlinear texts, from ELAN and FLEx."""
