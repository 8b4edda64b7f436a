"""What every stage of a pipeline is."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from whodid.core.sentence import Sentence

# A stage as data: JSON values, NumPy arrays and bytes, in nested dictionaries and lists.
Stored = dict[str, Any]

_LARGEST = 1e6  # of a score or a threshold; sums of such stay finite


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


def checked_strings(values: Iterable[Any]) -> tuple[str, ...]:
    """For `restore`, which must refuse what would fail only once it is used."""
    strings = tuple(values)
    if not all(isinstance(value, str) for value in strings):
        raise ValueError("a name or a word in it is not a string")
    return strings


def checked_numbers(values: Iterable[Any]) -> tuple[float, ...]:
    numbers = tuple(map(float, values))
    if not all(abs(number) < _LARGEST for number in numbers):
        raise ValueError("a number in it is out of range")
    return numbers
