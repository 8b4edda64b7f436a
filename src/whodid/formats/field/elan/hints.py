"""Guessing a tier's job from its name. Its place and its content can overrule the guess."""

import re
from enum import Enum, auto
from functools import lru_cache

from whodid.formats.field.elan.document import Tier
from whodid.text.englishness import is_english


class Hint(Enum):
    ASIDE = auto()  # notes, gestures and the like
    REFERENCE = auto()  # numbers the utterances, or groups them
    TAGS = auto()
    TRANSLATION = auto()
    GLOSSES = auto()
    VARIANT = auto()  # lemmas, phonetics and the like, which are never a translation or a gloss
    MORPHEMES = auto()
    WORDS = auto()
    TEXT = auto()
    LANGUAGE = auto()  # a language into which texts are often translated, or an unclear "trans"


_ENGLISH = r"en|eng|english|ingl[eé]s|inglês|anglais|englisch"
# The first pattern that fits a name wins, so "Translation notes" is an aside.
_NAMES = {
    Hint.ASIDE: r"notes?|notas?|notiz\w*|n[tgqp]|not|cm|comms?|comment\w*|coment\w+|kommentar\w*"
    r"|remar[kq]\w*|anmerkung\w*|observa\w+|примеч\w+|коммент\w+|gest(?:[ueo]\w*)?|gaze|noises?"
    r"|markers?|sections?|topics?|scenes?|graid|refind|dt|date|title|metadata|questions|todo"
    r"|morph type|hn|gls (?:append|prepend)|variant types",
    Hint.REFERENCE: r"refs?|reference|segnum|id|paragraphs?",
    Hint.TAGS: r"w?ps|[ux]?pos|msa|parts? of speech|word ?class|wortart|categor\w+|часть речи",
    Hint.TRANSLATION: r"phrase gls|ft\w?|f[egn]|free|freie|libre|livre|transla\w*|transl|trad"
    r"|tradu\w+|(?:ü|ue)bersetz\w*|vertaling|перевод|terjemahan|lit|literal|翻译|翻訳",
    Hint.GLOSSES: r"g[elnr]|gls|mg|gloss\w*|glosas?|gloses?|глосс\w*",
    Hint.VARIANT: r"ipa|phon\w*|fon[eé]\w+|ph|lemmas?|lemmata|cf|syllables?|tones?|lang|language"
    r"|translit\w*",
    Hint.MORPHEMES: r"m|mb|mr|mor[pf]\w*|морф\w*",
    Hint.WORDS: r"w|wd|words?|tokens?|mots?|palabras?|palavras?|w[oö]rt(?:er)?|слова|kata",
    Hint.TEXT: r"t|tx|txt|te[xk]s?te?o?|or|po|orth\w*|ortogra\w+|trans[ck]ri\w+|utt|utterances?"
    r"|speech|spch|phrases?|sentences?|äußerung|текст|транскрипция",
    Hint.LANGUAGE: rf"{_ENGLISH}|trans|spanish|espa[ñn]ol|castellano|spa|es|french|fran[cç]ais|fra?"
    r"|portugu[eê]se?|por|german|deutsch|russian|rus?|русский|indonesian?|swahili|tok pisin"
    r"|bislama|chinese|mandarin|japanese|hindi|nepali|arabic|dutch|italian|thai|malay",
}
_PATTERNS = {hint: re.compile(rf"\b(?:{names})\b") for hint, names in _NAMES.items()}
_FLEX_LANGUAGE = re.compile(r"(?<=-(?:txt|gls|pos|msa))-[\w-]+")  # as in "A_word-txt-gow"
_WORD_BREAK = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")


@lru_cache(1024)
def _hint_in(name: str) -> Hint | None:
    spaced = _WORD_BREAK.sub(" ", _FLEX_LANGUAGE.sub("", name)).lower()
    return next((hint for hint, pattern in _PATTERNS.items() if pattern.search(spaced)), None)


def hint_of(tier: Tier) -> Hint | None:
    """Take the hint from the tier's name, or else from the name of its linguistic type."""
    name = tier.short_name
    if tier.participant:
        name = re.sub(rf"(?<![^\W_]){re.escape(tier.participant)}(?![^\W_])", " ", name)
    if not tier.parent:  # "FT" and "M-Spch" name speakers, though "POS" and "IPA" do not
        name = re.sub(r"(?<![^\W_])[A-Z]{1,2}(?![^\W_])", " ", name)
    return _hint_in(name) or _hint_in(tier.type)


def is_in_english(tier: Tier) -> bool:
    name = _WORD_BREAK.sub(" ", f"{tier.short_name} {tier.language}").lower()
    is_named = bool(re.search(rf"\b(?:{_ENGLISH}|ge|fe)\b", name))
    return is_named or is_english(tier.values[:20], otherwise=False)
