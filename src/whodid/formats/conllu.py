"""CoNLL-U, plain or with roles in one of three layouts."""

import re
from collections.abc import Sequence
from sys import intern
from types import MappingProxyType

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.formats.base import Input, Output, Reader
from whodid.formats.column_reader import Source, open_columns, peek_blocks
from whodid.formats.head_columns import VERB_LABELS, HeadColumns
from whodid.formats.layout import Frames, Layers, Layout, read_sense, sense_cell
from whodid.formats.losses import UNANNOTATED
from whodid.formats.table import Table

UD_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
HEADER = re.compile(r"^#\s*global\.columns\s*=(.*)", re.MULTILINE)
NO_UP = re.compile(r"#\s*propbank\s*=\s*no-up\s*$")
_DOCUMENT = re.compile(r"#\s*(?:newdoc(?:\s+id\b\s*=?|\s*$)|doc-name:)(.*)")


class Universal(Layout):
    """What Universal Dependencies lays down: the layers, the comments, ranges and empty nodes."""

    format = "conllu"
    least_width = 10
    layers: Layers = MappingProxyType(
        {
            "words": ("FORM",),
            "lemmas": ("LEMMA",),
            "tags": ("UPOS", "XPOS"),
            "morphology": ("FEATS",),
            "heads": ("HEAD",),
            "relations": ("DEPREL",),
        }
    )
    holds = frozenset({"argument heads", "senses", "documents", "text", UNANNOTATED})
    has_nodes = True

    def read_document(self, table: Table, previous: str | None) -> str | None:
        match = table.comment(_DOCUMENT)
        return (match[1].strip() or str(table.place)) if match else previous

    def write_document(self, table: Table, document: str | None, previous: str | None) -> None:
        if self.read_document(table, previous) != document:
            table.remove_comments(_DOCUMENT)
            if document != previous:
                table.comments.insert(
                    0, (0, f"# newdoc id = {document}" if document else "# newdoc")
                )

    def new_table(self, sentence: Sentence, number: int) -> Table:
        table = super().new_table(sentence, number)
        if sentence.text:
            text = " ".join(sentence.text.replace("\0", " ").split())
            table.comments.append((0, f"# text = {text}"))
        return table

    def clear_frames(self, table: Table) -> None:
        super().clear_frames(table)
        table.remove_comments(NO_UP)
        table.remove_comments(HEADER)  # it would no longer name all the columns

    def mark_unannotated(self, table: Table, sentence: Sentence) -> None:
        if sentence.frames is None:
            table.comments.append((0, "# propbank = no-up"))


class English(Universal, HeadColumns):
    """Universal Propositions 1.0 for English. A sentence with ten columns is unannotated."""

    name = "english"
    columns = (*UD_COLUMNS, "PRED")
    role_columns = ("PRED",)
    holds = Universal.holds | {"particles"}
    verb_labels = VERB_LABELS

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames | None:
        if table.width == len(UD_COLUMNS):
            return None
        frames = self.read_columns(table, words, self.marked(table, "PRED"))
        return frames if frames or not table.comment(NO_UP) else None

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
        frames = self.read_columns(table, words, predicates)
        return frames if frames or not table.comment(NO_UP) else None

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        self.mark_unannotated(table, sentence)
        for frame in sentence.frames or ():
            sense = read_sense(sense_cell(frame.predicate)) or "_"
            table.rows[frame.predicate.index][8:10] = "Y", self.cell(sense, out)
        self.write_columns(table, sentence, out)


class Finnish(Universal):
    """The Finnish PropBank: `PBSENSE=alkaa.1` in MISC and `3:PBArg_1` in DEPS.

    Only its `PB` tells a role from a dependency, so other roles are written `3:PB:ARG1`.
    """

    name = "finnish"
    columns = UD_COLUMNS

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames | None:
        self.argument_columns(table, [])
        senses = {
            word: entry.removeprefix("PBSENSE=")
            for word, row in enumerate(table.rows)
            for entry in row[9].split("|")
            if entry.startswith("PBSENSE=")
        }
        arguments: dict[int, list[Argument]] = {word: [] for word in senses}
        for word, row in enumerate(table.rows):
            for entry in filter(_is_role, row[8].split("|")):
                target, _, role = entry.partition(":")
                predicate = table.word_at(target, word, f"the predicate of {role}")
                if predicate not in senses:
                    raise table.error(
                        word,
                        f"{entry} points to {words[predicate]!r}, which is not a predicate",
                        "Add PBSENSE to that word's MISC column, or correct the ID",
                    )
                role = intern(role.removeprefix("PB:"))
                arguments[predicate].append(Argument(role, head=word, text=words[word]))
        frames = tuple(
            Frame(Predicate(word, sense=read_sense(sense or "_")), tuple(arguments[word]))
            for word, sense in senses.items()
        )
        return frames if frames or not table.comment(NO_UP) else None

    def clear_frames(self, table: Table) -> None:
        super().clear_frames(table)
        for row in table.rows:
            row[8] = "|".join(e for e in row[8].split("|") if not _is_role(e)) or "_"
            row[9] = "|".join(e for e in row[9].split("|") if not e.startswith("PBSENSE=")) or "_"

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        self.mark_unannotated(table, sentence)
        roles: dict[int, list[str]] = {}
        for frame in sentence.frames or ():
            row = table.rows[frame.predicate.index]
            sense = self.cell(sense_cell(frame.predicate).replace("|", "\t"), out)
            row[9] = "|".join([f"PBSENSE={sense}", *_entries(row[9])])
            for argument in frame.arguments:
                role = self.role(argument.role, sentence, "|")
                prefix = "" if role.startswith("PBArg") else "PB:"
                entry = f"{frame.predicate.index + 1}:{prefix}{role}"
                roles.setdefault(argument.head or 0, []).append(entry)
        for word, entries in roles.items():
            row = table.rows[word]
            row[8] = "|".join(sorted(entries + _entries(row[8]), key=_by_head))


def _is_role(entry: str) -> bool:
    return entry.partition(":")[2].startswith("PB")


def _entries(cell: str) -> list[str]:
    return [] if cell == "_" else cell.split("|")


def _by_head(entry: str) -> tuple[int, str]:
    head = entry.partition(":")[0].partition(".")[0]
    return len(head), head


LAYOUTS = (English(), Multilingual(), Finnish())

_ROW = r"^ *\d+ *\t(?:[^\t\n]*\t){7}"  # a word's row, up to its ninth column
_SIGNS = (
    (re.compile(_ROW + r" *Y *\t", re.MULTILINE), LAYOUTS[1]),
    (re.compile(_ROW + r"[^\t\n]*\t[^\t\n]*\t *[^\s]", re.MULTILINE), LAYOUTS[0]),
    (re.compile(_ROW + r"[^\n]*(?:PBSENSE=|\d:PB)", re.MULTILINE), LAYOUTS[2]),
)


def treebank_tags(sentence: Sentence) -> tuple[str, ...]:
    """The XPOS column of the CoNLL-U rows that a sentence was read from."""
    assert isinstance(sentence._source, Source)
    return tuple(row[UD_COLUMNS.index("XPOS")] for row in sentence._source.table().rows)


def open_conllu(file: Input) -> Reader:
    """The first sentence that shows a layout settles it for the file."""
    for block in peek_blocks(file):
        header = HEADER.search(block.text)
        if header and (tuple(header[1].split()[:8]) != UD_COLUMNS[:8] or ":PRED" in header[1]):
            raise WhodidError(
                "global.columns names other columns than CoNLL-U's",
                "Read the file with --from conllup",
                block.place,
            )
        for sign, layout in _SIGNS:
            if sign.search(block.text):
                return open_columns(file, layout)
    return open_columns(file, English(), has_frames=False)
