"""Liang's paths format: a bit string, a word and its count on each line, separated by tabs."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.runtime.files import read_lines, write_text
from whodid.runtime.paths import FilePath, display_name

_MOST_HEADINGS = 5
_FIRST_CELL = re.compile(r' *(?P<quote>"?)[01]+"?(?: *(?=\t))?(?P<delimiter>[\t,; ])')
_NUMBER_CELL = re.compile(r"(?:^|[\t,;])\d+(?:$|[\t,;])")
_QUOTED_WORD = re.compile(r'\t"(?:[^"\t]|"")+"(?:\t|$)')
_NEEDS_QUOTES = re.compile(r'\t"(?:[^\t]*""[^\t]*|,)"(?:\t|$)')
_COUNT = re.compile(r"\d[\d\s,.']*(?:[eE]\+?\d+)?")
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
    for number, (bits, *rest) in _rows(path):
        cause, remedy = None, _REMEDY
        if len(rest) not in (1, 2) or not rest[0]:
            cause = "this line is not a bit string, a word and a count"
        elif bits.strip("01"):
            cause = f"{bits[:40]!r} is not a string of 0s and 1s"
        elif len(rest) == 2 and not (rest[1].isdecimal() or _COUNT.fullmatch(rest[1])):
            cause = f"{rest[1][:40]!r} is not a count"
        elif paths.setdefault(rest[0], bits) != bits:
            cause, remedy = f"{rest[0]!r} is in two clusters", "Keep one line for each word"
        if cause:
            raise WhodidError(cause, remedy, Place(name, number))
    if not paths:
        raise WhodidError("holds no clusters", _REMEDY, Place(name))
    ordered = sorted(set(paths.values()))
    is_tree = not any(later.startswith(bits) for bits, later in pairwise(ordered))
    if not is_tree and all(bits == "0" or bits.startswith("1") for bits in ordered):
        raise WhodidError(
            "the bit strings have lost their leading zeros, as in a spreadsheet",
            "Use the file as it was written, or import its first column as text",
            Place(name),
        )
    return paths


def _rows(path: FilePath) -> Iterator[tuple[int, list[str]]]:
    """Yield each line's number and cells, skipping any title and header.

    Files saved from a spreadsheet are read too.
    """
    lines = [(number, line) for number, line in read_lines(path) if line.strip(" \t,;")]
    starts = (_FIRST_CELL.match(line) for _, line in lines[:_MOST_HEADINGS])
    skip, first = next(((k, start) for k, start in enumerate(starts) if start), (0, None))
    if not any(_NUMBER_CELL.search(line) for _, line in lines[:skip]):
        del lines[:skip]
    delimiter = (first and first["delimiter"]) or "\t"
    # In wcluster's own files a quotation mark is part of the word.
    quoted = [line for _, line in lines if '"' in line]
    is_quoted = delimiter in ",;" or bool(first and first["quote"])
    is_quoted |= all(map(_QUOTED_WORD.search, quoted)) and any(map(_NEEDS_QUOTES.search, quoted))
    for number, line in lines:
        if delimiter == " " and "\t" not in line and not is_quoted:
            cells = [cell for cell in line.split(" ") if cell]
        elif is_quoted and len(line) < csv.field_size_limit():
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        else:
            cells = line.split("\t")
        if " " in line:
            cells = [cell.strip(" ") for cell in cells]
        while len(cells) > 1 and not cells[-1]:
            cells.pop()
        yield number, cells


def write_paths(words: Iterable[ClusteredWord], path: FilePath) -> None:
    """Write what `cluster` returned in `wcluster`'s format, which `train(clusters=)` reads."""
    with write_text(path) as out:
        for bits, word, frequency in words:
            if not word.strip() or word != word.strip(" ") or not set(word).isdisjoint("\t\r\n\0"):
                raise WhodidError(
                    f"a paths file cannot hold the word {word!r}",
                    "Leave out words that are blank, start or end with a space, or break a row",
                )
            out.write(f"{bits}\t{word}\t{frequency}\n")
