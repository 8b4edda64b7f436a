"""CoNLL-2005: targets and brackets, alone (props) or after words, syntax and senses."""

import re
from collections.abc import Sequence
from statistics import mode

from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.formats.base import Input, Output, Reader
from whodid.formats.brackets import BracketColumns
from whodid.formats.column_reader import ARGUMENTS, Source, open_columns, peek_blocks
from whodid.formats.layout import Frames, lemma_of
from whodid.formats.phrase_column import WRAPPERS
from whodid.formats.table import Table, spaced_cells


class Conll05(BracketColumns):
    format = "conll05"
    has_comments = False  # a row may begin with the word #
    answers = ARGUMENTS

    def __init__(self, *columns: str) -> None:
        self.columns = columns
        self.name = "words" if "FORM" in columns else "props"
        self.least_width = len(columns)
        layers = {"words": "FORM", "tags": "POS", "phrases": "PARSE", "entities": "ENTITIES"}
        self.layers = {layer: (name,) for layer, name in layers.items() if name in columns}
        self.role_columns = tuple(name for name in ("SENSE", "TARGET") if name in columns)
        self.holds -= {"predicates' lemmas" if "SENSE" in columns else "senses"}

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames:
        predicates: dict[int, tuple[str | None, ...]] = {}
        for word, row in enumerate(table.rows):
            cells = dict(zip(self.columns, row, strict=False))
            lemma, number = cells["TARGET"], cells.get("SENSE", "-")
            if "*" in lemma and lemma.strip("*)")[:1] in ("", "("):
                raise table.error(
                    word,
                    f"the bracket cell {lemma!r} stands where a target or - should",
                    "Give every sentence the columns of the first",
                )
            if lemma != "-":
                predicates[word] = None if number == "-" else joined_sense(lemma, number), lemma
        if blind:
            return tuple(
                Frame(Predicate(word, sense=sense, lemma=lemma))
                for word, (sense, lemma) in predicates.items()
            )
        return self.read_columns(table, words, predicates)

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        target, source = len(self.columns) - 1, sentence._source
        keeps_targets = isinstance(source, Source) and source.plan.layout.format == self.format
        for frame in sentence.frames or ():
            row, sense = table.rows[frame.predicate.index], frame.predicate.sense
            lemma = lemma_of(frame.predicate, sentence)
            if sense and "SENSE" in self.columns:
                stem, number = split_sense(sense)
                # The scorer pairs predicates by target, so this format's own targets must stay.
                lemma = lemma if keeps_targets else stem
                row[target - 1] = self.cell(number, out)
            row[target] = self.cell(lemma.replace("*", " "), out)
        self.write_columns(table, sentence, out)


def split_sense(sense: str) -> tuple[str, str]:
    """A sense's lemma and number. The number `_` says that the sense has none."""
    lemma, _, number = sense.rpartition(".")
    return (sense, "_") if {lemma, number} & {"", "-", "_", "?"} else (lemma, number)


def joined_sense(lemma: str, number: str) -> str:
    return lemma if number == "_" else f"{lemma}.{number}"


LAYOUTS = (Conll05("TARGET"), Conll05("FORM", "POS", "PARSE", "SENSE", "TARGET"))


def open_conll05(file: Input) -> Reader:
    first = next(peek_blocks(file, comments=False), None)
    rows = [spaced_cells(line) for line in first.text.split("\n")] if first else []
    usual = mode(map(len, rows)) if rows else 0
    columns = list(zip(*(row for row in rows if len(row) == usual), strict=True))
    return open_columns(file, Conll05(*_column_names(columns)))


def _column_names(columns: list[tuple[str, ...]]) -> list[str]:
    """The task let users paste together what columns they liked, so go by the first sentence's."""
    bracketed = [2 * sum("*" in cell for cell in column) >= len(column) for column in columns]
    target = max((n for n in range(1, len(columns)) if not bracketed[n]), default=0)
    if target == 0:
        return ["TARGET"]
    names = ["FORM"]
    for number, cells in enumerate(columns[1:target], 1):
        if bracketed[number]:
            name = _bracket_column(cells)
        elif number == target - 1 and all(
            cell == "-" or (lemma != "-" and (cell.isdecimal() or "POS" in names))
            for cell, lemma in zip(cells, columns[target], strict=True)
        ):
            name = "SENSE"
        else:
            name = "POS"
        names.append(name if name and name not in names else str(number + 1))
    return [*names, "TARGET"]


def _bracket_column(cells: Sequence[str]) -> str:
    """Chunks never nest and clauses are all S, which leaves full trees and named entities."""
    labels = set(re.findall(r"\(([^(*]*)", "".join(cells)))
    nests = any(cell.count("(") > 1 for cell in cells)
    if labels & WRAPPERS or (nests and labels != {"S"}):
        return "PARSE"
    return "ENTITIES" if labels <= {"PER", "ORG", "LOC", "MISC"} else ""
