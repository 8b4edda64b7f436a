"""Listing the parts of a sentence that an output format cannot hold."""

from collections.abc import Collection, Iterable, Iterator

from whodid.core.sentence import Sentence
from whodid.formats.columns.reader import Source

LAYERS = {
    "words": "words",
    "lemmas": "lemmas",
    "tags": "tags",
    "morphology": "morphology",
    "heads": "dependency trees",
    "relations": "dependency relations",
    "phrases": "constituent trees",
    "entities": "named entities",
}
_COLUMNS = {
    "DEPS": "enhanced dependencies",
    "COREFERENCE": "coreference",
    "SPEAKER": "speakers",
    "WORDSENSE": "word senses",
}
_NUMBERING = ("ID", "DOCUMENT", "PART", "SENTENCE")


def lost_layers(sentence: Sentence, layers: Iterable[str]) -> Iterator[str]:
    for layer in layers:
        blank = "O" if layer == "entities" else "_"
        if any(value != blank for value in getattr(sentence, layer) or ()):
            yield LAYERS[layer]


def lost_details(sentence: Sentence, holds: Collection[str]) -> list[str]:
    predicates = [frame.predicate for frame in sentence.frames or ()]
    arguments = [argument for frame in sentence.frames or () for argument in frame.arguments]
    source = sentence._source
    details = {
        "documents": sentence.document is not None,
        "text": sentence.text is not None,
        "character offsets": sentence.start is not None,
        "the lead-ins of lists' items": sentence.with_lead_in is not None,
        "unknown JSON keys": sentence.extra or (source and not isinstance(source, Source)),
        "the marks of partial annotation": sentence.partial
        or any(frame.partial for frame in sentence.frames or ()),
        "senses": any(p.sense for p in predicates),
        "the marks of guessed senses": "senses" not in holds and any(p.guessed for p in predicates),
        "particles": any(p.particles for p in predicates),
        "predicates' lemmas": any(
            p.lemma != (p.sense or "").rpartition(".")[0]
            and p.lemma != (sentence.lemmas or sentence.words)[p.index]
            for p in predicates
            if p.lemma
        ),
        "argument heads": any(a.head is not None for a in arguments),
        "argument spans": any(a.span for a in arguments),
        "probabilities": any(a.probability is not None for a in arguments)
        or any(p.happened is not None for p in predicates),
        "role descriptions": any(a.description for a in arguments),
    }
    return [name for name, present in details.items() if present and name not in holds]


def lost_columns(
    sentence: Sentence, kept: Collection[str] = (), *, keeps_nodes: bool = False
) -> Iterator[str]:
    """Yield the names of the data that only the source columns hold, other than `kept`."""
    if not isinstance(sentence._source, Source):
        return
    source = sentence._source.treebank or sentence._source
    layout, table = source.plan.layout, source.table()
    layout.clear_frames(table)
    read = source.plan.columns.values()
    seen = [layout.read_layer(table, name) for name in read]
    for name, cells in zip(layout.columns, zip(*table.rows, strict=True), strict=False):
        if name in kept or name in read or name in _NUMBERING or list(cells) in seen:
            continue
        if not set(cells) <= {"_", layout.blank(name)}:
            yield _COLUMNS.get(name, f"column {name}")
    if sentence._source.treebank:
        yield "the role file's comments"
    if not (keeps_nodes and layout.has_nodes):
        if any(line for _, line in table.comments) and not layout.aligned:
            yield "comments"
        for _, node in table.nodes:
            yield "multiword tokens" if "-" in node[0] else "empty nodes"
