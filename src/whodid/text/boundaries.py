"""Finding where sentences end: at punctuation, and at line breaks that are not just wrapping."""

# ruff: noqa: SIM905

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from whodid.text.marks import BULLETS, COUNTER, FIRST_COUNTERS, awaiting_verb, follows, is_counter
from whodid.text.words import FACE, TITLES

# Words that are capitalized only at the start of a sentence.
_OPENERS = frozenset(
    "A After All Also Although An And Any Are As At Because But By Can Could Did Do Does For From "
    "He Her Here His How However If In Is It Its Just Let Many Most My No Not Now On Our Please "
    "She Since So Some Thank Thanks That The Their Then There These They This Those To We What "
    "When Where Which While Who Why With Would Yes Yet You Your".split()
)
_LETTERED = frozenset(
    "annex appendix attachment exhibit figure option phase schedule section table vitamin".split()
)
_UNFINISHED = regex.compile(r"(?:\b(?:an?|the|of|and|or|but|my|your|our|their|its|than)|\w-)$")
_SURE_STOPS = "。！？｡؟۔।॥։።፧\u037e"  # These stops of other scripts have no second use.
_STOP = regex.compile(rf"[.!?…{_SURE_STOPS}]+")
_STOP_IN_LINE = regex.compile(rf"""[.!?{_SURE_STOPS}]["'”’)]*+(?!\S)""")
_TYPED_STOP = regex.compile(r"\p{Greek}{2};|\p{Armenian}{2}:")  # as keyboards give those two
_LIST_ITEM = regex.compile(r"\s*+(?:[-*+•◦▪‣]|\#{1,6}|\(?\d\d?[.)]|\(?[a-z]\))\s")
# Wrapped text may open a line with these too, so they mark an item only after another, or a pause.
_LIKELY_ITEM = regex.compile(
    rf"\s*+(?:[{BULLETS}]|\(?{COUNTER}[.)]|\d{{1,3}}(?:\.\d{{1,3}}){{2,}}\.?)\s"
)
_BEFORE_ITEM = regex.compile(r"(?:[:;]|[;,] (?:and|n?or))$")
_HEADING = regex.compile(r"#{1,6}\s")
_LABEL = regex.compile(r"\s*+(?:\S.{0,40}?(?::\s|\s\s|\t|\s-\s)|[-*+•◦▪‣]\s|\(?\w\w?[.)]\s)\s*+")
_CLOSERS = frozenset([*")]}”’»」』）", "-RRB-", "-RSB-", "-RCB-", "-rrb-", "-rsb-", "-rcb-"])
_TWO_WAY = frozenset("“«”»")  # what opens a quotation in one language closes it in another
_QUOTES = frozenset(['"', "'", "''"])
_BACKTICKS = {"'": "`", "''": "``"}
_NARROWEST_PAGE = 30  # below this, a line's length says nothing about wrapping
_WIDEST_PAGE = 200  # above this, a line is a paragraph
_FEWEST_WRAPPED = 3  # words in a line that a hanging indent carries on
_LONGEST_TRAIL = 8  # closing marks and emoji after a full stop
_BRACKETS = {"(": ")", "[": "]"}
_LONGEST_ASIDE = 120  # words; a bracket that stays open longer is taken for a slip
_LONGEST_RUN_UP = 32  # words before a list that tell whether its items are verbs
_FULL = 0.75  # the share of the page that a wrapped line and its next word fill


class Word(NamedTuple):
    """A word of raw text. `text` is its plain form, and `gap` is the text since the last word.

    `opens` means that the layout starts a sentence here.
    """

    text: str
    written: str
    start: int
    line: int
    gap: str
    opens: bool


def opening_lines(lines: Sequence[str]) -> Iterator[bool]:
    """Yield, for each line of a paragraph but the first, whether it must start a sentence."""
    lines = [line.rstrip() for line in lines]
    width = max(map(len, lines))
    firsts = [next(iter(line.split(maxsplit=1)), "") for line in lines]
    full = [
        len(line) + 1 + len(first) > _FULL * width and width <= _WIDEST_PAGE
        for line, first in zip(lines, firsts[1:], strict=False)
    ]
    stops = sum(bool(_STOP_IN_LINE.search(line)) for line in lines)
    lower = sum(first[:1].islower() for first in firsts[1:])
    if len(lines) <= 3:
        listed = not stops and (not lower or firsts[0][:1].islower())
    else:
        mostly_full = width >= _NARROWEST_PAGE and sum(full) >= 0.8 * len(full)
        capitalized = 4 * lower < len(full)
        unpunctuated = 8 * stops < len(lines)
        listed = (capitalized and (unpunctuated or not mostly_full)) or (
            unpunctuated and not (mostly_full and stops)
        )
    hanging = 0  # the indent of the lines that carry on the one above them
    for (above, line), first, filled in zip(pairwise(lines), firsts[1:], full, strict=True):
        was_hanging, hanging = hanging, _hanging_indent(above, line, hanging, filled=filled)
        if _LIST_ITEM.match(line) or _HEADING.match(above) or _is_likely_item(above, line):
            yield True
        elif hanging or _UNFINISHED.search(above[-8:]):
            yield False
        elif _indent(line) < was_hanging:
            yield True
        elif listed:
            yield not (above.endswith(",") and first not in _OPENERS)
        elif first[:1].islower():
            yield False
        elif width < _NARROWEST_PAGE:
            yield first in _OPENERS
        else:
            yield not filled


def _is_likely_item(above: str, line: str) -> bool:
    if not _LIKELY_ITEM.match(line):
        return False
    return bool(_BEFORE_ITEM.search(above[-8:]) or _LIKELY_ITEM.match(above))


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def _hanging_indent(above: str, line: str, hanging: int, *, filled: bool) -> int:
    """Return the line's indent if it continues the line above, and otherwise 0.

    The short lines of an outline do not continue each other.
    """
    indent = _indent(line)
    if not indent or not filled or (indent != hanging and indent <= _indent(above)):
        return 0
    label = _LABEL.match(above)
    if label and len(label[0].expandtabs()) == indent:
        return indent if len(above[label.end() :].split()) >= _FEWEST_WRAPPED else 0
    is_wrapped = len(above.split()) >= _FEWEST_WRAPPED and not above.endswith(":")
    if indent == hanging:
        return indent if is_wrapped else 0
    is_long = is_wrapped and len(above) >= _NARROWEST_PAGE
    return indent if is_long and line.lstrip()[:1].islower() else 0


def in_brackets(words: Iterable[Word]) -> Iterator[tuple[Word, int | None]]:
    """Pair each word with the offset of the innermost bracket that is open before it, or None.

    A bracket counts only if it is closed soon, so words are held back while one is open.
    """
    held: list[Word] = []
    brackets: list[int | None] = []  # There is one for each held word.
    unclosed: list[int] = []  # places in `held`
    for word in words:
        if held and (not unclosed or word.opens or len(held) > _LONGEST_ASIDE):
            yield from zip(held, brackets, strict=True)
            held, brackets, unclosed = [], [], []
        if not held and word.text not in _BRACKETS:
            yield word, None
            continue
        held.append(word)
        brackets.append(None)
        if word.text in _BRACKETS:
            unclosed.append(len(held) - 1)
        elif word.text == _BRACKETS[held[unclosed[-1]].text]:
            opening = unclosed.pop()
            inside = brackets[opening + 1 :]
            brackets[opening + 1 :] = [held[opening].start if b is None else b for b in inside]
    yield from zip(held, brackets, strict=True)


def ends_before(words: Sequence[Word], word: Word, after: Word | None) -> bool:
    """Return whether punctuation ends the sentence `words` before `word`. `after` is next."""
    last = words[-1].text
    if last.isalnum() or last == "," or (last[-1].isalnum() and len(last) > 2):
        return False
    stop = len(words) - 1
    while stop > max(0, len(words) - _LONGEST_TRAIL) and _trails(words[stop]):
        stop -= 1
    mark, first = words[stop].text, word.text[0]
    if not _STOP.fullmatch(mark):
        if stop and _TYPED_STOP.fullmatch(words[stop - 1].text[-2:] + mark):
            return first.isupper()
        if FACE.fullmatch(last):
            return stop > 0 and first.isupper() and word.text in _OPENERS
        if not is_abbreviation(mark) or mark[:-1].lower() in TITLES:
            return False
        if mark.lower() == "etc." or _is_letter_as_label(words, stop):
            return first.isupper()
        return word.text in _OPENERS and not (len(mark) == 2 and word.text == "A")
    if stop == 0 or (mark == "." and _is_counter_of_item(words, stop - 1, word)):
        return False
    if first in ",;:" and not FACE.fullmatch(word.text):
        return False
    if _STOP.fullmatch(word.text) or _closes(words, word, after):
        return False
    if mark[-1] in _SURE_STOPS:
        return True
    if not word.gap:
        return word.text.istitle() and ".." not in mark
    if "\n" in word.gap or "\r" in word.gap:
        return not first.islower() or (mark == last and ".." not in mark)
    is_spaced_ellipsis = mark == words[stop - 1].text == "."
    if ".." in mark or "…" in mark or is_spaced_ellipsis:
        return first.isupper()
    if last != mark and not FACE.fullmatch(last):  # as in: "Why?" she asked.
        return not first.islower() and (mark == "." or not _is_speaker(word, after))
    return True


def _is_letter_as_label(words: Sequence[Word], at: int) -> bool:
    """Return whether a letter is a label, as in "Exhibit B.", and not a name's initial."""
    if len(words[at].text) != 2 or at < 2:
        return False
    second_last, last = words[at - 2].text, words[at - 1].text
    is_one_of_two = last in ("and", "or") and len(second_last) == 1 and "A" <= second_last < "I"
    return is_one_of_two or last.lower() in _LETTERED


def _is_counter_of_item(words: Sequence[Word], at: int, following: Word) -> bool:
    """Return whether the word before a full stop numbers an item, as in "1. Pay"."""
    counter = words[at].text
    if at == 0:
        return counter.isdecimal() or (counter.islower() and bool(is_counter(counter)))
    before = " ".join(word.text for word in words[max(at - 2, 0) : at])
    is_first = before.endswith(":") and counter in ("1", "a", "i") and following.text.islower()
    is_next = not before.endswith(":") and _BEFORE_ITEM.search(before) and ";" in before
    return bool(is_first or (is_next and is_counter(counter)))


def is_abbreviation(word: str) -> bool:
    return word.endswith(".") and word[0].isalpha()


def _trails(word: Word) -> bool:
    text = word.text
    if text in _TWO_WAY and not word.gap:
        return True
    return text in _CLOSERS or text in _QUOTES or bool(FACE.fullmatch(text))


def _closes(words: Sequence[Word], word: Word, after: Word | None) -> bool:
    """Return whether a word after a full stop still belongs to that sentence."""
    if word.text in _TWO_WAY and after and not after.gap and after.text[0].isalnum():
        return False
    if word.text not in _QUOTES:
        return _trails(word) and not ("\n" in word.gap or "\r" in word.gap)
    if not word.gap:
        return True
    stands_alone = after is None or bool(after.gap) or after.opens
    texts = [earlier.text for earlier in words]
    if word.text == "''" and "\n" not in word.gap:  # a treebank opens with ``, maybe sentences ago
        return stands_alone
    is_open = _BACKTICKS.get(word.text) in texts or texts.count(word.text) % 2 == 1
    return stands_alone and is_open


def _is_speaker(word: Word, after: Word | None) -> bool:
    verbs = ("said", "asked", "cried", "shouted", "replied")
    return word.text not in _OPENERS and after is not None and after.text in verbs


class RunInList:
    """A finder of the items in "shall not: (a) smoke; (b) sing", which each become a sentence.

    A model misses many verbs and subjects in such a sentence, and few in an item that it reads
    behind its lead-in (lists.py). Only lists of verbs are cut.
    """

    def __init__(self) -> None:
        self.counter: str | None = None  # This is the last item's counter, while a list is open.

    def opens_item(self, words: Sequence[Word], word: Word, after: Word | None) -> bool:
        """Return whether a word after the sentence `words` begins an item's mark."""
        if after is None or after.gap or not word.gap:
            return False
        counter = after.text if word.text == "(" else word.text
        if not (word.text == "(" or after.text in ".)") or not is_counter(counter):
            return False
        texts = [earlier.text.lower() for earlier in words[-_LONGEST_RUN_UP:]]
        if counter in FIRST_COUNTERS and _leads_to_verbs(texts, is_bracketed=word.text == "("):
            self.counter = counter
            return True
        last = texts[-2] if texts[-1] in ("and", "or", "nor") and len(texts) > 1 else texts[-1]
        is_parted = texts[-1] in (",", "and", "or", "nor") and last != ")"
        if self.counter and (last == ";" or (is_parted and follows(counter, self.counter))):
            self.counter = counter
            return True
        return False


def _leads_to_verbs(texts: Sequence[str], *, is_bracketed: bool) -> bool:
    """Return whether a list of verbs can follow. A colon tells "to: 1. pay" from "rose to 1."."""
    if texts[-1] != ":" and not is_bracketed:
        return False
    return texts[-2:] == ["from", ":"] or awaiting_verb(texts, len(texts)) is not None
