"""CoNLL-2012 (OntoNotes), and the narrower layout of PropBank's own .gold_conll files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from types import MappingProxyType

from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Output, Reader
from whodid.formats.columns.brackets import BracketColumns, starred
from whodid.formats.columns.conll05 import joined_sense, split_sense
from whodid.formats.columns.layout import NO_SENSE, Frames, Layers, lemma_of, read_sense, sense_cell
from whodid.formats.columns.reader import open_columns, peek_tables
from whodid.formats.columns.table import Block, Table, spaced_cells

_FUSED = re.compile(r"(?<=\s\[WORD\])(?=\S)")  # a skeleton's long tag can touch its word


class PropBank(BracketColumns):
    format = "conll12"
    name = "propbank"
    ending: str | None = ".gold_conll"
    columns: tuple[str, ...] = (
        *("DOCUMENT", "SENTENCE", "ID", "FORM", "POS", "PARSE", "TARGET", "PRED"),
    )
    least_width = 8
    layers: Layers = MappingProxyType({"words": ("FORM",), "tags": ("POS",), "phrases": ("PARSE",)})
    role_columns: tuple[str, ...] = ("TARGET", "PRED")
    holds = BracketColumns.holds | {"documents"}
    first_id = 0

    def blank(self, column: str) -> str:
        return "XX" if column == "POS" else super().blank(column)

    def split(self, line: str) -> list[str]:
        cells = spaced_cells(line)
        fused = len(cells) > 4 and "*" in cells[4]
        return spaced_cells(_FUSED.sub(" ", line, count=1)) if fused else cells

    def read_document(self, table: Table, previous: str | None) -> str | None:
        name = table.rows[0][0]
        return previous if name == previous else None if name == "-" else name

    def write_document(self, table: Table, document: str | None, previous: str | None) -> None:
        # Rows that began with # would be read as comments.
        name = re.sub(r"^#", "_", document or "-")
        if name != table.rows[0][0]:
            table.set_column(0, [name] * len(table.rows))

    def new_table(self, sentence: Sentence, number: int) -> Table:
        table = super().new_table(sentence, number)
        if "SENTENCE" in self.columns:
            table.set_column(1, [str(number)] * len(table.rows))
        return table

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames:
        marked = [(word, row) for word, row in enumerate(table.rows) if row[7] != "-"]
        return self.read_columns(
            table, words, {word: (self._sense(row), read_sense(row[6])) for word, row in marked}
        )

    def _sense(self, row: list[str]) -> str | None:
        return read_sense(row[7])

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        for frame in sentence.frames or ():
            cells = lemma_of(frame.predicate, sentence), sense_cell(frame.predicate)
            table.rows[frame.predicate.index][6:8] = [self.cell(cell, out) for cell in cells]
        self.write_columns(table, sentence, out)


class OntoNotes(PropBank):
    """The OntoNotes layout. Parsing moves the last column, coreference, before the brackets."""

    name = "ontonotes"
    ending = None
    columns = (
        *("DOCUMENT", "PART", "ID", "FORM", "POS", "PARSE", "PREDICATE LEMMA", "SENSE"),
        *("WORDSENSE", "SPEAKER", "ENTITIES", "COREFERENCE"),
    )
    least_width = 12
    layers = MappingProxyType({**PropBank.layers, "entities": ("ENTITIES",)})
    role_columns = ("SENSE",)
    holds = PropBank.holds - {"predicates' lemmas"}

    def parse(self, block: Block) -> Table:
        table = super().parse(block)
        for row in table.rows:
            row.insert(11, row.pop())
        return table

    def text(self, table: Table) -> str:
        rows = [[*row[:11], *row[12:], row[11]] for row in table.rows]
        return super().text(Table(rows, table.comments))

    def _sense(self, row: list[str]) -> str | None:
        return None if row[7] == NO_SENSE else joined_sense(row[6], row[7])

    def clear_frames(self, table: Table) -> None:
        for row in table.rows:
            if row[7] != "-" and row[8] == "-":  # a word sense needs the lemma too
                row[6] = "-"
        super().clear_frames(table)

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        for frame in sentence.frames or ():
            sense = frame.predicate.sense
            cells = split_sense(sense) if sense else (lemma_of(frame.predicate, sentence), NO_SENSE)
            table.rows[frame.predicate.index][6:8] = [self.cell(cell, out) for cell in cells]
        self.write_columns(table, sentence, out)

    def file_text(self, sentences: Iterable[str]) -> Iterator[str]:
        """Put the begin and end lines around each part, whichever of its sentences are written."""
        part = None
        for text in sentences:
            lines = text.split("\n")
            begin = next((line for line in lines if line.startswith("#begin document")), None)
            lines = [
                x for x in lines if x and not x.startswith(("#begin document", "#end document"))
            ]
            name, number = next(spaced_cells(line) for line in lines if line[0] != "#")[:2]
            if begin or part != (name, number):
                yield "#end document\n" if part else ""
                yield f"{begin or f'#begin document ({name}); part {number:0>3}'}\n"
                part = name, number
            yield "\n".join(lines) + "\n\n"
        yield "#end document\n"


LAYOUTS = (OntoNotes(), PropBank())


def open_conll12(file: Input) -> Reader:
    first = next(peek_tables(file, PropBank()), None)
    row = first.rows[0] if first else []
    # The ninth column is a word sense in OntoNotes, and otherwise the first of the brackets.
    is_ontonotes = len(row) >= OntoNotes.least_width and "*" not in starred(row[8])
    return open_columns(file, OntoNotes() if is_ontonotes else PropBank())
