"""Liang's paths format: a bit string, a word and its count on each line, separated by tabs."""

import logging
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.files import FilePath, display_name, read_lines, write_text

logger = logging.getLogger(__name__)

_REMEDY = "Give a file that 'whodid cluster' wrote: bit string, word and count, separated by tabs"


class ClusteredWord(NamedTuple):
    """One line of a paths file. Words with the same `path` share a cluster."""

    path: str
    word: str
    frequency: int


def read_paths(path: FilePath) -> dict[str, str]:
    """Map each word to its bit string. The counts are optional, and are not kept."""
    name = display_name(path)
    paths: dict[str, str] = {}
    for number, line in read_lines(path):
        if not line.strip():
            continue
        place = Place(name, number)
        bits, *rest = line.rstrip(" \t").split("\t")
        if len(rest) not in (1, 2) or not rest[0]:
            raise WhodidError("this line is not a bit string, a word and a count", _REMEDY, place)
        if bits.strip("01"):
            raise WhodidError(f"{bits[:40]!r} is not a string of 0s and 1s", _REMEDY, place)
        if len(rest) == 2 and not rest[1].isdecimal():
            raise WhodidError(f"{rest[1][:40]!r} is not a count", _REMEDY, place)
        if paths.setdefault(rest[0], bits) != bits:
            raise WhodidError(
                f"{rest[0]!r} is in two clusters", "Keep one line for each word", place
            )
    if not paths:
        raise WhodidError("holds no clusters", _REMEDY, Place(name))
    _warn_of_damage(paths, name)
    return paths


def _warn_of_damage(paths: dict[str, str], name: str) -> None:
    if padded := next((word for word in paths if word != word.strip(" ")), None):
        logger.warning("%s: the word %r has spaces around it, which count.", name, padded)
    ordered = sorted(set(paths.values()))
    is_tree = not any(later.startswith(path) for path, later in pairwise(ordered))
    if not is_tree and all(path == "0" or path.startswith("1") for path in ordered):
        logger.warning(
            "%s: the bit strings seem to have lost their leading zeros, as in a spreadsheet, "
            "so their prefixes mislead. Use the file as it was written.",
            name,
        )


def write_paths(words: Iterable[ClusteredWord], path: FilePath) -> None:
    """Write what `cluster` returned in `wcluster`'s format, which `train(clusters=)` reads."""
    with write_text(path) as out:
        for bits, word, frequency in words:
            if not word.strip() or not set(word).isdisjoint("\t\r\n\0"):
                raise WhodidError(
                    f"a paths file cannot hold the word {word!r}",
                    "Leave out words that are blank or hold a tab or a line break",
                )
            out.write(f"{bits}\t{word}\t{frequency}\n")
