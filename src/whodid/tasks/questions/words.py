"""The words of a phrase, as questions and events are compared by them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

from snowballstemmer.porter_stemmer import PorterStemmer

# ruff: noqa: SIM905
PREPOSITIONS = frozenset(
    "about above across after against along among around as at before behind below beneath beside "
    "between beyond by despite during for from in inside into like near of off on onto out outside "
    "over since through throughout to toward towards under until up upon via with within "
    "without".split()
)
PARTICLES = frozenset("up down in out on off over away back".split())
_OPPOSITES = "before after, for against, with without, up down, above below, over under, on off"
OPPOSITE_PREPOSITION = {
    one: other for pair in _OPPOSITES.split(",") for one, other in permutations(pair.split())
}
SUM = re.compile(r"[$£€%]|\b(?:dollars|euros|pounds|percent|per cent|[mb]illion)\b")
BE = frozenset("am is are was were be been being".split())
DO = frozenset("do does did".split())
HAVE = frozenset("have has had".split())
MODALS = frozenset("can could may might must shall should will would".split())
AUXILIARIES = BE | DO | HAVE | MODALS
PRONOUNS = frozenset("he him she her it they them".split())
POSSESSIVES = frozenset("his her its their".split())
# In a question, these stand for any participant at all.
PLACEHOLDERS = PRONOUNS | set(
    "someone somebody something somewhere anyone anybody anything".split()
)

_DETERMINERS = frozenset("a an the this that these those his its their some any".split())
_RELATIVES = frozenset("who whom whose which where when while because".split())
_MINOR_WORDS = (PREPOSITIONS | AUXILIARIES | PLACEHOLDERS | _DETERMINERS | _RELATIVES) | frozenset(
    "and or but not ever also what why how there doing down according mr mrs ms dr".split()
)
# In "a group of tourists" and "the city of Lyon", the second noun too names the thing.
_NAMED_BY_WHAT_FOLLOWS = frozenset(
    "all both most many much several half none each one two three part portion portions number "
    "group team pair couple series lot lots dozens hundreds thousands millions majority rest copy "
    "city town village island islands state country kingdom republic province region "
    "ton tons tonne tonnes kg kilograms g grams mg ml litres liters gallons barrels pounds acres "
    "hectares percent cent amount amounts dose doses piece pieces".split()
)
_INTRODUCES_A_NAME = frozenset("including called named namely such known".split())
_ENDS_NOUN_PHRASE = (
    (PREPOSITIONS - {"of"}) | _RELATIVES | AUXILIARIES | {"that", "and", "but", "or"}
)
_NOUN_PHRASE_WORD = rf"(?!(?:{'|'.join(sorted(_ENDS_NOUN_PHRASE))})\b)[^\s,;:()]{{0,40}}[\w%](?!\w)"
# A pattern for the words up to a punctuation mark, a clause, or a preposition other than "of".
NOUN_PHRASE = rf"{_NOUN_PHRASE_WORD}(?: {_NOUN_PHRASE_WORD}){{0,11}}(?: ?, \d{{4}}\b)?"
_NUMBERS = "two three four five six seven eight nine ten eleven twelve".split()
_YEAR = re.compile(r"(?:1\d|20)\d\d")
_LAST_POSSESSIVE = re.compile(r" ?['’]s?$")
_CLAUSE = re.compile(
    r"(?:to|that|whether|if|how|[a-z]+ing (?:the|an?|his|her|its|their|[A-Z]\w*)) "
)
_TOKEN = re.compile(r"(?:(?<=\w)|(?<=\w ))['’]s\b|(?:(?<=s)|(?<=s ))['’](?= )|[^\W_]+|[,(:;—–]")


@lru_cache(1 << 16)
def stem(word: str) -> str:
    """Return a word's stem, without case or accents, much as the store's full-text index has it.

    The stem of "four" is "4".
    """
    letters = unicodedata.normalize("NFKD", word.lower())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    if bare in _NUMBERS:
        return str(_NUMBERS.index(bare) + 2)
    return str(PorterStemmer().stemWord(bare))  # a stemmer has state, so threads cannot share one


@dataclass(frozen=True, slots=True)
class Term:
    """A word that carries meaning.

    Its `group` numbers the noun phrase that it is in. It is `central` if that noun phrase names
    what the whole phrase stands for. In "Acme's supplier in Lyon", only "supplier" is.
    """

    word: str
    stem: str
    group: int
    central: bool

    @property
    def is_name(self) -> bool:
        return not self.word.islower() or self.stem.isdecimal()  # A number counts as a name.

    @property
    def is_identifier(self) -> bool:
        """Whether it has a digit and is no year, as in "invoice 4471"."""
        return any(map(str.isdecimal, self.stem)) and not _YEAR.fullmatch(self.word)


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    terms: tuple[Term, ...]
    stems: frozenset[str]

    @property
    def head(self) -> Term | None:
        """The last word of its first central noun phrase."""
        central = [term for term in self.terms if term.central] or list(self.terms)
        return next((term for term in reversed(central) if term.group == central[0].group), None)

    @property
    def is_clause(self) -> bool:
        return bool(_CLAUSE.match(self.text + " "))

    def group(self, member: Term) -> list[Term]:
        """Return the terms of the noun phrase that one of them is in."""
        return [term for term in self.terms if term.group == member.group]


@lru_cache(1 << 13)
def phrase_of(text: str) -> Phrase:
    """Split a text into noun phrases at its prepositions, commas and possessives."""
    groups: list[list[str]] = [[]]
    is_central, previous, in_clause = [True], "", False
    for token in _TOKEN.findall(_LAST_POSSESSIVE.sub("", text)):
        word = token.lower()
        is_acronym = len(token) > 1 and token.isupper()  # "IT" and "WHO" are no pronouns
        is_month = token == "May"
        if token[0].isalnum() and (is_acronym or is_month or word not in _MINOR_WORDS):
            if word not in _INTRODUCES_A_NAME:
                groups[-1].append(token)
                previous = word
                continue
            following = True
        elif token[0] in "'’":
            following, is_central[-1] = is_central[-1], False
        elif word in _RELATIVES or (word == "that" and groups[-1]):
            following, in_clause = False, True
        elif word in PREPOSITIONS and groups[-1]:
            names_it = word == "of" and (previous in _NAMED_BY_WHAT_FOLLOWS or previous.isdecimal())
            following = is_central[-1] and names_it
        elif word in ("and", "or"):
            following = is_central[-1]
        elif not token[0].isalnum():  # a name in apposition, or the next in a list
            following = True
        else:
            continue
        groups.append([])
        is_central.append(following and not in_clause)
    terms = tuple(
        Term(word, stem(word), number, is_central[number])
        for number, group in enumerate(groups)
        for word in group
    )
    return Phrase(text, terms, frozenset(term.stem for term in terms))
