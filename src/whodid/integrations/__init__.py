"""Integrations with notebooks, pandas, AllenNLP's interface, terminals and spaCy."""

from whodid.integrations.exports import to_allennlp, to_records
from whodid.integrations.notebook import show

__all__ = ["show", "to_allennlp", "to_records"]
