"""Telling a pair of an id and a text from a sentence of two words."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, tee
from numbers import Integral
from typing import Any
from uuid import UUID

from whodid.core.errors import WhodidError

_LOOK_AHEAD = 100  # items
_LONGEST_NAME = 3  # "New York City" may be given as one word


def with_ids(items: Iterable[Any]) -> Iterator[tuple[str | None, Any]]:
    """Pair each item with its id, or with None.

    An item such as ("a1", "Help") is taken as the other items of its type are. If they do not tell
    either, a list is two words, and a tuple is refused.
    """
    if isinstance(items, Mapping):
        yield from ((str(name), item) for name, item in items.items())
        return
    are_pairs: dict[type, bool | None] = {}
    coming, index = iter(items), 0
    while found := list(islice(coming, 1)):
        item, kind = found[0], type(found[0])
        if (is_pair := _is_pair(item)) is not None:
            are_pairs[kind] = is_pair
        elif kind not in are_pairs:
            coming, ahead = tee(coming)
            told = (_is_pair(other) for other in islice(ahead, _LOOK_AHEAD) if type(other) is kind)
            are_pairs[kind] = next((answer for answer in told if answer is not None), None)
            del ahead, told  # or they would hold all that follows
        if are_pairs[kind] is None and isinstance(item, tuple):
            raise WhodidError(
                f"item {index}, {item!r}, may be an id and a text, or two words",
                "Give texts as a dictionary {id: text}, or words as a list",
            )
        yield (str(item[0]), item[1]) if are_pairs[kind] else (None, item)
        index += 1


def _is_pair(item: object) -> bool | None:
    """None if it could be either."""
    if not (isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[1], str)):
        return False
    if not isinstance(item[0], str):
        return isinstance(item[0], Integral | UUID)
    words = item[1].split(maxsplit=_LONGEST_NAME)
    has_stop = len(words) > 1 and words[-1].rstrip("\"'”’)").endswith((".", "!", "?"))
    return True if has_stop or len(words) > _LONGEST_NAME else None
