"""The rules of Universal Dependencies, which all CoNLL-U layouts share."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from types import MappingProxyType

from whodid.core.sentence import Sentence
from whodid.formats.columns.layout import Frames, Layers, Layout, guessed_words, with_guesses
from whodid.formats.columns.reader import Source
from whodid.formats.columns.table import Table

UD_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
HEADER = re.compile(r"^#\s*global\.columns\s*=(.*)", re.MULTILINE)
UNANNOTATED = "# propbank = no-up"  # as in Universal Propositions
NO_PREDICATES = re.compile(r"^#\s*propbank\s*=\s*no-predicates\s*$", re.MULTILINE)

_NO_UP = re.compile(r"#\s*propbank\s*=\s*no-up\s*$")
_GIVEN_TREE = re.compile(r"#\s*tree\s*=\s*given\s*$")
_GUESSES = re.compile(r"#\s*guessed_senses\s*=(.*)")
_DOCUMENT = re.compile(r"#\s*(?:newdoc(?:\s+id\b\s*=?|\s*$)|doc-name:)(.*)")
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_UNNUMBERED = "# sent_id = \0"  # no input holds this character
_UPOS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"}
    | {"PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X", "_"}
)


class Universal(Layout):
    """The base layout of CoNLL-U, with its layers, comments, ranges and empty nodes."""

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
    holds = frozenset({"argument heads", "senses", "documents", "text"})
    has_nodes = True
    has_note_column = False
    # These comments mark an unannotated sentence and a sentence without predicates. A layout whose
    # columns show the difference leaves them empty.
    frameless_comments = (UNANNOTATED, "# propbank = no-predicates")

    def read_layer(self, table: Table, column: str) -> list[str]:
        cells = super().read_layer(table, column)
        if column == "UPOS" and "XPOS" in self.columns and set(cells) == {"_"}:
            return super().read_layer(table, "XPOS")
        return cells

    def layer_columns(self, layer: str, read_from: str | None, sentence: Sentence) -> set[str]:
        if layer == "tags" and "XPOS" in self.columns and not _belong_in_upos(sentence):
            return {"XPOS"}
        return super().layer_columns(layer, read_from, sentence)

    def read_notes(self, table: Table, frames: Frames) -> Frames | None:
        if not frames and table.comment(_NO_UP):
            return None
        ids = found[1].split() if (found := table.comment(_GUESSES)) else []
        return with_guesses(frames, table, [table.word_at(x, 0, "a guessed sense") for x in ids])

    def write_notes(self, table: Table, sentence: Sentence) -> None:
        unannotated, no_predicates = self.frameless_comments
        comment = ""
        if not sentence.frames:
            comment = unannotated if sentence.frames is None else no_predicates
        if "senses" in self.holds and (guessed := guessed_words(sentence)):
            comment = f"# guessed_senses = {' '.join(str(word + 1) for word in guessed)}"
        if comment:
            table.comments.append((0, comment))

    def has_given_tree(self, table: Table) -> bool:
        return bool(table.comment(_GIVEN_TREE))

    def mark_tree(self, table: Table, *, is_given: bool) -> None:
        if is_given != self.has_given_tree(table):
            table.remove_comments(_GIVEN_TREE)
            if is_given:
                table.comments.append((0, "# tree = given"))

    def read_document(self, table: Table, previous: str | None) -> str | None:
        match = table.comment(_DOCUMENT)
        return (match[1].strip() or str(table.place)) if match else previous

    def write_document(self, table: Table, document: str | None, previous: str | None) -> None:
        if self.read_document(table, previous) != document:
            table.remove_comments(_DOCUMENT)
            if document != previous:
                comment = f"# newdoc id = {document}" if document else "# newdoc"
                table.comments.insert(0, (0, comment))

    def new_table(self, sentence: Sentence, number: int) -> Table:
        """Return an empty table whose `text` comment matches MISC, as the UD validator requires."""
        table = super().new_table(sentence, number)
        given = _one_line(sentence.text or "")
        joined = _joined_words(sentence, given)
        spaced = (word if at in joined else f"{word} " for at, word in enumerate(sentence.words))
        text = _one_line("".join(spaced))
        table.comments += [(0, _UNNUMBERED), (0, f"# text = {text}")]
        if given not in ("", text):
            table.comments.append((0, f"# text_orig = {given}"))
        if "MISC" in self.columns:
            for word in joined:
                table.rows[word][self.columns.index("MISC")] = "SpaceAfter=No"
        return table

    def clear_frames(self, table: Table) -> None:
        super().clear_frames(table)
        # The header would no longer name all the columns.
        for pattern in (_NO_UP, NO_PREDICATES, _GUESSES, HEADER):
            table.remove_comments(pattern)

    def is_shifted(self, table: Table) -> bool:
        text = found[1].split() if (found := table.comment(_TEXT)) else []
        is_cut = table.width > self.least_width and text == table.rows[0][1:3]
        return is_cut or super().is_shifted(table)


def _belong_in_upos(sentence: Sentence) -> bool:
    """Return whether the tags go in UPOS: they are universal, or were read from that column."""
    if _UPOS.issuperset(sentence.tags or ()):
        return True
    if not isinstance(sentence._source, Source):
        return False
    source = sentence._source.treebank or sentence._source
    columns = source.plan.layout.columns
    return "UPOS" in columns and set(source.table().column(columns.index("UPOS"))) != {"_"}


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())


def _joined_words(sentence: Sentence, text: str) -> set[int]:
    """Return the indices of the words that no space follows."""
    offsets = list(sentence._shown or sentence.offsets or ())
    if not offsets:
        end = 0
        for word in sentence.words:
            start = end + 1 if text.startswith(" ", end) else end
            if not text.startswith(word, start):
                return set()
            end = start + len(word)
            offsets.append((start, end))
    return {word for word, (one, other) in enumerate(pairwise(offsets)) if one[1] == other[0]}


def with_sentence_ids(pieces: Iterable[str]) -> Iterator[str]:
    """Fill in each new sentence's sent_id with its position in the whole output."""
    number = 0
    for piece in pieces:
        *sentences, rest = piece.split("\n\n")
        for text in sentences:
            yield text.replace(_UNNUMBERED, f"# sent_id = {(number := number + 1)}") + "\n\n"
        yield rest
