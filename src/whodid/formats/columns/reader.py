"""Reading any column format, given its layout."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from sys import intern
from typing import Any, NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import CycleError, Sentence
from whodid.formats.base import Input, Reader, Record
from whodid.formats.columns.id_gaps import warn_of_gaps
from whodid.formats.columns.layout import Frames, Layout
from whodid.formats.columns.phrase_column import read_entities, read_phrases
from whodid.formats.columns.table import Block, Table, blocks

logger = logging.getLogger(__name__)

ARGUMENTS = "ARGUMENTS"  # In `Layout.answers`, this means any column after the fixed ones.
_MOST_FAULTS_AHEAD = 1000
_HEADS = {"0": None} | {str(word + 1): word for word in range(500)}


@dataclass(frozen=True, slots=True)
class Plan:
    """The way to read one file. It is decided in advance, so all sentences have the same layers."""

    layout: Layout
    columns: Mapping[str, str]  # the column of each layer that the file has
    blind: bool
    predicted: bool  # whether those are a shared task's predicted columns

    def fields(self, table: Table) -> dict[str, Any]:
        """Return a table's words, layers and frames, keyed by the fields of a Sentence."""
        fields: dict[str, Any] = {"words": ("_",) * len(table.rows)}
        for layer, column in self.columns.items():
            cells = self.layout.read_layer(table, column)
            read = _READERS.get(layer)
            fields[layer] = read(table, cells) if read else tuple(map(intern, cells))
        if fields.get("heads") is None and set(fields.get("relations", "_")) == {"_"}:
            fields["relations"] = None
        fields["given_tree"] = self.layout.has_given_tree(table)
        return fields | {"frames": self.frames(table, fields["words"])}

    def frames(self, table: Table, words: Sequence[str]) -> Frames | None:
        frames = self.layout.read_frames(table, words, blind=self.blind)
        return None if frames is None else self.layout.read_notes(table, frames)


class Source(NamedTuple):
    """The lines that a sentence was read from. A writer copies whatever has not changed."""

    plan: Plan
    block: Block
    treebank: "Source | None" = None

    def table(self) -> Table:
        return self.plan.layout.parse(self.block)


def is_read_from_predicted_columns(sentence: Sentence) -> bool | None:
    """Return whether a sentence was read from predicted columns, or None if it has none."""
    source = sentence._source
    if not isinstance(source, Source) or not source.plan.layout.predicted:
        return None
    return source.plan.predicted


def peek_blocks(file: Input, *, comments: bool = True) -> Iterator[Block]:
    return blocks(file.peek(), file.name, comments=comments)


def peek_tables(file: Input, layout: Layout) -> Iterator[Table]:
    """Look ahead at a file's tables, skipping faulty ones, which are reported when read."""
    faults = 0
    with suppress(WhodidError):
        for block in peek_blocks(file, comments=layout.has_comments):
            try:
                yield layout.parse(block)
            except WhodidError:
                if (faults := faults + 1) == _MOST_FAULTS_AHEAD:
                    return


def open_columns(file: Input, layout: Layout, *, has_frames: bool = True) -> Reader:
    plan = _survey(file, layout)

    def records() -> Iterator[Record]:
        document = None
        for block in blocks(file.raw(), file.name, comments=layout.has_comments):
            document = layout.read_document(layout.opening(block), document)
            parse = partial(_sentences, plan, document)
            yield Record(*block, parse, size=block.text.count("\n") + 1, is_plain=True)

    def is_annotated() -> bool:
        try:
            tables = peek_tables(file, layout)
            return has_frames and any(plan.frames(t, t.column(0)) is not None for t in tables)
        except WhodidError:
            return True  # The faulty frame will be reported when its sentence is read.

    return Reader(records, is_annotated)


def _sentences(plan: Plan, document: str | None, text: str, place: Place) -> list[Sentence]:
    block = Block(text, place)
    fields = plan.fields(table := plan.layout.parse(block))
    if table.had_gaps:
        warn_of_gaps(place.file)
    source = Source(plan, block)
    return [sentence_from(fields | {"document": document, "place": place, "_source": source})]


def sentence_from(fields: Mapping[str, Any]) -> Sentence:
    """Make a sentence. A tree that has a cycle is dropped, since the roles do not depend on it."""
    try:
        return Sentence(**fields)
    except CycleError as error:
        logger.warning(
            "%s: %s, so the tree is dropped and the roles are kept.", error.place, error.cause
        )
        no_tree: dict[str, Any] = {"heads": None, "relations": None, "given_tree": False}
        return Sentence(**{**fields, **no_tree})


def _survey(file: Input, layout: Layout) -> Plan:
    """Decide how to read a file, looking ahead until each layer has a value or the file ends."""
    layers = layout.predicted if file.predicted_columns and layout.predicted else layout.layers
    always = {"words", "heads", "phrases"}  # a sentence without a tree shows that by itself
    wanted = {names[0] for layer, names in layers.items() if layer not in {*always, "morphology"}}
    wanted.update([layout.answers] if layout.answers else [])
    unseen = {name for names in layers.values() for name in names} | wanted
    filled: set[str] = set()
    for table in peek_tables(file, layout):
        filled.update(name for name in unseen - filled if _has_values(layout, table, name))
        if wanted <= filled:
            break
    columns = {}
    for layer, names in layers.items():
        if found := [name for name in names if name in filled or layer in always]:
            columns[layer] = found[0]
    if "tags" in columns and "morphology" in layers:
        columns["morphology"] = layers["morphology"][0]  # a tagged word may well have no features
    return Plan(
        layout,
        columns,
        blind=layout.answers not in (None, *filled),
        predicted=layers is layout.predicted,
    )


def _has_values(layout: Layout, table: Table, column: str) -> bool:
    if column == ARGUMENTS:
        return table.width > len(layout.columns)
    if layout.columns.index(column) >= table.width:
        return False
    return not set(layout.read_layer(table, column)) <= {"_", "-", layout.blank(column)}


def _heads(table: Table, cells: list[str]) -> tuple[int | None, ...] | None:
    if cells[0] == "_" and set(cells) == {"_"}:
        return None
    try:
        heads = tuple(map(_HEADS.__getitem__, cells))
        if max(filter(None, heads), default=0) < len(cells):
            return rooted(heads)
    except KeyError:
        pass  # Either a cell is faulty, which is reported below, or the sentence is very long.
    return rooted(
        None if cell == "0" else table.word_at(cell, word, "the head")
        for word, cell in enumerate(cells)
    )


def rooted(heads: Iterable[int | None]) -> tuple[int | None, ...]:
    """Replace a root's head with None where the root heads itself, as it does in spaCy."""
    return tuple(None if head == word else head for word, head in enumerate(heads))


_READERS: Mapping[str, Callable[[Table, list[str]], object]] = {
    "heads": _heads,
    "phrases": read_phrases,
    "entities": read_entities,
}
