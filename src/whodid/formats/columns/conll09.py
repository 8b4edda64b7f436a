"""The CoNLL-2008 and CoNLL-2009 shared tasks' formats."""

from collections.abc import Sequence
from types import MappingProxyType

from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.formats.base import Input, Output, Reader
from whodid.formats.columns.head_columns import HeadColumns
from whodid.formats.columns.layout import (
    Frames,
    Layers,
    guessed_words,
    read_sense,
    sense_cell,
    with_guesses,
)
from whodid.formats.columns.reader import open_columns
from whodid.formats.columns.table import Table

_UNKNOWN = "?"  # in FILLPRED
_GUESS = "Sense=Guessed"  # in PFEAT


class Conll09(HeadColumns):
    """The CoNLL-2009 layout.

    Notes go in two columns that the scorer ignores, so that the rows keep their width.
    """

    format = name = "conll09"
    columns = (
        *("ID", "FORM", "LEMMA", "PLEMMA", "POS", "PPOS", "FEAT", "PFEAT"),
        *("HEAD", "PHEAD", "DEPREL", "PDEPREL", "FILLPRED", "PRED"),
    )
    least_width = 12  # parsers write no more than the syntax
    layers: Layers = MappingProxyType(
        {
            "words": ("FORM",),
            "lemmas": ("LEMMA",),
            "tags": ("POS",),
            "morphology": ("FEAT",),
            "heads": ("HEAD",),
            "relations": ("DEPREL",),
        }
    )
    predicted: Layers = MappingProxyType(
        {layer: (f"P{name}",) for layer, (name,) in layers.items()} | {"words": ("FORM",)}
    )
    role_columns = ("FILLPRED", "PRED")
    answers = "PRED"
    holds = frozenset({"argument heads", "senses"})
    has_note_column = False

    def read_layer(self, table: Table, column: str) -> list[str]:
        cells = super().read_layer(table, column)
        return list(map(_unmarked, cells)) if column == "PFEAT" else cells

    def read_notes(self, table: Table, frames: Frames) -> Frames:
        marked = [word for word, row in enumerate(table.rows) if row[7].endswith(_GUESS)]
        return with_guesses(frames, table, marked)

    def write_notes(self, table: Table, sentence: Sentence) -> None:
        if sentence.frames is None:
            table.set_column(12, [_UNKNOWN] * len(table.rows))
        for row in map(table.rows.__getitem__, guessed_words(sentence)):
            row[7] = _GUESS if row[7] == "_" else f"{row[7]}|{_GUESS}"

    def clear_frames(self, table: Table) -> None:
        super().clear_frames(table)
        table.set_column(7, self.read_layer(table, "PFEAT"))

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames | None:
        if table.width == self.least_width:
            return None
        flagged, predicates = self.marked(table, "FILLPRED"), self.marked(table, "PRED")
        if not predicates and table.width <= 14 and set(table.column(12)) == {_UNKNOWN}:
            return None
        for word in flagged:
            if (flag := table.rows[word][12]) != "Y":
                raise table.error(word, f"FILLPRED is {flag!r}", "Write Y or _, or check `format`")
        count = table.width - len(self.columns)
        if count < 0 or (count == 0 and blind):
            return tuple(Frame(Predicate(word)) for word in flagged)
        # Elsewhere a Y without a sense or a column is a predicate that a system missed.
        if count > len(predicates) and count == len({*flagged, *predicates}):
            predicates = sorted({*flagged, *predicates})
        return self.read_columns(table, words, predicates)

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        for frame in sentence.frames or ():
            sense = read_sense(sense_cell(frame.predicate)) or "_"
            table.rows[frame.predicate.index][12:14] = "Y", self.cell(sense, out)
        self.write_columns(table, sentence, out)


class Conll08(HeadColumns):
    format = name = "conll08"
    columns = (
        *("ID", "UNSPLIT_FORM", "UNSPLIT_LEMMA", "GPOS", "UNSPLIT_PPOS"),
        *("FORM", "LEMMA", "PPOSS", "HEAD", "DEPREL", "PRED"),
    )
    least_width = 11
    layers: Layers = MappingProxyType(
        {
            "words": ("FORM",),
            "lemmas": ("LEMMA",),
            "tags": ("GPOS", "PPOSS"),
            "heads": ("HEAD",),
            "relations": ("DEPREL",),
        }
    )
    predicted: Layers = MappingProxyType(
        {"words": ("FORM",), "lemmas": ("LEMMA",), "tags": ("PPOSS",)}
    )
    role_columns = ("PRED",)
    holds = frozenset({"argument heads", "senses"})
    separator = ""

    def read_layer(self, table: Table, column: str) -> list[str]:
        if column == "GPOS" and set(table.column(3)) != {"_"}:
            # The pieces of a hyphenated word have only predicted tags.
            return [row[3] if row[1] == row[5] else row[7] for row in table.rows]
        return super().read_layer(table, column)

    def layer_columns(self, layer: str, read_from: str | None, sentence: Sentence) -> set[str]:
        unsplit = {"words": "UNSPLIT_FORM", "lemmas": "UNSPLIT_LEMMA", "tags": "UNSPLIT_PPOS"}
        columns = set(self.layers[layer])
        return columns | {unsplit[layer]} if read_from is None and layer in unsplit else columns

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames:
        return self.read_columns(table, words, self.marked(table, "PRED"))

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        for frame in sentence.frames or ():
            table.rows[frame.predicate.index][10] = self.cell(sense_cell(frame.predicate), out)
        self.write_columns(table, sentence, out)


def _unmarked(features: str) -> str:
    return "_" if features == _GUESS else features.removesuffix(f"|{_GUESS}")


def open_conll09(file: Input) -> Reader:
    return open_columns(file, Conll09())


def open_conll08(file: Input) -> Reader:
    return open_columns(file, Conll08())
