"""Judging whether a participant is the sort of thing asked for, as in "which valve"."""

from whodid.tasks.questions.frames import Mention
from whodid.tasks.questions.words import Phrase, phrase_of, stem

_NOUNS_OF_TYPE = {
    "person": "person people man men woman women individual employee worker official officer "
    "technician engineer manager executive director author writer player doctor judge lawyer "
    "president minister leader politician scientist",
    "organization": "organization organisation company firm business corporation bank agency "
    "university institution department team club charity",
    "place": "place location site city town village region island area",
}
_TYPE_OF_NOUN = {stem(n): kind for kind, nouns in _NOUNS_OF_TYPE.items() for n in nouns.split()}
# So many things are one of these that the documents need not say so.
_GENERAL_NOUNS = (
    "thing item object kind sort type one part component equipment device machine tool product "
    "good material substance food animal document event action problem issue fault subject topic "
    "disease language amount price party group else exactly"
)
_GENERAL = frozenset(map(stem, _GENERAL_NOUNS.split())) | set(_TYPE_OF_NOUN)
_UNSTATED, _OTHER_TYPE = 0.85, 0.6


def category_fit(sought: Phrase, mention: Mention) -> float:
    """Score how well a participant answers "which bank", where `sought` is "bank".

    Acme may be a bank, though no sentence says so, but "the pump" is no valve.
    """
    if sought.head is None or any(sought.head.stem in p.stems for p in mention.phrases):
        return 1.0
    if mention.type and (wanted := _TYPE_OF_NOUN.get(sought.head.stem)):
        return 0.95 if mention.type == wanted else _OTHER_TYPE
    is_general = sought.head.stem in _GENERAL or bool(sought.stems & {"kind", "sort", "type"})
    return _UNSTATED if is_general or not _says_what_it_is(mention) else 0.0


def _says_what_it_is(mention: Mention) -> bool:
    """Return whether a mention names its category, as "Pump 3" does and "Acme" does not."""
    phrase = phrase_of(mention.name)
    if phrase.head is None:
        return False
    group = phrase.group(phrase.head)
    is_numbered = phrase.head.word.isdecimal() and len(group[0].word) > 2 and len(group) > 1
    return is_numbered or not phrase.head.is_name
