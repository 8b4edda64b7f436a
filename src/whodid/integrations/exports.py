"""Exporting frames as plain dictionaries."""

from collections.abc import Iterable, Iterator
from typing import Any

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Output
from whodid.formats.columns.bio import bio_tags
from whodid.formats.tables.rows import argument_rows


def each_sentence(sentences: Sentence | Iterable[Sentence]) -> Iterator[Sentence]:
    for sentence in [sentences] if isinstance(sentences, Sentence | str) else sentences:
        yield _checked(sentence)


def _checked(sentence: object) -> Sentence:
    if not isinstance(sentence, Sentence):
        raise WhodidError(
            f"a Sentence is needed, and this is of type {type(sentence).__name__}",
            "Pass the sentences that whodid.label or whodid.read yields",
        )
    return sentence


def to_records(sentences: Sentence | Iterable[Sentence]) -> list[dict[str, Any]]:
    """Return a flat dictionary for each argument, with the same keys, for `pandas.DataFrame`.

    A frame without arguments has one too, whose `role` is None, and a sentence that is not
    labelled has one whose `frame` is None. `sentence` counts the sentences given from 0, and
    `frame` counts within a sentence.
    """
    numbered = enumerate(each_sentence(sentences))
    return [row for number, sentence in numbered for row in argument_rows(sentence, number)]


def to_allennlp(sentence: Sentence) -> dict[str, Any]:
    """Return one sentence as AllenNLP's role labeller would, with `verbs` and `words`.

    Each of `verbs` has the `verb`, a BIO tag for each word in `tags`, and a `description`.
    `verbs` is None if the sentence is not labelled.
    """
    words = list(_checked(sentence).words)
    out = Output("to_allennlp", "bio")
    verbs = []
    for frame in sorted(sentence.frames or (), key=lambda frame: frame.predicate.index):
        tags = bio_tags(frame, len(words), out)
        verb = words[frame.predicate.index]
        verbs.append({"verb": verb, "description": _bracketed(words, tags), "tags": tags})
    return {"verbs": None if sentence.frames is None else verbs, "words": words}


def _bracketed(words: list[str], tags: list[str]) -> str:
    """Return the words with bracketed roles, as in `[ARG0: Owls] [V: hunt] .`"""
    shown = []
    for word, tag, following in zip(words, tags, [*tags[1:], "O"], strict=True):
        opening = f"[{tag[2:]}: " if tag.startswith("B-") else ""
        closing = "]" if tag != "O" and not following.startswith("I-") else ""
        shown.append(opening + word + closing)
    return " ".join(shown)
