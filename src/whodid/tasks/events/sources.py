"""What `events` takes in Python: whatever `label` takes, and paths."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.formats import read
from whodid.models.inputs import Input, sentences_of

Source = Input | os.PathLike[str] | Iterable[os.PathLike[str]]

_FILE_NAME = re.compile(
    r"(?i)[^\s:]*(?::\\\S*)?\.(?:txt|md|html?|csv|tsv|jsonl?|xlsx|parquet|pdf|docx|eml|conllu|gz)"
)
_LONGEST_PATH = 1000  # characters


def sentences_in(source: Any, abbreviations: Iterable[str] | None) -> Iterator[Sentence]:
    """Read a path or several, or else take the source as `label` does."""
    first = source
    if isinstance(source, list | tuple | Iterator):
        items = iter(source)
        peeked = list(islice(items, 1))
        first, source = next(iter(peeked), None), chain(peeked, items)
    if isinstance(first, os.PathLike):
        paths = [source] if source is first else source
        return chain.from_iterable(read(path, abbreviations=abbreviations) for path in paths)
    return sentences_of(source, abbreviations)


def refuse_file_name(source: object) -> None:
    """A file's name, taken as text, would silently give no rows."""
    text = source[0] if isinstance(source, list | tuple) and source else source
    if not isinstance(text, str) or len(text) > _LONGEST_PATH:
        return
    is_on_disk = bool(re.search(r"[/\\]\w|\w[/\\]|\w\.\w|^\w+$", text)) and os.path.exists(text)  # noqa: PTH110
    if is_on_disk or _FILE_NAME.fullmatch(text):
        raise WhodidError(
            f"{text!r} looks like the name of a file or a folder, and a string is taken as text",
            f"Pass Path({text!r}) or whodid.read({text!r})",
        )
