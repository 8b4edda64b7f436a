"""CoNLL-U, plain or with roles in one of several layouts."""

import re
from collections.abc import Sequence

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Output, Reader
from whodid.formats.columns.conllu_edges import Finnish, Russian, SuPar, SuParHeads
from whodid.formats.columns.head_columns import VERB_LABELS, HeadColumns
from whodid.formats.columns.layout import Frames, Layout, read_sense, sense_cell
from whodid.formats.columns.reader import Source, open_columns, peek_blocks
from whodid.formats.columns.table import Table
from whodid.formats.columns.universal import HEADER, NO_PREDICATES, UD_COLUMNS, Universal


class English(Universal, HeadColumns):
    """Universal Propositions 1.0 for English. A sentence with ten columns is unannotated."""

    name = "english"
    columns = (*UD_COLUMNS, "PRED")
    role_columns = ("PRED",)
    holds = Universal.holds | {"particles"}
    frameless_comments = ("", "")
    verb_labels = VERB_LABELS

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames | None:
        if table.width == len(UD_COLUMNS):
            return () if table.comment(NO_PREDICATES) else None
        return self.read_columns(table, words, self.marked(table, "PRED"))

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        if sentence.frames is None:
            table.keep_columns(len(UD_COLUMNS))
        for frame in sentence.frames or ():
            table.rows[frame.predicate.index][10] = self.cell(sense_cell(frame.predicate), out)
        self.write_columns(table, sentence, out)


class Multilingual(Universal, HeadColumns):
    """Universal Propositions 1.0 for other languages: a flag and a sense replace DEPS and MISC."""

    name = "multilingual"
    columns = (*UD_COLUMNS[:8], "FILLPRED", "PRED")
    role_columns = ("FILLPRED", "PRED")
    verb_labels = VERB_LABELS

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames | None:
        predicates = sorted({*self.marked(table, "FILLPRED"), *self.marked(table, "PRED")})
        return self.read_columns(table, words, predicates)

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        for frame in sentence.frames or ():
            sense = read_sense(sense_cell(frame.predicate)) or "_"
            table.rows[frame.predicate.index][8:10] = "Y", self.cell(sense, out)
        self.write_columns(table, sentence, out)


LAYOUTS = (English(), Multilingual(), Finnish(), Russian(), SuPar(), SuParHeads())

_ROW = r"^ *\d+ *\t(?:[^\t\n]*\t){7}"  # a word's row, up to its ninth column
_SIGNS = (
    (re.compile(_ROW + r" *Y *\t", re.MULTILINE), LAYOUTS[1]),
    (re.compile(_ROW + r"[^\t\n]*\t[^\t\n]*\t *[^\s]", re.MULTILINE), LAYOUTS[0]),
    (re.compile(_ROW + r"[^\t\n]*\t[^\t\n]*PBARG=", re.MULTILINE), LAYOUTS[3]),
    (re.compile(_ROW + r"[^\t\n]*\d:PB", re.MULTILINE), LAYOUTS[2]),
)
_HAS_SENSE = re.compile(_ROW + r"[^\n]*PBSENSE=", re.MULTILINE).search
_HAS_PREDICATE = re.compile(_ROW + r"[^\t\n]*0:\[prd\]", re.MULTILINE).search
_FIRST_ROLE = re.compile(_ROW + r"(?:[^\t\n]*\|)? *[1-9]\d*:([BISE]-)?", re.MULTILINE).search


def treebank_tags(sentence: Sentence) -> tuple[str, ...]:
    """Return the XPOS column of the CoNLL-U rows that a sentence was read from."""
    assert isinstance(sentence._source, Source)
    return tuple(row[UD_COLUMNS.index("XPOS")] for row in sentence._source.table().rows)


def open_conllu(file: Input) -> Reader:
    """Open a CoNLL-U file, in the layout of the first sentence that shows one."""
    likely: Layout | None = None  # Predicates without arguments only suggest a layout.
    for block in peek_blocks(file):
        header = HEADER.search(block.text)
        if header and (tuple(header[1].split()[:8]) != UD_COLUMNS[:8] or ":PRED" in header[1]):
            raise WhodidError(
                "global.columns names other columns than CoNLL-U's",
                "Read the file with `format='conllup'`",
                block.place,
            )
        for sign, layout in _SIGNS:
            if sign.search(block.text):
                return open_columns(file, layout)
        if "[prd]" in block.text and _HAS_PREDICATE(block.text):
            likely = SuPar()
            if role := _FIRST_ROLE(block.text):
                return open_columns(file, likely if role[1] else SuParHeads())
        elif "PBSENSE=" in block.text and _HAS_SENSE(block.text):
            likely = Finnish()
        elif NO_PREDICATES.search(block.text):
            likely = likely or English()
    return open_columns(file, likely or English(), has_frames=likely is not None)
