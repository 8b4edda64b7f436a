"""CoNLL-2005: targets and brackets, alone (props) or after words, syntax and senses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import mode

from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.formats.base import Input, Output, Reader
from whodid.formats.columns.brackets import BracketColumns, starred
from whodid.formats.columns.layout import Frames, are_notes, lemma_of
from whodid.formats.columns.phrase_column import WRAPPERS
from whodid.formats.columns.reader import ARGUMENTS, Source, open_columns, peek_blocks
from whodid.formats.columns.table import Table, spaced_cells

_DASHED = ("FEAT", "HEAD", "DEPREL")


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
        target, keeps_targets = len(self.columns) - 1, has_targets(sentence)
        for frame in sentence.frames or ():
            row, sense = table.rows[frame.predicate.index], frame.predicate.sense
            lemma = lemma_of(frame.predicate, sentence)
            if sense and "SENSE" in self.columns:
                stem, number = split_sense(sense)
                # The scorer pairs predicates by target, so targets read from this format stay.
                lemma = lemma if keeps_targets else stem
                row[target - 1] = self.cell(number, out)
            row[target] = self.cell(lemma.replace("*", " "), out)
        self.write_columns(table, sentence, out)


class Brazilian(Conll05):
    """The layout of PropBank.Br, whose dependency release brackets only argument heads."""

    def __init__(self, *columns: str) -> None:
        super().__init__(*columns)
        self.name = "brazilian"
        layers = {"lemmas": "LEMMA", "morphology": "FEAT", "heads": "HEAD", "relations": "DEPREL"}
        self.layers = {**self.layers, **{k: (x,) for k, x in layers.items() if x in columns}}
        if "FILLPRED" in columns:
            self.role_columns += ("FILLPRED",)
        if "HEAD" in columns:
            self.holds = self.holds - {"argument spans"} | {"argument heads"}

    def read_layer(self, table: Table, column: str) -> list[str]:
        cells = super().read_layer(table, column)
        return ["_" if x == "-" else x for x in cells] if column in _DASHED else cells

    def argument_columns(self, table: Table, predicates: Sequence[int]) -> list[list[str]]:
        columns = super().argument_columns(table, predicates)
        return [list(map(_bracketed, x)) for x in columns] if "HEAD" in self.columns else columns

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames:
        frames = super().read_frames(table, words, blind=blind)
        return _with_arguments(frames, _as_head) if "HEAD" in self.columns else frames

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        if "HEAD" in self.columns and sentence.frames:
            sentence = replace(sentence, frames=_with_arguments(sentence.frames, _as_span))
        super().write_frames(table, sentence, out)
        if "FILLPRED" in self.columns:
            for frame in sentence.frames or ():
                table.rows[frame.predicate.index][self.columns.index("FILLPRED")] = "Y"


def _bracketed(cell: str) -> str:
    if cell in ("-", "_"):
        return "*"
    return cell if set(cell) & set("(*)") else f"({cell}*)"


def _with_arguments(frames: Frames, change: Callable[[Argument], Argument]) -> Frames:
    return tuple(replace(f, arguments=tuple(map(change, f.arguments))) for f in frames)


def _as_head(argument: Argument) -> Argument:
    start, end = argument.span or (0, 0)
    return replace(argument, head=start, span=None) if end == start + 1 else argument


def _as_span(argument: Argument) -> Argument:
    head = argument.head
    return argument if head is None else replace(argument, span=(head, head + 1))


def has_targets(sentence: Sentence) -> bool:
    """Return whether the sentence's predicate lemmas came from a CoNLL-2005 target column."""
    source = sentence._source
    return isinstance(source, Source) and source.plan.layout.format == Conll05.format


def split_sense(sense: str) -> tuple[str, str]:
    """Split a sense into its lemma and number. A sense without a number gets `_`."""
    lemma, _, number = sense.rpartition(".")
    return (sense, "_") if {lemma, number} & {"", "-", "_", "?"} else (lemma, number)


def joined_sense(lemma: str, number: str) -> str:
    """Join a lemma and a sense number. DKPro writes the whole sense in place of the number."""
    if number == "_":
        return lemma
    return number if "." in number else f"{lemma}.{number}"


LAYOUTS = (Conll05("TARGET"), Conll05("FORM", "POS", "PARSE", "SENSE", "TARGET"))


def open_conll05(file: Input) -> Reader:
    first = next(peek_blocks(file, comments=False), None)
    rows = [spaced_cells(line) for line in first.text.split("\n")] if first else []
    usual = mode(map(len, rows)) if rows else 0
    columns = list(zip(*(row for row in rows if len(row) == usual), strict=True))
    if len(columns) > 1 and are_notes(columns[-1]) and _precedes_notes(columns[-2]):
        columns.pop()
    if rows and 2 * sum(map(is_brazilian, rows)) > len(rows) and len(columns) > 8:
        return open_columns(file, Brazilian(*_brazilian_names(columns)))
    return open_columns(file, Conll05(*_column_names(columns)))


def _precedes_notes(cells: Sequence[str]) -> bool:
    """Return whether a notes column can follow this one: it has brackets, or empty targets."""
    return set(cells) == {"-"} or all("*" in cell for cell in cells)


def is_brazilian(row: Sequence[str]) -> bool:
    """Return whether a row is in the PropBank.Br layout.

    Such a row has an ID, four columns about the word, either a head and a relation or two columns
    of clauses, and a tree.
    """
    if len(row) < 9 or not row[0][0].isdecimal() or "*" in "".join(row[2:5]):
        return False
    return (row[5].isdecimal() or "*" in row[5]) and "*" in row[7]


def _brazilian_names(columns: list[tuple[str, ...]]) -> list[str]:
    syntax = ("HEAD", "DEPREL") if columns[5][0].isdecimal() else ("CLAUSES", "TYPED CLAUSES")
    names = ["ID", "FORM", "LEMMA", "POS", "FEAT", *syntax, "PARSE"]
    marks = set(columns[8]) - {"-", "_"}
    has_more = len(columns) > 9 and "*" not in starred(columns[9][0])
    if has_more and all(mark == "Y" or mark[-1].isdecimal() for mark in marks):
        names.append("FILLPRED" if "Y" in marks or "_" in columns[8] else "SENSE")
    return [*names, "TARGET"]


def _column_names(columns: list[tuple[str, ...]]) -> list[str]:
    """Infer the names of the columns from the first sentence.

    The shared task let users paste together any columns they liked, so there is no fixed order.
    """
    bracketed = [2 * sum("*" in starred(x) for x in cells) >= len(cells) for cells in columns]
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
    """Return the name of a bracket column, or "" if it holds chunks or clauses.

    Chunks never nest and clauses are all labelled S, which tells them from trees and entities.
    """
    labels = set(re.findall(r"\(([^(*]*)", "".join(cells)))
    nests = any(cell.count("(") > 1 for cell in cells)
    if labels & WRAPPERS or (nests and labels != {"S"}):
        return "PARSE"
    return "ENTITIES" if labels <= {"PER", "ORG", "LOC", "MISC"} else ""
