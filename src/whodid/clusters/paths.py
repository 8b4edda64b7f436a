"""Liang's paths format: a bit string, a word and its count on each line, separated by tabs."""

from collections.abc import Iterable
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.files import FilePath, display_name, read_lines, write_text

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
    return paths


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
