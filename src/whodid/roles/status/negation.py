"""Negation that stands in an argument: "nobody paid", "paid no rent", "at no time"."""

# ruff: noqa: SIM905

from collections.abc import Container, Sequence

from whodid.core.sentence import Span
from whodid.roles.status.clauses import PREPOSITIONS, Clause, Part

_NEGATIVE_PRONOUNS = frozenset("no nobody noone no-one none nothing neither nowhere".split())
_NEGATIVE_WORDS = _NEGATIVE_PRONOUNS | {"not"}
_NOT_NEGATIVE = frozenset("but less fewer more later earlier sooner doubt matter wonder .".split())
_NEGATIVE_ADJUNCTS = frozenset(
    "circumstances circumstance event case point stage way means account occasion condition".split()
)


def negative_words(
    words: Sequence[str], clause: Clause, counted: Sequence[int], clausal: Container[Span]
) -> tuple[int, ...]:
    """The places of the words that negate a clause, less those `counted` for its governor.

    A `clausal` argument negates its own verb instead, as in "said nothing happened".
    """
    governor = clause.governor
    if clause.form == "noun":
        marks = (part.start for part in clause.parts if part.role == "ARGM-NEG")
        start = next(marks, clause.start)
        is_negative = words[start] == "no" and start < clause.index
        is_counted = clause.link == "noun" and (
            start in counted or "longer" in words[start : start + 2]
        )
        return (start,) if is_negative and not is_counted else ()
    found, nouns = [], []
    for part in clause.parts:
        if part.role == "ARGM-PRR" and not clause.aliases:
            nouns.append(part.start)
        if _NEGATIVE_WORDS.isdisjoint(words[part.start : part.start + 2]):
            continue
        at = _negative_word(words, part)
        if at is None or at in counted or part.span in clausal:
            continue
        is_governors = governor and clause.form != "that" and at < governor.index
        is_antecedent = clause.link == "modifier" and at < clause.index and clause.within
        if not is_governors and not is_antecedent:
            found.append(at)
    # "Made no payment" has a light verb, whether or not the noun has a frame.
    for noun in {*clause.aliases, *nouns}:
        found += [at for at in range(clause.index + 1, noun) if words[at] == "no"]
    return tuple(set(found))


def _negative_word(words: Sequence[str], part: Part) -> int | None:
    at = part.start + (words[part.start] in PREPOSITIONS and part.start < part.last)
    word, following = words[at], words[at + 1] if at < part.last else ""
    if part.role == "ARGM-NEG":  # "no promise was made", where the frame is the noun's
        return at if word == "no" and not following and part.clause.aliases else None
    if not part.is_core:  # "at no time" negates, but "at no cost" and "in no time" do not
        is_never = following in _NEGATIVE_ADJUNCTS or (words[part.start], following) == (
            "at",
            "time",
        )
        return at if word == "nowhere" or (word == "no" and is_never) else None
    if word == "not":
        return at if following in ("a", "one", "even") and at < part.clause.index else None
    is_answer_or_number = word == "no" and (not following or following[0].isdigit())
    is_answer_or_number |= at > part.clause.index and words[at - 1] in ('"', "“")
    is_negative = word in _NEGATIVE_PRONOUNS and following not in _NOT_NEGATIVE
    return at if is_negative and not is_answer_or_number else None
