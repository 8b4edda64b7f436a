"""Turning interlinear utterances, with their glosses and translations, into sentences."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from xml.etree import ElementTree  # fetches neither a DTD nor an external entity

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Reader, Record
from whodid.formats.field.alignment import AFFIX_SIGNS
from whodid.text.sentences import one_sentence
from whodid.text.typesetting import offsets_of

# Keys of `extra`. A second language goes under a key such as "translation:es" or "glosses:es".
MORPHEMES, GLOSSES, TRANSLATION = "morphemes", "glosses", "translation"
LINE = "line"  # as in "line:ge", for glosses that could not be matched with the words
SPEAKER, BEGIN, END = "speaker", "begin_ms", "end_ms"
UNKNOWN_GLOSS = "?"

_BOUNDARY = re.compile(r"[-–=.:~<>\s|()]+")
_DECLARED_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding=[\"']([\w.-]+)")


class Word(NamedTuple):
    text: str
    morphemes: str = ""  # joined by hyphens, as their glosses are
    gloss: str = ""
    tag: str = ""


class Utterance(NamedTuple):
    text: str
    words: Sequence[Word]  # This is empty if the utterance has not been split into words.
    document: str | None
    details: dict[str, Any]


def is_by_word(key: str, value: object) -> bool:
    """Return whether an item of `extra` has a value for each word."""
    return key.partition(":")[0] in (MORPHEMES, GLOSSES) and isinstance(value, list)


def joined(morphs: Iterable[str]) -> str:
    """Join a word's morphemes. An affix may bring its own hyphen, and a clitic its equals sign."""
    whole = "-".join(filter(None, morphs))
    return re.sub(r"-*=[-=]*|-+", lambda signs: "=" if "=" in signs[0] else "-", whole)


def gloss_of(of_morphemes: Sequence[str], of_word: str = "") -> str:
    """Join the glosses of a word's morphemes. If some are missing, the word's gloss is first."""
    if not any(of_morphemes):
        return of_word
    parts = joined(gloss or UNKNOWN_GLOSS for gloss in of_morphemes)
    return parts if all(of_morphemes) or not of_word else f"{of_word} ({parts})"


def tag_of_stem(tagged: Iterable[tuple[str, str]]) -> str:
    """Choose a word's part of speech from those of its morphemes, given as (form, tag)."""

    def is_affix(pair: tuple[str, str]) -> bool:
        return any(text.startswith(AFFIX_SIGNS) or text.endswith(AFFIX_SIGNS) for text in pair)

    return min((pair for pair in tagged if pair[1]), key=is_affix, default=("", ""))[1]


def opens_with(file: Input, tags: bytes) -> bool:
    """Return whether a file is XML, in UTF-8 or UTF-16, whose first tags fit a pattern."""
    head = file.head.translate(None, b"\0\xef\xbb\xbf\xfe\xff")
    return bool(re.match(rb"\s*(?:<[?!][^>]*>\s*)*+" + tags, head))


def xml_text(file: Input) -> str:
    if declared := _DECLARED_ENCODING.match(file.head):
        name = declared[1].decode()
        # An editor that saves in another encoding leaves a declaration of Unicode as it was.
        file.declared_encoding = None if name.lower().startswith("utf") else name
    return file.text().lstrip()


def parsed_xml(text: str, name: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        place = Place(name, error.position[0])
        raise WhodidError(f"its XML is broken ({error})", "Export it again", place) from None


def field_opener(read: Callable[[Input], list[Sentence]]) -> Callable[[Input], Reader]:
    def records(file: Input) -> Iterator[Record]:
        yield from map(Record.of, read(file))

    return lambda file: Reader(lambda: records(file), lambda: False)


def sentences_of(utterances: Sequence[Utterance], name: str) -> list[Sentence]:
    """Make a sentence of each utterance.

    If any word in the file has a gloss or a tag, every word gets one, which may be empty.
    """
    words = [word for utterance in utterances for word in utterance.words]
    has_glosses = any(word.gloss or word.morphemes for word in words)
    has_tags = any(word.tag for word in words)
    return [
        _sentence(utterance, Place(name), has_glosses=has_glosses, has_tags=has_tags)
        for utterance in utterances
    ]


def _sentence(utterance: Utterance, place: Place, *, has_glosses: bool, has_tags: bool) -> Sentence:
    if words := utterance.words:
        forms = [word.text for word in words]
        offsets = offsets_of(forms, utterance.text, 0)
        start = None if offsets is None else 0
        sentence = Sentence(tuple(forms), text=utterance.text or None, start=start, offsets=offsets)
    else:
        sentence = one_sentence(utterance.text)
        words = list(map(Word, sentence.words))
    layers = {MORPHEMES: [w.morphemes for w in words], GLOSSES: [w.gloss for w in words]}
    extra = {
        key: value
        for key, value in (utterance.details | layers).items()
        if (any(value) if isinstance(value, list) else value not in (None, ""))
    }
    return replace(
        sentence,
        morphology=tuple(map(_features, words)) if has_glosses else None,
        tags=tuple(word.tag or "_" for word in words) if has_tags else None,
        extra=extra or None,
        document=utterance.document,
        place=place,
    )


def _features(word: Word) -> str:
    features = [
        f"{name}={part}"
        for name, text in (("Gloss", word.gloss), ("Morph", word.morphemes))
        for part in _BOUNDARY.split(text)
        if part not in ("", UNKNOWN_GLOSS)
    ]
    return "|".join(dict.fromkeys(features)) or "_"
