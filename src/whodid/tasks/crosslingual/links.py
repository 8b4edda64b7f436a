"""Word alignments, and the Pharaoh format: a line of `source-target` pairs for each sentence."""

import re
from collections.abc import Iterable, Sequence
from operator import index

from whodid.core.errors import Place, WhodidError
from whodid.runtime.files import read_lines
from whodid.runtime.paths import FilePath, display_name
from whodid.tasks.crosslingual.parallel import Pair

Links = frozenset[tuple[int, int]]
Alignments = FilePath | Iterable[Iterable[tuple[int, int]]]

_LINK = re.compile(r"([0-9]{1,9})([-?p])([0-9]{1,9})")
_SURE = "-"


def read_links(path: FilePath, pairs: Sequence[Pair]) -> list[Links]:
    """Read a Pharaoh file, ignoring possible links (`1?2`, `1p2`). A blank line has no links."""
    name = display_name(path)
    rows = []
    for number, line in read_lines(path):
        links = []
        for cell in line.split():
            if (link := _LINK.fullmatch(cell)) is None:
                raise WhodidError(
                    f"{cell!r} is not a link",
                    "Write Pharaoh format: a line for each sentence pair, such as 0-0 1-2 2-1",
                    Place(name, number),
                )
            if link[2] == _SURE:
                links.append((int(link[1]), int(link[3])))
        rows.append(links)
    while len(rows) > len(pairs) and not rows[-1]:
        rows.pop()
    return checked_links(rows, pairs, name)


def checked_links(
    rows: Iterable[Iterable[tuple[int, int]]], pairs: Sequence[Pair], file: str | None = None
) -> list[Links]:
    """Refuse alignments that cannot be those of these sentences."""
    try:
        found = [frozenset((index(i), index(j)) for i, j in row) for row in rows]
    except (TypeError, ValueError):
        raise WhodidError(
            "the alignments are not pairs of word indices",
            "Give a Pharaoh file's path, or a list such as [(0, 0), (1, 2)] for each sentence",
        ) from None
    if len(found) != len(pairs):
        raise WhodidError(
            f"there are alignments for {len(found)} sentence pairs, and the text has {len(pairs)}",
            "Give one line for each pair, blank only if the pair has no links",
            Place(file, min(len(found), len(pairs)) + 1) if file else None,
        )
    for number, (links, pair) in enumerate(zip(found, pairs, strict=True), 1):
        for link in sorted(links):
            for side, word, sentence in zip(("source", "target"), link, pair, strict=True):
                if not 0 <= word < len(sentence.words):
                    where = f" ({sentence.place})" if sentence.place else ""
                    raise WhodidError(
                        f"the link {link[0]}-{link[1]} is out of range: {side} sentence "
                        f"{number}{where} has {len(sentence.words)} words",
                        "Count words from 0, put the source first, and align these very words",
                        Place(file, number) if file else None,
                    )
    return found


def pharaoh(links: Links) -> str:
    return " ".join(f"{source}-{target}" for source, target in sorted(links))


def counterparts(links: Links, side: int, length: int) -> list[set[int]]:
    """Return the words linked to each word of the source (side 0) or the target (side 1)."""
    found: list[set[int]] = [set() for _ in range(length)]
    for link in links:
        found[link[side]].add(link[1 - side])
    return found
