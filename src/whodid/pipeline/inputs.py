"""What `label` accepts, and checking that sentences have the layers needed."""

from collections.abc import Iterable, Iterator, Sequence

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.text import split_text

Input = str | Sentence | Iterable[str | Sequence[str] | Sentence]

_WORDS_PER_BATCH = 2000
_LAYER_NAMES = {
    "lemma": "lemmas",
    "pos": "part-of-speech tags",
    "morph": "morphology",
    "tree": "dependency tree",
    "label": "dependency relations",
}


def sentences_of(items: Input) -> Iterator[Sentence]:
    """Each text of several is a document, named by its place; a blank one is an empty sentence."""
    alone = isinstance(items, str | Sentence)
    for index, item in enumerate([items] if isinstance(items, str | Sentence) else items):
        if isinstance(item, Sentence):
            yield item
        elif isinstance(item, str):
            document = None if alone else str(index)
            blank = Sentence((), text=item, start=0, offsets=(), document=document)
            sentences = split_text(item, document=document)
            yield next(sentences, blank)
            yield from sentences
        elif isinstance(item, Sequence) and all(isinstance(word, str) for word in item):
            yield Sentence(tuple(item))
        else:
            raise WhodidError(
                f"item {index} is of type {type(item).__name__}, which cannot be labelled",
                "Give texts, lists of words or Sentences",
            )


def batches(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    batch, words = [], 0
    for sentence in sentences:
        batch.append(sentence)
        words += len(sentence.words) + 1
        if words >= _WORDS_PER_BATCH:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch


def require_layers(sentences: Iterable[Sentence], layers: frozenset[str], reason: str) -> None:
    """`reason` completes "..., which": it says who wants the layer."""
    for sentence in sentences:
        lacking = layers - sentence.layers
        if lacking and sentence.words:
            layer = next(layer for layer in _LAYER_NAMES if layer in lacking)
            instead = (
                "--syntax joint, which needs no trees"
                if layer in ("tree", "label")
                else f"a --use that leaves out {layer} (--use none reads words alone)"
            )
            raise WhodidError(
                f"this sentence has no {_LAYER_NAMES[layer]} (the layer '{layer}'), which {reason}",
                f"Supply that layer, or train with {instead}",
                sentence.place,
            )
