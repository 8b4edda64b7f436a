"""Splitting words: English as the English Web Treebank does, other languages more sparingly."""

# ruff: noqa: SIM905

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

import regex

from whodid.text.abbreviations import is_abbreviated_before
from whodid.text.scripts import is_unsplit, segmented
from whodid.text.typesetting import INSIDE_A_WORD, origins, plain

# These go before a name, so their full stop ends no sentence.
TITLES = frozenset(
    "mr mrs ms mx messrs mme dr drs prof rev fr gen col lt maj capt sgt cpl pvt adm cmdr gov sen "
    "pres hon mt vs v cf e.g i.e eg ie viz approx attn p.s".split()
)
_ABBREVIATIONS = TITLES | frozenset(
    "etc inc co corp ltd bros jr sr esq ph.d dept univ assn govt ave blvd rd apt ste al esp ext "
    "tel misc oz lb lbs yrs hrs vol vols pp ch jan feb apr jun jul aug sep sept oct nov dec mon "
    "tue tues thu thur thurs fri calif fla st ft rep reps".split()
)
_INITIALS = regex.compile(r"(?:\p{L}\.)+\p{L}|[^\P{Lu}I]")

# These are the abbreviations of other languages that a capital often follows.
_OTHER_ABBREVIATIONS = frozenset(
    "dr prof mr mrs st nr ca bzw vgl sog ggf evtl inkl mio mrd hr esim mm ns ks vrt sr sra dra "
    "sig mme ул св проф डॉ प्रो".split()
)
_LONGEST_ABBREVIATION = 4
# German capitalizes the noun after an ordinal, so only the word before tells it from a number.
_BEFORE_ORDINAL = regex.compile(r"(?i)(?<=\b(?:am|im|vom|zum|zur|beim|de[mnrs]|die|das)\s)")
_ELISION = r"(?i:[cdjlmnst]|(?:jus|lors|puis)?qu|(?:d[ae]|ne|a|su)ll|un)['’](?=\p{L})"

_PREFIXES = (
    "e|x|anti|arch|bi|co|counter|cross|de|eco|ex|extra|hyper|inter|intra|macro|micro|mid|mini|mis"
    "|multi|neo|non|over|pan|post|pre|pro|pseudo|psycho|quasi|re|semi|socio|sub|super|tri|ultra|un"
    "|vice"
)
_UNITS = "[ap]m|[kmb]|bn|[mck]m|ft|[mk]g|lbs?|oz|ml|mph|[kmg]?hz|[kmgt]b|hrs?|mins?|yrs?|x"
_APOSTROPHE = "['’`´]"
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*+"
_INNER_MARK = (
    r"[-‐‑'’_·]"
    r"|(?<=[\p{Lu}\d]|\b\p{L}{2,3}):(?=\p{Ll})"  # an ending, as in the Finnish "EU:n"
    r"|(?<=\d)[.,:/٫٬](?=\d)"
    r"|\.(?=\p{Ll}|\p{Lu}\.)"
    r'|(?<=\p{Hebrew})["״׳](?=\p{Hebrew})'  # acronyms and foreign sounds
    r"|[՛՜՞]"  # Armenian puts these on the stressed vowel
)
_END = r"(?![\p{L}\p{N}\p{M}])"
_FACE = rf">?[:;=]['-]?(?:\)++|\(++|[DPp/|]){_END}|<3{_END}|\^_*\^|-_+-"
FACE = regex.compile(rf"{_FACE}|\p{{Emoji_Presentation}}.*|.[\ufe0f\u200d\p{{Emoji_Modifier}}].*")

# What may fail after a long look ahead is bounded, so that time stays linear.
_ADDRESS = r"""
    (?i:(?:https?|ftp)://|www\.|mailto:)
        (?:[.,;:!?'*]{0,9}+(?:[^.,;:!?'*<>"“”‘’…—()\[\]\p{Extended_Pictographic}]
                               |\([\w%.,-]{0,99}\)))++
    | \w[\w.%+-]{0,63}+@\w++(?:[.-]\w++)*+
    | (?<!\w)[@\#]\p{L}\w*+
"""
_SYMBOL = rf"""
    -(?i:[lr][rsc]b)-  # a treebank's bracket
    | (?<!\d){_FACE}
    | [.!?…]++ | (?P<run>[-=*_+~<>\#,'’‘`$])(?P=run)++ | -> | <-
    | \p{{Regional_Indicator}}{{2}}  # a flag; \X would count back through a run of them
    | \X
"""
_PIECE = regex.compile(
    rf"""
    {_ADDRESS}
    | (?:\d{{1,3}}[-/])?(?:\d{{3}}-)?\d{{3}}-\d{{4}}{_END}           # telephone numbers
    | (?:\d{{5}}-\d{{4}}|\d{{4}}-\d\d-\d\d|\d\d?-\d\d?-\d{{2,4}}){_END}  # postcodes and dates
    | (?:\d++(?:[.:/]\d++|,\d{{3}}(?!\d)){{0,9}}+|(?<![\w.])\.\d++)
        (?:{_APOSTROPHE}?s{_END}|{_END}|(?=(?i:{_UNITS}|[ap]\.m){_END}))
    | (?<!\w)(?:['’](?i:s|m|d|ll|re|ve|em|\d\ds?)|(?i:[bw]/[co]|w/|n/a|c/o)){_END}
    | (?P<word>
        (?i:(?:{_PREFIXES})[-‐‑](?=\p{{L}}|\d))*+
        {_LETTERS}
        (?:(?:{_APOSTROPHE}|_++|(?<=\b\p{{L}}{{1,2}})&(?=\p{{L}}{{1,2}}\b)
             |\.(?!\p{{Lu}}\p{{Ll}}|(?<=\p{{Ll}}{{2}}\.)(?:[AI]\b|\d))){_LETTERS})*+
        (?:(?<=\b[CF])(?:\+\+|\#))?
      )
    | {_SYMBOL}
    """,
    regex.VERBOSE,
)
# A hyphen at either end stands for the rest of a compound: "Ein- und Ausgang".
_OTHER_PIECE = rf"""
    {_ADDRESS}
    | {_ELISION}
    | (?:^-(?=\p{{Ll}})|%:(?=\p{{Ll}}))?
        {_LETTERS}(?:(?:{_INNER_MARK}){_LETTERS})*+(?:[׳՛՜՞]|(?<=\p{{L}})-(?=,?$))?
    | {_SYMBOL}
"""
_CLITIC = regex.compile(rf"(?i)(?<=.)(?:n{_APOSTROPHE}t|{_APOSTROPHE}(?:s|m|d|ll|re|ve))$")
_MOST_CLITICS = 3  # as in "shouldn't've"
_FUSED = {
    pair.replace("|", ""): pair.index("|")
    for pair in "can|not gon|na wan|na got|ta out|ta do|nt does|nt did|nt ca|nt wo|nt ai|nt is|nt "
    "are|nt was|nt were|nt has|nt have|nt had|nt would|nt could|nt should|nt i|m i|ve you|re "
    "you|ve they|re that|s there|s what|s he|s she|s".split()
}
# Colour codes, white space (Ethiopic's too), controls and direction marks belong to no word.
_VISIBLE = r"[^\s\p{Cc}\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\u1361]++"
_CHUNK = regex.compile(
    r"\x1b\[[\d;]{0,20}m(*SKIP)(*FAIL)"
    rf"|{_VISIBLE}(?:{INSIDE_A_WORD}{_VISIBLE})*+"
)
_ASCII_CHUNK = re.compile("[!-~]+")  # This matches the same in ASCII text, and is quicker.
_NEXT = regex.compile(r"\s{1,9}(\S)")
_LONGEST_CACHED = 40
_LOOK_AHEAD = 20  # characters


def given_abbreviations(given: Iterable[str] | None) -> frozenset[str]:
    """Normalize a user's abbreviations: letter case and the last full stop make no difference."""
    words = given.replace(",", " ").split() if isinstance(given, str) else given or ()
    return frozenset(word.strip().lower().removesuffix(".") for word in words)


def split_words(
    line: str, abbreviations: frozenset[str] = frozenset(), *, english: bool
) -> Iterator[tuple[int, int, str]]:
    """Yield each word's start, end and plain form. An abbreviation keeps its full stop."""
    is_simple = line.isascii() and "\x1b" not in line
    has_runs = is_unsplit(line)
    for match in (_ASCII_CHUNK if is_simple else _CHUNK).finditer(line):
        written, start = match[0], match.start()
        if is_simple and written.isalpha() and written.lower() not in _FUSED:
            yield start, match.end(), written  # as most are, and no rule splits them
            continue
        chunk = written if is_simple else plain(written)
        split = _cached_split if len(chunk) <= _LONGEST_CACHED else _split_chunk
        words = segmented(split(chunk, english)) if has_runs else split(chunk, english)
        if abbreviations and "." in words:
            words = _with_stops_kept(words, abbreviations)
        if len(words) > 1 and words[-1] == "." and _keeps_stop(words[-2], match, english):
            words = (*words[:-2], words[-2] + ".")
        if chunk == written:
            for word in words:
                yield start, (start := start + len(word)), word
            continue
        places, at = origins(written), 0
        for word in words:
            yield start + places[at], start + places[(at := at + len(word)) - 1] + 1, word


def _with_stops_kept(words: tuple[str, ...], abbreviations: frozenset[str]) -> tuple[str, ...]:
    joined: list[str] = []
    for word in words:
        if word == "." and joined and joined[-1].lower() in abbreviations:
            joined[-1] += word
        else:
            joined.append(word)
    return tuple(joined)


def is_prefix(word: str) -> bool:
    """Return whether a word is an English prefix that stays joined to what follows its hyphen."""
    return word.lower() in _PREFIXES.split("|")


def _keeps_stop(word: str, chunk: re.Match[str] | regex.Match[str], english: bool) -> bool:
    """Return whether a chunk's last word is an abbreviation or an ordinal, judging by context."""
    line = chunk.string
    if english:
        return is_abbreviated_before(word, line[chunk.end() : chunk.end() + _LOOK_AHEAD])
    if word.lower() in _OTHER_ABBREVIATIONS or _INITIALS.fullmatch(word):
        return True
    if not (word[-1].isalnum() and (after := _NEXT.match(line, chunk.end()))):
        return False
    if len(word) > _LONGEST_ABBREVIATION:
        return False
    if word.isdecimal():
        return after[1].islower() or bool(
            len(word) < 3 and _BEFORE_ORDINAL.match(line, chunk.start())
        )
    return after[1].islower() or (len(word) == 1 and word.islower())


@cache
def _other_piece() -> regex.Pattern[str]:
    return regex.compile(_OTHER_PIECE, regex.VERBOSE)  # which is slow, and English does not need


def _split_chunk(chunk: str, english: bool) -> tuple[str, ...]:
    if not english:
        return tuple(match[0] for match in _other_piece().finditer(chunk))
    words: list[str] = []
    for match in _PIECE.finditer(chunk):
        piece = match[0]
        if match["word"]:
            words += _without_clitics(piece)
        elif piece in (".", ".?", ".!") and words and _is_abbreviation(words[-1]):
            words[-1] += "."
            words += piece[1:]
        else:
            words.append(piece)
    return tuple(words)


_cached_split = lru_cache(maxsize=1 << 14)(_split_chunk)


def _is_abbreviation(word: str) -> bool:
    return word.lower() in _ABBREVIATIONS or bool(_INITIALS.fullmatch(word))


def _without_clitics(word: str) -> list[str]:
    if word != "IM" and (cut := _FUSED.get(word.lower())):
        return [word[:cut], word[cut:]]
    clitics: list[str] = []
    while len(clitics) < _MOST_CLITICS and not word.isalnum() and (match := _CLITIC.search(word)):
        word = word[: match.start()]
        clitics.insert(0, match[0])
    return [word, *clitics]
