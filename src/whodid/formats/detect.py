"""Telling a format from a file's first lines."""

import re
from collections.abc import Callable
from itertools import islice

from whodid.formats.base import Input
from whodid.formats.brackets import BRACKET_CELL
from whodid.formats.conllu import HEADER
from whodid.formats.penn import NOT_A_TREE
from whodid.formats.table import spaced_cells
from whodid.formats.worksheet import is_worksheet

_LINES = 500
_ID = re.compile(r"\d+(?:[-.]\d+)?")
_TAGGED_WORD = r"\([^\s()]+[ \t]+[^\s()]+[ \t]*\)"
_PIECE_OF_TREE = re.compile(rf"{_TAGGED_WORD}|\([ \t]*[^\s()]*|\)|\s")
_FIRST_WORD_OF_TREE = re.compile(rf"(?:\s*\([ \t]*+[^\s()]*+)+\s*{_TAGGED_WORD}")

Rows = list[list[str]]


def detect(file: Input) -> str:
    """Most rows decide, so that a corpus with a faulty row is reported and not taken for text."""
    filled = (line.rstrip("\r\n\t ") for _, line in file.peek() if not line.isspace())
    first = next(filled, None)
    if first is None or re.match(r'\s*\{\s*"', first):
        return "jsonl"
    lines = [first, *islice(filled, _LINES)]
    if is_worksheet(lines):
        return "worksheet"
    if any((header := HEADER.match(line)) and ":PRED" in header[1] for line in lines):
        return "conllup"
    if _is_penn([line for line in lines if not line.lstrip().startswith(NOT_A_TREE)]):
        return "ptb"
    rows = [line for line in lines if not line.startswith("#")]
    tabbed, spaced = [row.split("\t") for row in rows], list(map(spaced_cells, rows))
    if _most(spaced, _is_conll12):
        return "conll12"
    if _most(tabbed, lambda row: len(row) >= 8 and bool(_ID.fullmatch(row[0].strip()))):
        return _tabbed_format([row for row in tabbed if row[0].isdecimal() and len(row) >= 10])
    if _most(spaced, lambda row: len(row) >= 10 and row[0].isdecimal() and "_" in row):
        return _tabbed_format([row for row in spaced if len(row) >= 10])  # to be told about tabs
    if _most(spaced, lambda row: row[-1] == "-" or bool(BRACKET_CELL.fullmatch(row[-1]))) and any(
        re.search(r"\([\w-]+\*", row) or row.strip() == "-" for row in rows
    ):
        return "conll05"
    return "text"


def _most(rows: Rows, test: Callable[[list[str]], bool]) -> bool:
    return 2 * sum(map(test, rows)) > len(rows)


def _is_penn(lines: list[str]) -> bool:
    if not _FIRST_WORD_OF_TREE.match("\n".join(lines)):
        return False
    return 2 * sum(not _PIECE_OF_TREE.sub("", line) for line in lines) > len(lines)


def _is_conll12(row: list[str]) -> bool:
    return len(row) >= 8 and row[1].isdecimal() and row[2].isdecimal() and "*" in row[5]


def _is_conll08(row: list[str]) -> bool:
    """HEAD is followed by a label, not by PHEAD; without trees, SPLIT_FORM repeats FORM."""
    labelled = row[9] != "_" and not row[9].isdecimal()
    return len(row) >= 11 and (labelled if row[8].isdecimal() else row[1] == row[5] != "_")


def _tabbed_format(rows: Rows) -> str:
    if _most(rows, _is_conll08):
        return "conll08"
    if _most(rows, lambda row: row[6].isdecimal()):
        return "conllu"
    if _most(rows, lambda row: len(row) >= 12 and (row[8].isdecimal() or row[9].isdecimal())):
        return "conll09"
    # Without trees, only FILLPRED tells CoNLL-2009.
    flagged = all(len(row) >= 13 and row[12] in ("Y", "_") and row[10] == "_" for row in rows)
    return "conll09" if rows and flagged else "conllu"
