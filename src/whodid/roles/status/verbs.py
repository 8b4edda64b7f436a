"""The verb group: the auxiliaries, modal, negation and adverbs that stand before a verb.

They are read from the words, since frames often give a second verb the modal of the first.
"""

# ruff: noqa: SIM905

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from whodid.roles.status.signatures import modifiers
from whodid.text.marks import AWAITS_VERB, awaiting_verb, before_mark

_CONTRACTIONS = {
    **{"n't": "not", "nt": "not", "ca": "can", "wo": "will", "sha": "shall", "'ll": "will"},
    **{"'ve": "have", "'re": "are", "'m": "am", "ai": "is", "-lrb-": "(", "-rrb-": ")"},
}
MODALS = frozenset("will would shall should may might must can could cannot 'd need dare".split())
NEGATIONS = frozenset({"not", "never", "neither", "nor"})
BE = frozenset("be been being am is are was were 's".split())
HAVE = frozenset({"have", "has", "had", "having"})
DO = frozenset({"do", "does", "did"})
TENSED = frozenset("am is are was were 's have has had do does did".split())
_AUXILIARIES = BE | HAVE | DO
_ADVERBS = frozenset(
    "also just still ever even already always often sometimes soon then now first again only yet "
    "hereby thereafter therefore thus either both all each further otherwise please longer well "
    "later once instead rather better seldom however".split()
)
_NOT_ADVERBS = frozenset("apply supply reply comply rely imply fly family italy july ally".split())
_DEGREES = frozenset({"as", "so", "very", "too", "more", "most", "less", "quite"})
_NO_NEGATION_BEFORE = frozenset({"only", "just", "merely"})


@dataclass(slots=True)
class VerbGroup:
    start: int  # of the group, or of the verb if it stands alone
    auxiliaries: tuple[int, ...] = ()  # from the verb backwards
    modal: str | None = None
    negations: tuple[int, ...] = ()
    adverbs: tuple[int, ...] = ()
    has_to: bool = False
    is_tensed: bool = False
    is_inverted: bool = False  # "has Acme paid"


def plain_words(words: Sequence[str]) -> list[str]:
    """The words in lower case, with contractions spelt out."""
    return list(map(_plain_word, words))


@lru_cache(maxsize=1 << 15)
def _plain_word(word: str) -> str:
    lower = word.lower().replace("’", "'")
    return _CONTRACTIONS.get(lower, lower)


def is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and word not in _NOT_ADVERBS)


def verb_group(
    words: Sequence[str],
    verb: int,
    main_verbs: Container[int],
    adjuncts: Mapping[int, int],
    subjects: Mapping[int, int],
) -> VerbGroup:
    """Walk back from a verb. `adjuncts` and `subjects` map the ends of its arguments to starts."""
    group, at, is_past_subject = VerbGroup(verb), verb, False
    negations: tuple[
        int, ...
    ] = ()  # those met since the last word that surely belongs to the group
    while at > 0 and at - 1 not in main_verbs:
        word = words[at - 1]
        is_complete = group.has_to or group.modal is not None
        if word in NEGATIONS or (word == "no" and words[at] == "longer"):
            is_whether_or_not = words[max(at - 3, 0) : at] == ["whether", "or", "not"]
            if words[at] not in _NO_NEGATION_BEFORE and not is_whether_or_not:
                negations += (at - 1,)
            if word == "nor":
                break
        elif word == "first" and group.has_to:  # "the first to pay"
            break
        elif is_adverb(word) or (word in modifiers() and not word.endswith("ed")):
            if not is_past_subject:
                group.adverbs += (at - 1,)
        elif word in _DEGREES and words[at].endswith("ly") and at < verb:  # "not as widely used"
            pass
        elif is_complete:
            break
        elif word == "to" and not is_past_subject:
            group.has_to = True
        elif word in MODALS and _is_modal(words, at - 1):
            group.modal = word
        elif word in _AUXILIARIES:
            group.auxiliaries += (at - 1,)
        elif at in subjects and not (is_past_subject or _is_tensed(words, group)):
            group.negations += negations
            negations, at, is_past_subject = (), subjects[at], True
            continue
        elif not is_past_subject and (start := _before_aside(words, at, adjuncts)) < at:
            at = start
            continue
        else:
            break
        at -= 1
        if not is_past_subject:
            group.start = at
        elif word in MODALS or word in _AUXILIARIES:
            group.start, group.is_inverted = at, True
            if at and words[at - 1] in ("nor", "neither", "never"):
                negations += (at - 1,)
            break
    if group.is_inverted or not is_past_subject:
        group.negations += negations
    if group.modal == "cannot":
        group.modal = "can"
        group.negations += (group.start,)
    group.is_tensed = not group.has_to and (group.modal is not None or _is_tensed(words, group))
    return group


def _is_tensed(words: Sequence[str], group: VerbGroup) -> bool:
    """Whether the group opens with a tensed auxiliary. "Have" may still follow a modal."""
    return bool(group.auxiliaries) and words[group.auxiliaries[-1]] in TENSED


def _is_modal(words: Sequence[str], at: int) -> bool:
    if words[at] in ("need", "dare"):
        return words[at + 1] == "not"
    return not at or words[at - 1] not in ("in", "on", "of", "the", "a", "since", "last", "until")


def _before_aside(words: Sequence[str], at: int, adjuncts: Mapping[int, int]) -> int:
    """Step over what parts a verb from its auxiliary: a list's colon and mark, or an adjunct."""
    if at not in adjuncts and words[at - 1].isalpha():
        return at
    start = before_mark(words, at)
    if (end := awaiting_verb(words, start)) is not None:
        return end
    start -= words[start - 1] in (",", ":") and start > 0
    start = adjuncts.get(start, start)
    start -= words[start - 1] == "," and start > 0
    before = words[start - 1] if 0 < start < at else ""
    return start if before in AWAITS_VERB or before in _AUXILIARIES or is_adverb(before) else at
