"""What `label` accepts, and checking that sentences have the layers needed."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.columns.reader import is_read_from_predicted_columns
from whodid.formats.text.scripts import require_spaces, warn_if_unsplit
from whodid.formats.text.sentences import split_text
from whodid.metrics.pairing import has_words
from whodid.models.ids import with_ids

Item = str | Sequence[str] | Sentence
Input = str | Sentence | Iterable[Item | tuple[Any, str]] | Mapping[Any, Item]

_WORDS_PER_BATCH = 2000
_LAYER_NAMES = {
    "phrases": "constituent tree",
    "lemma": "lemmas",
    "pos": "part-of-speech tags",
    "morph": "morphology",
    "tree": "dependency tree",
    "label": "dependency relations",
    "entities": "named entities",
}
_TRAINING_WITHOUT = {
    "phrases": "another --syntax",
    "entities": "--without entities",
    **dict.fromkeys(("tree", "label"), "--syntax joint, which needs no trees"),
}


def sentences_of(items: Input) -> Iterator[Sentence]:
    """Each text of several is a document, named by its id or else its place.

    A blank one is an empty sentence.
    """
    if isinstance(items, os.PathLike):
        raise WhodidError("label takes text or sentences, not a path", "Pass whodid.read(path)")
    alone = isinstance(items, str | Sentence)
    if isinstance(items, str):
        require_spaces(io.StringIO(items), None)
    warned = False
    named = with_ids([items] if isinstance(items, str | Sentence) else items)
    for index, (name, item) in enumerate(named):
        if isinstance(item, Sentence):
            yield item if name is None else replace(item, document=name)
        elif isinstance(item, str):
            document = str(index) if name is None and not alone else name
            # One such text among many must not stop the rest.
            warned = warned or warn_if_unsplit(item, f"text {name or index}")
            blank = Sentence((), text=item, start=0, offsets=(), document=document)
            sentences = split_text(item, document=document)
            yield next(sentences, blank)
            yield from sentences
        elif isinstance(item, Sequence) and all(isinstance(word, str) for word in item):
            yield Sentence(tuple(item), document=name)
        else:
            raise WhodidError(
                f"item {name or index} is of type {type(item).__name__}, which cannot be labelled",
                "Give texts, (id, text) pairs, lists of words or Sentences",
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


def require_words(sentences: Sequence[Sentence]) -> None:
    """Props files, skeletons and an unjoined conllup file hold only placeholders."""
    longest = max(sentences, key=lambda sentence: len(sentence.words))
    if len(longest.words) > 1 and not any(has_words(sentence.words) for sentence in sentences):
        raise WhodidError(
            "the sentences have no words, only placeholders",
            "Give a file that has them, or --treebank for a conllup file",
            longest.place,
        )


def require_layers(sentences: Iterable[Sentence], layers: frozenset[str], reason: str) -> None:
    """`reason` completes "..., which": it says who wants the layer."""
    for sentence in sentences:
        lacking = layers - sentence.layers
        if lacking and sentence.words:
            layer = next(layer for layer in _LAYER_NAMES if layer in lacking)
            instead = _TRAINING_WITHOUT.get(
                layer, f"a --use that leaves out {layer} (--use none reads words alone)"
            )
            has_others = is_read_from_predicted_columns(sentence) is False
            supply = "Try --predicted-columns, supply" if has_others else "Supply"
            raise WhodidError(
                f"this sentence has no {_LAYER_NAMES[layer]} (the layer '{layer}'), which {reason}",
                f"{supply} that layer, or train with {instead}",
                sentence.place,
            )
