"""FieldWorks Language Explorer's .flextext."""

from xml.etree.ElementTree import Element

from whodid.formats.base import Input
from whodid.formats.field.interlinear import TRANSLATION, Utterance, Word, joined


def flex_utterances(root: Element, file: Input) -> list[Utterance]:
    """Each text is a document. Of glosses in several languages, the first is read."""
    return [
        Utterance(
            _item(phrase, "txt"),
            [own for word in phrase.iterfind("words/word") if (own := _word(word)).text],
            _item(text, "title") or None,
            {TRANSLATION: _item(phrase, "gls"), "speaker": phrase.get("speaker")},
        )
        for text in root.iter("interlinear-text")
        for phrase in text.iterfind(".//phrases/*")  # some versions call a phrase a word
    ]


def _item(element: Element, kind: str) -> str:
    texts = ("".join(item.itertext()).strip() for item in element.iterfind(f"item[@type='{kind}']"))
    return next(filter(None, texts), "")


def _word(word: Element) -> Word:
    morphs = word.findall("morphemes/morph")
    glosses = [_item(morph, "gls") for morph in morphs]
    return Word(
        _item(word, "txt") or _item(word, "punct"),
        joined(_item(morph, "txt") for morph in morphs),
        joined(gloss or "?" for gloss in glosses) if any(glosses) else _item(word, "gls"),
        _item(word, "pos"),
    )
