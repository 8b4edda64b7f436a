"""A question's grammar: what it asks for, and the statements that it could be turned into.

Models learn mostly from statements. So "What did Acme buy?" is also labelled as "Acme did buy
something", where the placeholder has the role that is asked for.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.roles.rolesets import AUXILIARY_SENSES, Rolesets
from whodid.tasks.questions.rephrasing import in_usual_words
from whodid.tasks.questions.words import AUXILIARIES, BE, DO, HAVE, MODALS, PREPOSITIONS
from whodid.tasks.store.writing import storable
from whodid.text.sentences import split_text

WHO, WHAT, HOW_MANY, YES_OR_NO = "who", "what", "how many", "yes or no"
WHEN, WHERE, WHY, HOW, HOW_LONG, HOW_MUCH = "when", "where", "why", "how", "how long", "how much"
HOW_OFTEN, WHAT_TO_DO = "how often", "what to do"
AMOUNT_KINDS = (HOW_MANY, HOW_MUCH)
PARTICIPANT_KINDS = (WHO, WHAT, *AMOUNT_KINDS)
LONGEST_QUESTION = 500  # characters

_KINDS = {
    **{"who": WHO, "whom": WHO, "what": WHAT, "which": WHAT, "whose": WHAT},
    **{"when": WHEN, "where": WHERE, "why": WHY, "how": HOW},
}
_TWO_WORD_KINDS = {
    **{"how many": HOW_MANY, "how much": HOW_MUCH, "how long": HOW_LONG, "how often": HOW_OFTEN},
    **{"how come": WHY, "what reason": WHY, "what way": HOW},
    **{
        f"{word} {unit}": WHEN
        for word in ("what", "which")
        for unit in ("time", "date", "day", "month", "year")
    },
}
_IN_FULL = {"ca": "can", "wo": "will", "sha": "shall", "n't": "not", "'s": "is", "'re": "are"}
# A participle with an object, as in "Who's bought the mill".
_PERFECT = re.compile(
    rf"[a-z]+(?:ed|en|ght|ld|ilt|ade|aid|ent|ot) (?!(?:{'|'.join(PREPOSITIONS)}) )"
)
# As in "What did the board decide to do", but not "What was the board doing".
_ACTION = re.compile(
    r"(?i)(what \w+ .+ \w+(?= to do$)|what (?:did|does|do) .+ \w+) (?:to do|doing)"
)
_NEGATIONS = frozenset({"not", "never"})
_HEARSAY = frozenset({"allegedly", "reportedly", "supposedly"})
_MOST_STATEMENTS = 3


class Statement(NamedTuple):
    """Words to label, with the index of the placeholder and of the main verb, where known."""

    words: tuple[str, ...]
    gap: int | None
    verb: int | None = None
    subject_length: int = 0  # how many of the first words are the subject, where it was moved


@dataclass(frozen=True)
class Wording:
    """A question's words, from its question word or its auxiliary on, and without any "not"."""

    kind: str
    words: tuple[str, ...]
    asking: int  # how many of the first words ask: 1 for "who" and 2 for "how many", or else 0
    preposition: str | None  # as in "To whom"
    is_negated: bool
    allows_hearsay: bool  # as "Who allegedly paid" does

    @property
    def as_asked(self) -> Statement:
        words = (*filter(None, [self.preposition]), *self.words, "?")
        gap = int(bool(self.preposition)) if self.asking else len(self.words) - 1
        return Statement(_capitalized(words), None if self.kind == YES_OR_NO else gap)

    def end_of_asking(self, labelled: Sentence) -> int:
        """Find where "Which company" ends, given the frames of the question as it was asked."""
        takes_nouns = self.kind in PARTICIPANT_KINDS and self.kind != WHO and self.asking
        if not takes_nouns:
            return self.asking
        shift = int(bool(self.preposition))
        verbs = {
            frame.predicate.index - shift
            for frame in labelled.frames or ()
            if any(a.span and a.span[0] <= shift < a.span[1] for a in frame.arguments)
        }
        for index in range(self.asking, len(self.words)):
            if index in verbs or self.words[index].lower() in AUXILIARIES:
                return index
        return self.asking + (self.words[0].lower() != "what")

    def auxiliary(self, start: int) -> str | None:
        word = self.words[start].lower() if start < len(self.words) else None
        return word if word in AUXILIARIES else None

    def statements(self, start: int, labelled: Sentence, rolesets: Rolesets) -> Iterator[Statement]:
        """Yield the statements for a question whose asking words end at `start`."""
        auxiliary, rest = self.auxiliary(start), self.words[start:]
        placeholder = "someone" if self.kind == WHO else "something"
        asks_for_participant = self.kind in PARTICIPANT_KINDS
        may_ask_for_subject = asks_for_participant and not self.preposition
        if self.kind != YES_OR_NO and not self.asking:
            return  # it has the order of a statement already
        if auxiliary is None:
            words = (placeholder, *rest) if may_ask_for_subject else rest
            yield _statement(words, 0 if may_ask_for_subject else None, int(may_ask_for_subject))
            return
        shift = start + bool(self.preposition)
        found = {
            frame.predicate.index - shift
            for frame in labelled.frames or ()
            if frame.predicate.sense not in AUXILIARY_SENSES
        }
        for verb in _possible_verbs(rest, found, rolesets)[:_MOST_STATEMENTS]:
            chain = verb  # This moves back over any auxiliaries and adverbs before the verb.
            while chain > 1 and _is_in_verb_chain(rest[chain - 1].lower()):
                chain -= 1
            if chain == 1:
                if may_ask_for_subject:
                    yield _statement((placeholder, *rest), 0, verb + 1)
                continue
            words = (*rest[1:chain], auxiliary, *rest[chain:])
            if asks_for_participant:
                statement = self._with_placeholder(words, verb, placeholder)
            else:
                statement = _statement(words, None, verb)
            yield statement._replace(subject_length=chain - 1)
        if auxiliary not in MODALS and may_ask_for_subject:  # it may be the main verb
            yield _statement((placeholder, *rest), 0, 1)
        elif auxiliary in BE and self.kind != YES_OR_NO:
            yield _statement((*rest[1:], auxiliary, "there"), None, len(rest) - 1)

    def _with_placeholder(self, words: tuple[str, ...], verb: int, placeholder: str) -> Statement:
        """Put the placeholder where the question word was taken from."""
        if self.preposition:
            return _statement((*words, self.preposition, placeholder), len(words) + 1, verb)
        after = [word.lower() for word in words[verb + 1 :]]
        stranded = [
            index + 1
            for index, word in enumerate(after)
            if word in PREPOSITIONS and all(w in PREPOSITIONS for w in after[index + 1 : index + 2])
        ]
        if stranded:
            place = stranded[-1]
        elif after[-2:-1] == ["to"] and after[-1].islower() and words[-1].islower():
            place = len(after)  # as in "What did Acme promise to pay?"
        elif self.kind != WHO:  # a thing follows a person, as in "What did Ann give Bo?"
            place = next((k for k, word in enumerate(after) if word in PREPOSITIONS), len(after))
        else:
            place = 0
        gap = verb + 1 + place
        return _statement((*words[:gap], placeholder, *words[gap:]), gap, verb)


def plainly(question: str) -> str:
    """Return a question's words from its question word on, with spaces between them."""
    if len(question) > LONGEST_QUESTION:
        cause = f"the question passes the limit of {LONGEST_QUESTION} characters"
        raise WhodidError(cause, "Ask about one event at a time")
    text = storable(question.lower() if question.isupper() else question)
    words = [word for sentence in split_text(text) for word in sentence.words]
    while words and not any(map(str.isalnum, words[-1])):
        words.pop()
    if not words:
        raise WhodidError("the question has no words", "Ask one such as 'Who fixed the pump?'")
    return in_usual_words(" ".join(_in_full(_from_question_word(words))))


def wording_of(question: str) -> Wording:
    """Work out what a question asks for, given its text as `plainly` returns it."""
    first, *others = question.split()
    words = [first, *(word for word in others if word.lower() not in _NEGATIONS | _HEARSAY)]
    lowered = [word.lower() for word in words]
    preposition = None
    if len(words) > 1 and lowered[0] in PREPOSITIONS and lowered[1] in _KINDS:
        preposition, words, lowered = lowered[0], words[1:], lowered[1:]
    if kind := _TWO_WORD_KINDS.get(" ".join(lowered[:2])):
        asking = 2
    elif kind := _KINDS.get(lowered[0]):
        asking = 1
    else:  # the question word may come last, as in "Acme bought what"
        kind, asking = _KINDS.get(lowered[-1], YES_OR_NO), 0
    if kind == WHAT and asking and (action := _ACTION.fullmatch(" ".join(words))):
        kind, words = WHAT_TO_DO, action[1].split()
    return Wording(
        kind=kind,
        words=tuple(words),
        asking=asking,
        preposition=preposition if kind in PARTICIPANT_KINDS else None,
        is_negated=any(word.lower() in _NEGATIONS for word in others),
        allows_hearsay=any(word.lower() in _HEARSAY or word == "according" for word in others),
    )


def _from_question_word(words: list[str]) -> list[str]:
    """Move an opening such as "In 2019," to the end, and drop one such as "Tell me"."""
    lowered = [word.lower() for word in words]
    opens_question = [word in _KINDS or word in AUXILIARIES for word in lowered] + [False]
    for index, word in enumerate(lowered[:-1]):
        if word in ("me", "us", "know") and lowered[index + 1] in _KINDS:
            return words[index + 1 :]
        if word == "," and opens_question[index + 1] and not opens_question[0]:
            return [*words[index + 1 :], lowered[0], *words[1:index]]
    return words


def _in_full(words: list[str]) -> list[str]:
    """Spell out "won't" and "who's", and leave "Acme's" as it is."""
    full = []
    for index, word in enumerate(words):
        short = word.lower().replace("’", "'")
        following = "".join(words[index + 1 : index + 2]).lower().replace("’", "'")
        follows_question_word = index == 1 and words[0].lower() in _KINDS
        is_short = following == "n't" or short == "n't" or follows_question_word
        full.append(_IN_FULL.get(short, word) if is_short else word)
    if full[1:2] == ["is"] and words[1] != "is" and _PERFECT.match(" ".join(words[2:])):
        full[1] = "has"
    return full


def _is_in_verb_chain(word: str) -> bool:
    is_adverb = word in ("ever", "also", "first", "already", "last") or word.endswith("lly")
    return is_adverb or word in ("be", "been", "being", "have")


def _possible_verbs(words: Sequence[str], found: set[int], rolesets: Rolesets) -> list[int]:
    """List the words that could be the verb after `words[0]`, those the model `found` first."""
    takes_bare_verb = words[0].lower() in DO | MODALS
    possible = []
    for index, word in enumerate(words[1:], 1):
        before, after = words[index - 1].lower(), "".join(words[index + 1 : index + 2])
        if before in ("the", "a", "an", "to", "'s") or not word.islower():
            continue
        if word in BE | HAVE and (index + 1 in found or after.endswith("ed")):
            continue
        if takes_bare_verb and before not in BE | HAVE:
            looks_like_verb = any("v" in entry.pos for entry in rolesets.entries(word))
        else:
            looks_like_verb = word.endswith(("ed", "ing"))
        if index in found or looks_like_verb:
            possible.append((not looks_like_verb or index not in found, index))
    return [index for _, index in sorted(possible)]


def _capitalized(words: Sequence[str]) -> tuple[str, ...]:
    return words[0][:1].upper() + words[0][1:], *words[1:]


def _statement(words: Sequence[str], gap: int | None, verb: int) -> Statement:
    return Statement((*words, "."), gap, verb)
