"""A stage of a model as data, and the checks that restoring one needs."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from whodid.core.errors import WhodidError

Value = TypeVar("Value")

# A stage as data: JSON values, NumPy arrays and bytes, in nested dictionaries and lists.
Stored = dict[str, Any]

_LARGEST = 1e6  # of a score or a threshold; sums of such stay finite


def checked_strings(values: Iterable[Any]) -> tuple[str, ...]:
    """Return stored values as strings, or raise ValueError now rather than when they are used."""
    strings = tuple(values)
    if not all(issubclass(kind, str) for kind in set(map(type, strings))):
        raise ValueError("a name or a word in it is not a string")
    return strings


def checked_numbers(values: Iterable[Any]) -> tuple[float, ...]:
    numbers = tuple(map(float, values))
    if not all(abs(number) < _LARGEST for number in numbers):
        raise ValueError("a number in it is out of range")
    return numbers


def stored_table(table: Mapping[str, Any]) -> Stored:
    """Store a table as `StoredTable` reads it: each value as JSON, with tabs between them."""
    if isinstance(table, StoredTable):
        return {"keys": list(table), "values": "\t".join(table._texts.values()).encode()}
    texts = (json.dumps(value, separators=(",", ":")) for value in table.values())
    return {"keys": list(table), "values": "\t".join(texts).encode()}


class StoredTable(Mapping[str, Value]):
    """A large table that reads each value when it is first used, so that a model opens quickly.

    `restore` turns a value's JSON into the value.
    """

    def __init__(self, stored: Stored, restore: Callable[[Any], Value]) -> None:
        keys, values = checked_strings(stored["keys"]), stored["values"].decode()
        self._texts = dict(zip(keys, values.split("\t") if values else (), strict=True))
        self._restore = restore
        self._values: dict[str, Value] = {}

    def __getitem__(self, key: str) -> Value:
        if key not in self._values:
            text = self._texts[key]
            try:
                self._values[key] = self._restore(json.loads(text))
            except (ValueError, TypeError, RecursionError) as error:
                cause = f"the model is damaged (its entry for {key!r} cannot be read: {error})"
                raise WhodidError(cause, "Copy or train it again") from None
        return self._values[key]

    def __contains__(self, key: object) -> bool:
        return key in self._texts

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)
