"""What every stage of a pipeline is."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from whodid.core.arrays import Ints, Scores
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


class Belief(NamedTuple):
    """What a model makes of one predicate, before that is decoded into arguments."""

    predicate: int
    words: Ints  # of each candidate argument: its head
    probability: Scores  # [candidate, label]; label 0 is "no role"


@runtime_checkable
class RoleStage(Protocol):
    """The stage that gives roles. Label k + 1 is the k-th of `roles`."""

    @property
    def roles(self) -> tuple[str, ...]: ...

    def beliefs(self, sentences: Sequence[Sentence]) -> list[list[Belief]]:
        """For each sentence, one a predicate."""
        ...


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
