"""The CoNLL-2008 and CoNLL-2009 shared tasks' formats."""

from collections.abc import Sequence
from types import MappingProxyType

from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.formats.base import Input, Output, Reader
from whodid.formats.column_reader import open_columns, peek_tables
from whodid.formats.head_columns import HeadColumns
from whodid.formats.layout import Frames, Layers, read_sense, sense_cell
from whodid.formats.table import Table


class Conll09(HeadColumns):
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

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames | None:
        if table.width == self.least_width:
            return None
        flagged, predicates = self.marked(table, "FILLPRED"), self.marked(table, "PRED")
        for word in flagged:
            if (flag := table.rows[word][12]) != "Y":
                raise table.error(
                    word, f"FILLPRED is {flag!r}", "Write Y or _, or check the format (--from)"
                )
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

    def layer_columns(self, layer: str, read_from: str | None) -> set[str]:
        unsplit = {"words": "UNSPLIT_FORM", "lemmas": "UNSPLIT_LEMMA", "tags": "UNSPLIT_PPOS"}
        columns = set(self.layers[layer])
        return columns | {unsplit[layer]} if read_from is None and layer in unsplit else columns

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames:
        return self.read_columns(table, words, self.marked(table, "PRED"))

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        for frame in sentence.frames or ():
            table.rows[frame.predicate.index][10] = self.cell(sense_cell(frame.predicate), out)
        self.write_columns(table, sentence, out)


def open_conll09(file: Input) -> Reader:
    layout = Conll09()
    reader = open_columns(file, layout)
    has_frames = any(table.width > layout.least_width for table in peek_tables(file, layout))
    return Reader(reader.records, lambda: has_frames)


def open_conll08(file: Input) -> Reader:
    return open_columns(file, Conll08())
