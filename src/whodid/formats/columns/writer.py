"""Writing any column format. A sentence keeps its source lines, apart from what has changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any, cast

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Output, Piece
from whodid.formats.columns.layout import Layout, guessed_words
from whodid.formats.columns.phrase_column import entity_cells, phrase_cells
from whodid.formats.columns.reader import Source, is_read_from_predicted_columns
from whodid.formats.columns.table import Table
from whodid.formats.losses import LAYERS, lost_columns, lost_details, lost_layers

_BLIND_LOOKAHEAD = 1000  # sentences held back in search of a blind file's first predicate


def write_columns(
    layouts: Sequence[Layout], sentences: Iterable[Sentence], out: Output
) -> Iterator[str]:
    """Yield the text of a column file.

    The layout is the first of these that applies: the one requested, the first sentence's, the one
    that the file's extension implies, and the first in `layouts`.
    """
    sentences = _with_words(sentences, out)
    head = []
    for sentence in islice(sentences, _BLIND_LOOKAHEAD):
        head.append(sentence)
        if sentence.frames or not is_blind(sentence):
            break
    if not head:
        return
    first = (isinstance(out, Piece) and out.first) or head[0]
    source = first._source
    as_read = [source.plan.layout] if isinstance(source, Source) else []
    usual = [x for x in layouts if x.ending and out.name.removesuffix(".gz").endswith(x.ending)]
    if first.frames is None:  # A layout without words would keep nothing of an unlabelled sentence.
        usual += [layout for layout in layouts if "words" in layout.layers]
    layout = next(
        layout
        for layout in (*as_read, *usual, *layouts)
        if layout.format == out.format and out.layout in (None, layout.name)
    )
    # A blind file gets the columns it lacks in every sentence, unless it is only being copied.
    copied = not layout.aligned and is_blind(head[-1]) and _frames_unchanged(head[-1])
    copied = copied and not isinstance(out, Piece)  # an output that starts blind is never in pieces
    yield from layout.file_text(_texts(layout, chain(head, sentences), out, copied=copied))


def is_blind(sentence: Sentence) -> bool:
    return isinstance(sentence._source, Source) and sentence._source.plan.blind


def _frames_unchanged(sentence: Sentence) -> bool:
    source = cast(Source, sentence._source)
    return bool(source.plan.fields(source.table())["frames"] == sentence.frames)


def _with_words(sentences: Iterable[Sentence], out: Output) -> Iterator[Sentence]:
    for sentence in sentences:
        if sentence.words:
            yield sentence
        else:
            out.drop("sentences without words")


def _texts(
    layout: Layout, sentences: Iterable[Sentence], out: Output, *, copied: bool
) -> Iterator[str]:
    document, number = out.document_before if isinstance(out, Piece) else None, 0
    for sentence in sentences:
        if sentence.document != document:
            number = 0
        source = sentence._source if isinstance(sentence._source, Source) else None
        table = source.table() if source else None
        if table and len(table.rows) != len(sentence.words):
            out.drop("the other columns of sentences whose words changed")
            source = table = None
        if source and table and _same_layout(source.plan.layout, layout):
            complete = source.plan.blind and not copied
            rewritten = _update(table, source, sentence, out, complete=complete)
            copied = copied and not rewritten
        else:
            table, source = _convert(layout, sentence, source, number, out), None
        if "documents" in layout.holds:
            name = sentence.document and layout.cell(sentence.document, out)
            layout.write_document(table, name, document and layout.cell(document, out))
        layout.mark_tree(table, is_given=sentence.given_tree)
        if sentence.given_tree and "heads" in layout.layers and not layout.has_given_tree(table):
            out.drop("the mark that a tree is the input's, so that scorers will count it")
        is_unchanged = source and table == source.table()
        yield source.block.text if source and is_unchanged else layout.text(table)
        document, number = sentence.document, number + 1


def _same_layout(one: Layout, other: Layout) -> bool:
    return type(one) is type(other) and one.columns == other.columns


def _update(
    table: Table, source: Source, sentence: Sentence, out: Output, *, complete: bool
) -> bool:
    """Write a sentence's changes into its table, and return whether the frames were rewritten."""
    plan, layout = source.plan, source.plan.layout
    old = plan.fields(table)
    if source.treebank:
        old = source.treebank.plan.fields(source.treebank.table()) | {"frames": old["frames"]}
    changed = [layer for layer in LAYERS if getattr(sentence, layer) != old.get(layer)]
    for layer in changed:
        if layer in layout.layers:
            read_from = plan.columns.get(layer, layout.layers[layer][0])
            columns = layout.layer_columns(layer, read_from, sentence)
            _write_layer(layout, table, columns, sentence, layer, out)
    if is_read_from_predicted_columns(sentence):
        # Scorers read the tree from the gold columns, where the true one would flatter a system.
        for layer in {"heads", "relations"} & plan.columns.keys():
            _write_layer(layout, table, set(layout.layers[layer]), sentence, layer, out)
    out.drop(*lost_layers(sentence, [layer for layer in changed if layer not in layout.layers]))
    # CoNLL-2009 keeps the mark of a guess among the features.
    overwritten = "morphology" in changed and bool(guessed_words(sentence))
    rewrite = complete or overwritten or sentence.frames != old["frames"]
    out.drop(*lost_details(sentence, layout.holds))
    if rewrite:
        _write_frames(layout, table, sentence, out)
    return rewrite


def _convert(
    layout: Layout, sentence: Sentence, source: Source | None, number: int, out: Output
) -> Table:
    table = layout.new_table(sentence, number)
    written = set()
    for layer in layout.layers:
        columns = layout.layer_columns(layer, None, sentence)
        _write_layer(layout, table, columns, sentence, layer, out)
        written |= columns
    if source:
        _copy_shared_columns(source.treebank or source, layout, table, written)
    out.drop(
        *lost_layers(sentence, [layer for layer in LAYERS if layer not in layout.layers]),
        *lost_details(sentence, layout.holds),
        *lost_columns(
            sentence, {*layout.columns} - {*layout.role_columns}, keeps_nodes=layout.has_nodes
        ),
    )
    _write_frames(layout, table, sentence, out)
    return table


def _copy_shared_columns(source: Source, layout: Layout, table: Table, written: set[str]) -> None:
    """Copy the columns that both layouts have and that belong to no layer."""
    origin, old = source.plan.layout, source.table()
    origin.clear_frames(old)
    names = origin.columns[: old.width]
    shared = {
        layout.columns.index(name): index
        for index, name in enumerate(names)
        if name in layout.columns and name not in layout.role_columns
    }
    held = written | {"ID", "DOCUMENT", *source.plan.columns.values()}
    for new, index in shared.items():
        if names[index] not in held:
            table.set_column(new, old.column(index))
    if layout.has_nodes and origin.has_nodes:
        table.comments = old.comments
        for at, cells in old.nodes:
            row = ["_"] * len(layout.columns)
            for new, index in shared.items():
                row[new] = (cells[index] if index < len(cells) else "") or "_"
            table.nodes.append((at, row))


def _write_layer(
    layout: Layout, table: Table, columns: set[str], sentence: Sentence, layer: str, out: Output
) -> None:
    values: Sequence[Any] | None = getattr(sentence, layer)
    for column in columns:
        if values is None:
            cells = [layout.blank(column)] * len(table.rows)
        elif layer == "heads":
            cells = ["0" if head is None else str(head + 1) for head in values]
        elif layer == "phrases":
            cells = phrase_cells(tuple(values), out)
        elif layer == "entities":
            cells = entity_cells(values, starred=layout.format == "conll05")
        else:
            cells = [layout.cell(value, out) for value in values]
        table.set_column(layout.columns.index(column), cells)


def _write_frames(layout: Layout, table: Table, sentence: Sentence, out: Output) -> None:
    frames = tuple(sorted(sentence.frames or (), key=lambda frame: frame.predicate.index))
    for one, other in pairwise(frames):
        if one.predicate.index == other.predicate.index:
            raise WhodidError(
                f"the word {one.predicate.text!r} has two frames",
                "Merge them into one",
                sentence.place,
            )
    for argument in (argument for frame in frames for argument in frame.arguments):
        has, lacks = ("span", "head") if argument.head is None else ("head", "span")
        if getattr(argument, lacks) is None and f"argument {has}s" not in layout.holds:
            others = "conll12, conll05" if has == "span" else "conllu, conll09"
            remedy = f"Write {others} or jsonl instead"
            if has == "head" and sentence.heads:
                remedy += ", or label with `spans='input-tree'`"
            raise WhodidError(
                f"{layout.format} needs each argument's {lacks}, "
                f"but {argument.role} {argument.text!r} has only a {has}",
                remedy,
                sentence.place,
            )
    if frames and frames != sentence.frames:
        sentence = replace(sentence, frames=frames)
    layout.clear_frames(table)
    layout.write_frames(table, sentence, out)
    layout.write_notes(table, sentence)
