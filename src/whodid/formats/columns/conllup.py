"""Universal Propositions 2.0: CoNLL-U Plus, often with its words in a separate treebank."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.formats.base import Input, Output, Reader
from whodid.formats.columns.conllu import open_conllu
from whodid.formats.columns.head_columns import VERB_LABELS
from whodid.formats.columns.layout import Frames, read_sense, sense_cell
from whodid.formats.columns.reader import Source, open_columns, peek_blocks
from whodid.formats.columns.table import Table
from whodid.formats.columns.universal import HEADER, UD_COLUMNS, UNANNOTATED, Universal

log = logging.getLogger(__name__)

_ROLE_COLUMNS = ("PRED", "ARGHEADS", "ARGSPANS")
_SYNONYMS = {"PREDS": "PRED", "DEPARGS": "ARGHEADS", "SPANARGS": "ARGSPANS", "FEAT": "FEATS"}
_SENT_ID = re.compile(r"^#\s*sent_id\b[ \t]*=?[ \t]*(.*\S)", re.MULTILINE)


class Plus(Universal):
    """CoNLL-U Plus, whose header names the columns. Prefixes such as `UP:` are ignored."""

    format = name = "conllup"
    frameless_comments = (UNANNOTATED, "")

    def __init__(self, header: Sequence[str]) -> None:
        self.header = header
        names = [name.rpartition(":")[2] for name in header]
        self.columns = tuple(_SYNONYMS.get(name, name) for name in names)
        self.least_width = len(names)
        self.layers = {
            layer: present
            for layer, candidates in Universal.layers.items()
            if (present := tuple(name for name in candidates if name in self.columns))
        }
        self.role_columns = tuple(name for name in _ROLE_COLUMNS if name in self.columns)
        self.holds = Universal.holds - {"argument heads"}
        self.holds |= {f"argument {name[3:].lower()}" for name in self.role_columns[1:]}

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames | None:
        if table.width != len(self.columns):
            raise table.error(
                0,
                f"this row has {table.width} columns but global.columns names {len(self.columns)}",
                "Make them agree",
            )
        frames = []
        for word, row in enumerate(table.rows):
            cells = dict(zip(self.columns, row, strict=True))
            arguments = tuple(_arguments(table, word, cells))
            if cells["PRED"] != "_":
                frames.append(Frame(Predicate(word, sense=read_sense(cells["PRED"])), arguments))
            elif arguments:
                raise table.error(word, "this word has arguments but no sense", "Add its sense")
        return tuple(frames)

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        for frame in sentence.frames or ():
            heads, spans = [], []
            for argument in frame.arguments:
                if argument.role in VERB_LABELS:
                    out.drop("arguments labelled V or C-V")
                    continue
                role, span = self.role(argument.role, sentence, "|"), argument.span
                heads.append(f"{role}:{'_' if argument.head is None else argument.head + 1}")
                spans.append(f"{role}:{span[0] + 1}-{span[1]}" if span else f"{role}:_")
            cells = {"PRED": self.cell(sense_cell(frame.predicate), out)}
            for name, entries in (("ARGHEADS", heads), ("ARGSPANS", spans)):
                cells[name] = "_" if all(e.endswith(":_") for e in entries) else "|".join(entries)
            for name in self.role_columns:
                table.rows[frame.predicate.index][self.columns.index(name)] = cells[name]

    def file_text(self, sentences: Iterable[str]) -> Iterator[str]:
        yield f"# global.columns = {' '.join(self.header)}\n"
        for text in sentences:
            yield "\n".join(line for line in text.split("\n") if not HEADER.match(line)) + "\n\n"


def _arguments(table: Table, word: int, cells: dict[str, str]) -> Iterator[Argument]:
    """Yield a predicate's arguments from its lists of heads and spans.

    The lists are paired by position, since labels repeat and some heads lie outside their spans.
    """
    heads, spans = (
        [] if cell == "_" else [entry.rpartition(":")[::2] for entry in cell.split("|")]
        for cell in (cells.get("ARGHEADS", "_"), cells.get("ARGSPANS", "_"))
    )
    roles = [role for role, _ in heads or spans]
    if "" in roles or (spans and roles != [role for role, _ in spans]):
        raise table.error(
            word,
            "the heads and the spans do not list the same roles",
            "Write them in one order, as in A0:2|A1:5 and A0:1-2|A1:4-5",
        )
    for number, role in enumerate(roles):
        found: dict[str, Any] = {}
        if heads and heads[number][1] != "_":
            found["head"] = table.word_at(heads[number][1], word, f"the head of {role}")
        if spans and spans[number][1] != "_":
            ends = spans[number][1].partition("-")[::2]
            first, last = (table.word_at(end, word, f"an edge of {role}") for end in ends)
            if last < first:
                raise table.error(word, f"{role} ends before it starts", "Swap its edges")
            found["span"] = first, last + 1
        if role not in VERB_LABELS:
            yield Argument(role, **found)


LAYOUTS = (Plus((*UD_COLUMNS, *(f"UP:{name}" for name in _ROLE_COLUMNS))),)


def open_conllup(file: Input) -> Reader:
    first = next(peek_blocks(file), None)
    if first is None:
        return open_columns(file, LAYOUTS[0])
    header = HEADER.search(first.text)
    layout = Plus(header[1].split() if header else ())
    if layout.columns[:1] != ("ID",) or "PRED" not in layout.columns:
        raise WhodidError(
            "the file does not begin by naming its ID and PRED columns",
            "Add a line such as '# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS', "
            "or use `format='conllu'`",
            first.place,
        )
    roles = open_columns(file, layout)
    if file.treebank is None:
        if "FORM" not in layout.columns:
            log.warning("%s has no words, so each is '_'; `treebank` adds them", file.name)
        return roles
    treebank = Input(file.treebank)
    trees = open_conllu(treebank)
    return roles.rewritten(lambda sentences: _joined(sentences, trees.sentences(), treebank.name))


def _sent_id(sentence: Sentence) -> str | None:
    match = _SENT_ID.search(cast(Source, sentence._source).block.text)
    return match[1] if match else None


def _shape(source: Source) -> str:
    table = source.table()
    ranges = [cells[0] for _, cells in table.nodes if "-" in cells[0]]
    return f"{len(table.rows)} words" + (f" with the ranges {' '.join(ranges)}" if ranges else "")


def _joined(
    sentences: Iterable[Sentence], trees: Iterator[Sentence], treebank: str
) -> Iterator[Sentence]:
    """Join each sentence's roles to the treebank sentence with the same sent_id.

    Only skipped trees are kept, so memory use is constant if both files are in the same order.
    """
    passed: dict[str | None, Sentence] = {}
    for sentence in sentences:
        name = _sent_id(sentence)
        if name is None:
            raise WhodidError(
                "this sentence has no sent_id", "Add the one it has in the treebank", sentence.place
            )
        while name not in passed:
            tree = next(trees, None)
            if tree is None:
                raise WhodidError(
                    f"{treebank} has no sentence with the sent_id {name!r}",
                    "Give `treebank` the same split of the treebank, from UD release 2.9",
                    sentence.place,
                )
            passed[_sent_id(tree)] = tree
        tree = passed.pop(name)
        source, base = cast(Source, sentence._source), cast(Source, tree._source)
        if _shape(source) != _shape(base):
            raise WhodidError(
                f"{name!r} has {_shape(source)} here but {_shape(base)} at {tree.place}",
                "Give `treebank` the release that the roles were made for, UD 2.9",
                sentence.place,
            )
        yield replace(
            tree,
            frames=sentence.frames,
            place=sentence.place,
            _source=source._replace(treebank=base),
        )
