"""Frames as plain dictionaries."""

from collections.abc import Iterable, Iterator
from typing import Any

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Sentence
from whodid.formats.base import Output
from whodid.formats.bio import bio_tags

_ARGUMENT_FIELDS = ("role", "text", "description", "probability", "start", "end", "head")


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
    """A flat dictionary for each argument, all with the same keys, for `pandas.DataFrame`.

    A frame without arguments has one too, whose `role` is None. `sentence` counts the sentences
    given from 0, and `frame` counts within a sentence.
    """
    records = []
    for number, sentence in enumerate(each_sentence(sentences)):
        for position, frame in enumerate(sentence.frames or ()):
            predicate = frame.predicate
            shared = {
                "document": sentence.document,
                "sentence": number,
                "frame": position,
                "predicate": predicate.text,
                "lemma": predicate.lemma,
                "sense": predicate.sense,
                "predicate_index": predicate.index,
                "predicate_start": predicate.start,
                "predicate_end": predicate.end,
            }
            records += [shared | _fields(sentence, a) for a in frame.arguments or (None,)]
    return records


def _fields(sentence: Sentence, argument: Argument | None) -> dict[str, Any]:
    fields = {name: getattr(argument, name, None) for name in _ARGUMENT_FIELDS}
    head = fields["head"]
    fields["head_word"] = None if head is None else sentence.words[head]
    fields["span_start"], fields["span_end"] = (argument and argument.span) or (None, None)
    return fields


def to_allennlp(sentence: Sentence) -> dict[str, Any]:
    """One sentence as AllenNLP's role labeller returns it: `verbs` and `words`.

    Each of `verbs` has the `verb`, a BIO tag for each word in `tags`, and a `description`.
    """
    words = list(_checked(sentence).words)
    out = Output("to_allennlp", "bio")
    verbs = []
    for frame in sorted(sentence.frames or (), key=lambda frame: frame.predicate.index):
        tags = bio_tags(frame, len(words), out)
        verb = words[frame.predicate.index]
        verbs.append({"verb": verb, "description": _bracketed(words, tags), "tags": tags})
    return {"verbs": verbs, "words": words}


def _bracketed(words: list[str], tags: list[str]) -> str:
    """As in `[ARG0: Owls] [V: hunt] .`"""
    shown = []
    for word, tag, following in zip(words, tags, [*tags[1:], "O"], strict=True):
        opening = f"[{tag[2:]}: " if tag.startswith("B-") else ""
        closing = "]" if tag != "O" and not following.startswith("I-") else ""
        shown.append(opening + word + closing)
    return " ".join(shown)
