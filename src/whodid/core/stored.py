"""A stage of a model as data, and the checks that restoring one needs."""

from collections.abc import Iterable
from typing import Any

# A stage as data: JSON values, NumPy arrays and bytes, in nested dictionaries and lists.
Stored = dict[str, Any]

_LARGEST = 1e6  # of a score or a threshold; sums of such stay finite


def checked_strings(values: Iterable[Any]) -> tuple[str, ...]:
    """Return stored values as strings, or raise ValueError now rather than when they are used."""
    strings = tuple(values)
    if not all(isinstance(value, str) for value in strings):
        raise ValueError("a name or a word in it is not a string")
    return strings


def checked_numbers(values: Iterable[Any]) -> tuple[float, ...]:
    numbers = tuple(map(float, values))
    if not all(abs(number) < _LARGEST for number in numbers):
        raise ValueError("a number in it is out of range")
    return numbers
