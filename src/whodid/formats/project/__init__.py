"""An annotation project: one SQLite file of sentences, their labels, and a model."""
