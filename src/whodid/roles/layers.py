"""Check that sentences have the layers that a model reads, and annotate them in batches."""

from collections.abc import Iterable, Iterator, Sequence

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence, has_words
from whodid.formats.columns.reader import is_read_from_predicted_columns
from whodid.roles.stages import Annotator
from whodid.runtime.threads import Workers, in_batches

_WORDS_PER_BATCH, _WORDS_AT_ONCE = 2000, 6000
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
    "phrases": "another `syntax`",
    "entities": "`without='entities'`",
    **dict.fromkeys(("tree", "label"), "`syntax='joint'`, which needs no trees"),
}


def batches(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Group sentences into batches for threads to share."""
    return in_batches(sentences, _size, _WORDS_PER_BATCH, grows=True)


def large_batches(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Group sentences for one thread. The more there are, the more share each call of a network."""
    return in_batches(sentences, _size, _WORDS_AT_ONCE)


def _size(sentence: Sentence) -> int:
    return len(sentence.words) + 1


def require_words(sentences: Sequence[Sentence]) -> None:
    """Raise an error if the sentences hold only placeholders in place of words.

    Props files, skeleton files and a conllup file without its treebank are like that.
    """
    longest = max(sentences, key=lambda sentence: len(sentence.words))
    if len(longest.words) > 1 and not any(has_words(sentence.words) for sentence in sentences):
        raise WhodidError(
            "the sentences have no words, only placeholders",
            "Give a file that has them, or `treebank` for a conllup file",
            longest.place,
        )


def require_layers(sentences: Iterable[Sentence], layers: frozenset[str], reason: str) -> None:
    """Raise an error if a sentence lacks one of the layers.

    `reason` says what needs the layer, and follows "which" in the message.
    """
    for sentence in sentences:
        lacking = layers - sentence.layers
        if lacking and sentence.words:
            layer = next(layer for layer in _LAYER_NAMES if layer in lacking)
            instead = _TRAINING_WITHOUT.get(
                layer, f"a `use` that leaves out {layer} (`use='none'` reads words alone)"
            )
            has_predicted_columns = is_read_from_predicted_columns(sentence) is False
            supply = "Try `predicted_columns`, supply" if has_predicted_columns else "Supply"
            raise WhodidError(
                f"this sentence has no {_LAYER_NAMES[layer]} (the layer '{layer}'), which {reason}",
                f"{supply} that layer, or train with {instead}",
                sentence.place,
            )


def annotate_all(stage: Annotator, sentences: list[Sentence], workers: Workers) -> list[Sentence]:
    """Annotate the sentences in batches on several threads, keeping their order."""
    done = workers.map(stage.annotate, list(batches(sentences)))
    return [sentence for batch in done for sentence in batch]
