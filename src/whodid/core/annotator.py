"""What every stage of a pipeline is."""

from collections.abc import Sequence
from typing import Any, Protocol

from whodid.core.sentence import Sentence

# A stage as data: JSON values, NumPy arrays and bytes, in nested dictionaries and lists.
Stored = dict[str, Any]


class Annotator(Protocol):
    """Adds layers to sentences. Each class also has a `restore` that undoes `store`.

    Layers are the keys of `WORD_LAYERS`, and `predicates`, `senses`, `roles` and `spans`.
    """

    @property
    def requires(self) -> frozenset[str]: ...

    @property
    def provides(self) -> frozenset[str]: ...

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """New sentences, in order. Safe to call from several threads at once."""
        ...

    def store(self) -> Stored: ...
