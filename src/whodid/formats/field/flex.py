"""FieldWorks Language Explorer's interlinear texts, which end in .flextext or .xml."""

from collections import Counter
from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input
from whodid.formats.field import interlinear
from whodid.formats.field.interlinear import Utterance, Word, gloss_of, joined, tag_of_stem

_MORPHS = "morphemes/morph"


def is_flex(file: Input) -> bool:
    return interlinear.opens_with(file, rb"<document\b[^>]*>\s*<interlinear-text\b")


def read_flex(file: Input) -> list[Sentence]:
    """Read each phrase as a sentence, and each text as a document."""
    root = interlinear.parsed_xml(interlinear.xml_text(file), file.name)
    utterances = []
    for text in root.iter("interlinear-text"):
        phrases = text.findall(".//phrases/*")  # some versions call a phrase a word
        languages = _languages(phrases), _languages(text.iterfind(".//words//*"))
        title = _item(text, "title") or None
        utterances += [_utterance(phrase, title, *languages) for phrase in phrases]
    if not (spoken := [found for found in utterances if found.words or found.text]):
        raise WhodidError("this holds no utterances", "Export a text with words", Place(file.name))
    return interlinear.sentences_of(spoken, file.name)


def _languages(elements: Iterable[Element]) -> list[str]:
    """List the languages of the elements' glosses, with the most used first."""
    items = (item for element in elements for item in element if item.get("type") == "gls")
    counts = Counter(item.get("lang", "") for item in items if item.text)
    return [language for language, _ in counts.most_common()] or [""]


def _item(element: Element, kind: str, language: str | None = None) -> str:
    for item in element:
        if item.get("type") == kind and item.tag == "item":
            text = "".join(item.itertext()).strip()
            if text and language in (None, item.get("lang", "")):
                return text
    return ""


def _gloss(word: Element, language: str | None) -> str:
    of_morphemes = [_item(morph, "gls", language) for morph in word.iterfind(_MORPHS)]
    return gloss_of(of_morphemes, _item(word, "gls", language))


def _utterance(
    phrase: Element, title: str | None, translated: list[str], glossed: list[str]
) -> Utterance:
    """Read a phrase. The first translation language and gloss language are the main ones."""
    elements = [word for word in phrase.iterfind("words/word") if _form(word)]
    translation = _item(phrase, "gls", translated[0]) or _item(phrase, "gls")
    details: dict[str, Any] = {interlinear.TRANSLATION: translation}
    for language in translated[1:]:
        details[f"{interlinear.TRANSLATION}:{language}"] = _item(phrase, "gls", language)
    for language in glossed[1:]:
        details[f"{interlinear.GLOSSES}:{language}"] = [_gloss(word, language) for word in elements]
    details[interlinear.SPEAKER] = phrase.get("speaker")
    for key, name in (interlinear.BEGIN, "begin"), (interlinear.END, "end"):
        offset = phrase.get(f"{name}-time-offset", "")
        details[key] = int(offset) if offset.isdecimal() else None
    words = [_word(word, glossed[0]) for word in elements]
    return Utterance(_item(phrase, "txt"), words, title, details)


def _form(word: Element) -> str:
    return _item(word, "txt") or _item(word, "punct") or _morphemes(word)


def _morphemes(word: Element) -> str:
    return joined(_item(morph, "txt") or _item(morph, "cf") for morph in word.iterfind(_MORPHS))


def _word(word: Element, language: str) -> Word:
    tagged = ((_item(morph, "txt"), _item(morph, "msa")) for morph in word.iterfind(_MORPHS))
    gloss = _gloss(word, language) or _gloss(word, None)
    return Word(_form(word), _morphemes(word), gloss, _item(word, "pos") or tag_of_stem(tagged))
