"""Detecting the format of a corpus from the file's first lines."""

import re
from collections.abc import Callable
from itertools import islice

from whodid.formats.base import Input
from whodid.formats.columns.bio_spans import is_tag
from whodid.formats.columns.brackets import BRACKET_CELL, starred
from whodid.formats.columns.conll05 import is_brazilian
from whodid.formats.columns.deep_srl import is_frame_line
from whodid.formats.columns.layout import GUESSED, UNLABELLED
from whodid.formats.columns.spreadsheets import unquoted
from whodid.formats.columns.table import spaced_cells
from whodid.formats.columns.universal import HEADER
from whodid.formats.documents.columns import is_prose
from whodid.formats.jsonl.dialects import is_indented_allennlp
from whodid.formats.penn.brackets import NOT_A_TREE
from whodid.formats.worksheet.sheet import is_worksheet

_LINES = 500
_ID = re.compile(r"\d+(?:[-.]\d+)?")
_TAGGED_WORD = r"\([^\s()]+[ \t]+[^\s()]+[ \t]*\)"
_PIECE_OF_TREE = re.compile(rf"{_TAGGED_WORD}|\([ \t]*[^\s()]*|\)|\s")
_FIRST_WORD_OF_TREE = re.compile(rf"(?:\s*\([ \t]*+[^\s()]*+)+\s*{_TAGGED_WORD}")

Rows = list[list[str]]


def corpus_format(file: Input) -> str:
    """Return a corpus format, or "text".

    The majority of rows decides, so that one faulty row is later reported as a faulty row.
    """
    if is_indented_allennlp(file):
        return "jsonl"
    filled = (line.rstrip("\r\n\t ") for _, line in file.peek() if not line.isspace())
    first = next(filled, None)
    if first is None:
        return "jsonl"
    if re.match(r'\s*\{\s*"', first):
        spans_lines = not first.endswith("}") and not next(filled, "{").startswith("{")
        return "text" if spans_lines else "jsonl"
    lines = list(map(unquoted, [first, *islice(filled, _LINES)]))
    if is_worksheet(lines):
        return "worksheet"
    if any((header := HEADER.match(line)) and ":PRED" in header[1] for line in lines):
        return "conllup"
    if _is_penn([line for line in lines if not line.lstrip().startswith(NOT_A_TREE)]):
        return "ptb"
    if 2 * sum(map(is_frame_line, lines)) > len(lines):
        return "deepsrl"
    rows = [line for line in lines if not line.startswith("#")]
    tabbed, spaced = [row.split("\t") for row in rows], list(map(spaced_cells, rows))
    if _most(tabbed, lambda row: len(row) > 1 and any(map(is_prose, row))):
        return "text"  # a table of documents may have ids and many columns too
    if _most(spaced, _is_conll12):
        return "conll12"
    if _most(spaced, is_brazilian):
        return "conll05"
    if _is_bio([line.split("\t") for line in lines]):
        return "bio"
    if _most(tabbed, lambda row: len(row) >= 8 and bool(_ID.fullmatch(row[0].strip()))):
        return _tabbed_format([row for row in tabbed if row[0].isdecimal() and len(row) >= 10])
    if _most(spaced, lambda row: len(row) >= 10 and row[0].isdecimal() and "_" in row):
        # The reader will then ask for tabs between the columns.
        return _tabbed_format([row for row in spaced if len(row) >= 10])
    return "conll05" if _is_conll05(list(map(spaced_cells, lines))) else "text"


def _most(rows: Rows, test: Callable[[list[str]], bool]) -> bool:
    return 2 * sum(map(test, rows)) > len(rows)


def _is_penn(lines: list[str]) -> bool:
    if not _FIRST_WORD_OF_TREE.match("\n".join(lines)):
        return False
    return 2 * sum(not _PIECE_OF_TREE.sub("", line) for line in lines) > len(lines)


def _is_conll12(row: list[str]) -> bool:
    """Return whether a row is CoNLL-2012. DKPro writes a dash where there is no tree."""
    is_numbered = len(row) >= 8 and row[1].isdecimal() and row[2].isdecimal()
    return is_numbered and ("*" in row[5] or (row[5] == "-" and "*" in "".join(row[10:])))


def _is_bio(rows: Rows) -> bool:
    def fits(row: list[str]) -> bool:
        cells = [cell.strip() for cell in row[1:]]
        is_tagged = all(is_tag(cell) or cell in (UNLABELLED, GUESSED, "-") for cell in cells[1:])
        is_verb = not {"B-V", "I-V"}.isdisjoint(cells)
        is_word = " " not in row[0].strip()
        return bool(cells) and is_word and is_tagged and (cells[0] == "-" or is_verb)

    return _most(rows, fits)


def _is_conll05(rows: Rows) -> bool:
    def fits(row: list[str]) -> bool:
        last = row[-1]
        return last in ("-", GUESSED, UNLABELLED) or bool(BRACKET_CELL.fullmatch(starred(last)))

    def is_distinctive(row: list[str]) -> bool:
        is_starless = row[0] == "-" and len(row) == 2 and row[1] != starred(row[1])
        is_frameless = row == ["-"] or row[-2:] == ["-", UNLABELLED] or row[-3:] == ["*", "-", "-"]
        return is_starless or is_frameless or any(re.search(r"\([\w-]+\*", cell) for cell in row)

    rows = [row for row in rows if row and (row[0][0] != "#" or fits(row))]
    return _most(rows, fits) and any(map(is_distinctive, rows))


def _is_conll08(row: list[str]) -> bool:
    """Return whether a row is CoNLL-2008.

    Its HEAD is followed by a label, not by PHEAD. Without trees, SPLIT_FORM repeats FORM.
    """
    labelled = row[9] != "_" and not row[9].isdecimal()
    return len(row) >= 11 and (labelled if row[8].isdecimal() else row[1] == row[5] != "_")


def _tabbed_format(rows: Rows) -> str:
    if _most(rows, _is_conll08):
        return "conll08"
    if _most(rows, lambda row: row[6].isdecimal()):
        return "conllu"
    if _most(rows, lambda row: len(row) >= 12 and (row[8].isdecimal() or row[9].isdecimal())):
        return "conll09"
    # Without trees, only the FILLPRED column identifies CoNLL-2009.
    flagged = all(len(row) >= 13 and row[12] in ("Y", "_", "?") and row[10] == "_" for row in rows)
    return "conll09" if rows and flagged else "conllu"
