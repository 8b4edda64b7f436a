"""Utterances with their glosses and translations, as sentences."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from xml.etree import ElementTree  # fetches neither a DTD nor an external entity

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Reader, Record
from whodid.text.sentences import one_sentence
from whodid.text.typesetting import offsets_of

MORPHEMES, GLOSSES, TRANSLATION = "morphemes", "glosses", "translation"  # keys of `extra`
_BOUNDARY = re.compile(r"[-=.:~<>\s|]+")


class Word(NamedTuple):
    text: str
    morphemes: str = ""  # joined by hyphens, as their glosses are
    gloss: str = ""
    tag: str = ""


class Utterance(NamedTuple):
    text: str
    words: Sequence[Word]  # none if nobody has split it
    document: str | None
    details: dict[str, Any]


def joined(morphs: Iterable[str]) -> str:
    """An affix may bring its own hyphen, and a clitic its equals sign."""
    return re.sub(r"-*=-*|-+", lambda signs: "=" if "=" in signs[0] else "-", "-".join(morphs))


def field_opener(
    utterances: Callable[[ElementTree.Element, Input], list[Utterance]],
) -> Callable[[Input], Reader]:
    def records(file: Input) -> Iterator[Record]:
        try:
            root = ElementTree.fromstring(file.text().lstrip())
        except ElementTree.ParseError as error:
            place = Place(file.name, error.position[0])
            raise WhodidError(f"its XML is broken ({error})", "Export it again", place) from None
        found = [own for own in utterances(root, file) if own.words or own.text.strip()]
        if not found:
            remedy = "Transcribe some, or name their tier as `text_column`"
            raise WhodidError("this holds no utterances", remedy, Place(file.name))
        words = [word for own in found for word in own.words]
        has_glosses, has_tags = (
            any(w.gloss or w.morphemes for w in words),
            any(w.tag for w in words),
        )
        for own in found:
            sentence = _sentence(own, has_glosses=has_glosses, has_tags=has_tags)
            yield Record.of(replace(sentence, document=own.document, place=Place(file.name)))

    return lambda file: Reader(lambda: records(file), lambda: False)


def _sentence(own: Utterance, *, has_glosses: bool, has_tags: bool) -> Sentence:
    """Layers belong to the file, so a word without a gloss has an empty one."""
    if words := own.words:
        forms = [word.text for word in words]
        offsets = offsets_of(forms, own.text, 0)
        start = None if offsets is None else 0
        sentence = Sentence(tuple(forms), text=own.text or None, start=start, offsets=offsets)
    else:
        sentence = one_sentence(own.text)
        words = list(map(Word, sentence.words))
    extra = {key: value for key, value in own.details.items() if value not in (None, "")}
    for key, values in (
        (MORPHEMES, [w.morphemes for w in words]),
        (GLOSSES, [w.gloss for w in words]),
    ):
        extra |= {key: values} if any(values) else {}
    return replace(
        sentence,
        morphology=tuple(map(_features, words)) if has_glosses else None,
        tags=tuple(word.tag or "_" for word in words) if has_tags else None,
        extra=extra or None,
    )


def _features(word: Word) -> str:
    parts = ("Gloss", word.gloss), ("Morph", word.morphemes)
    features = [f"{name}={x}" for name, text in parts for x in _BOUNDARY.split(text) if x]
    return "|".join(dict.fromkeys(features)) or "_"
