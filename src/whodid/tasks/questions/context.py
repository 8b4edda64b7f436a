"""The context of an event in its sentence: the event it depends on, and whom it refers to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from whodid.tasks.questions.frames import OBJECT, SIDES, STRAY, SUBJECT, Frame, Mention
from whodid.tasks.questions.search import Search
from whodid.tasks.questions.words import (
    AUXILIARIES,
    NOUN_PHRASE,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    phrase_of,
)

_NEXT_PHRASE = re.compile(
    rf"\s*(?P<whole>(?:(?P<preposition>{'|'.join(PREPOSITIONS)}) )?(?P<text>{NOUN_PHRASE}))"
)
_OPENING_PHRASE = re.compile(
    rf"(?P<whole>(?P<text>{NOUN_PHRASE}))(?: (?:{'|'.join(AUXILIARIES)}|not))* "
)
_SENTENCES_TO_ANTECEDENT = 5
_SIMULTANEOUS = frozenset({"when", "while", "where", "as"})
_TAKING_PLACE = frozenset({"occur", "happen", "take_place", "complete", "carry_out", "conduct"})
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Context:
    frame: Frame
    search: Search

    @property
    def siblings(self) -> list[Frame]:
        """The other events of its sentence."""
        return [f for f in self.search.in_sentence(self.frame) if f.start != self.frame.start]

    def strays(self) -> Iterator[Mention]:
        """Yield the phrases next to the verb and its participants that the model gave no role."""
        frame, sentence = self.frame, self.frame.row["sentence"]
        has_none_before = all(m.start > frame.start or m.role == "ARGM-NEG" for m in frame.mentions)
        if has_none_before and (found := _OPENING_PHRASE.fullmatch(sentence, 0, frame.start)):
            is_verb = frame.row["event"] != frame.row["lemma"] and not self.has_no_tense
            if is_verb and phrase_of(found["text"]).terms and not self.has_verb(0, frame.start):
                yield _stray(found, OBJECT if frame.is_passive else SUBJECT)
        end = frame.end
        for limit, following in [*_spans_after(frame), (len(sentence), len(sentence))]:
            while found := _NEXT_PHRASE.match(sentence, end, limit):
                is_object = end == frame.end and not frame.is_passive
                mark = found["preposition"] or (OBJECT if is_object else None)
                if self.has_verb(end, found.end()):
                    return
                if mark and phrase_of(found["text"]).terms:
                    yield _stray(found, mark)
                end = found.end()
            if sentence[end:limit].strip():
                return
            end = following

    def has_verb(self, start: int, end: int) -> bool:
        """Return whether a stretch of the sentence has the verb of another clause."""
        return any(start <= other.start < end and other.subject for other in self.siblings)

    def governor(self) -> tuple[Frame, Mention] | None:
        """Return the shortest participant that contains this event, as (its event, itself)."""
        holders = [(f, m) for f in self.siblings if (m := f.mention_at(self.frame.start))]
        return min(holders, key=lambda pair: pair[1].end - pair[1].start, default=None)

    def complement(self) -> Frame | None:
        """Return the event that completes this one, as in "began to pay" or "told Bo to pay"."""
        later = (other for other in self.siblings if other.start > self.frame.start)
        for other in sorted(later, key=lambda other: other.start):
            between = self.frame.row["sentence"][self.frame.end : other.start]
            is_joined = self.frame.mention_at(other.start) or len(between.split()) <= 2
            if is_joined and Context(other, self.search).has_no_tense:
                return other
        return None

    def leaned_on(self) -> Frame | None:
        """Return the event whose time and place this one shares, as in "left, taking the key"."""
        if (found := self.governor()) is None:
            return None
        governor, holder = found
        head = phrase_of(holder.text).head
        if governor.verbs[0] in _TAKING_PLACE and head and head.word == self.frame.row["event"]:
            return governor  # "The sale was completed in May"
        before = _WORD.findall(self.frame.row["sentence"][holder.start : self.frame.start].lower())
        before = [word for word in before if not word.endswith("ly")]
        is_bare_clause = all(word in PREPOSITIONS for word in before) and self.has_no_tense
        is_sequence = bool({"after", "before", "since", "until"}.intersection(before[:1]))
        is_simultaneous = not holder.is_core and bool(_SIMULTANEOUS.intersection(before[:1]))
        return governor if is_simultaneous or (is_bare_clause and not is_sequence) else None

    @property
    def has_no_tense(self) -> bool:
        """Whether its verb is an active infinitive or a form in -ing."""
        before = _WORD.findall(self.frame.row["sentence"][: self.frame.start][-30:].lower())
        before = [word for word in before if not word.endswith("ly")][-1:]
        is_gerund = self.frame.row["event"].endswith("ing") and before not in (["the"], ["a"])
        return not self.frame.is_passive and (is_gerund or before == ["to"])

    def understood_subject(self) -> Mention | None:
        """Return the last subject before a verb that has no tense, and so none of its own."""
        if not self.has_no_tense or self.frame.subject:
            return None
        governor = self.leaned_on()
        if governor and governor.subject:
            return governor.subject
        earlier = [f.subject for f in self.siblings if f.subject and f.start < self.frame.start]
        return earlier[-1] if earlier and not governor else None

    def identified(self, mention: Mention) -> Mention | None:
        """Return what the sentence itself says that a participant is.

        That is "Nida" in "Nida was a linguist who wrote", and "France" in "France began its war".
        """
        is_possessive = mention.name.lower() in POSSESSIVES and mention.end < self.frame.start
        is_indefinite = mention.name.lower().startswith(("a ", "an ", "the first ", "one of "))
        if not (is_possessive or is_indefinite) or (found := self.governor()) is None:
            return None
        governor, holder = found
        subject = governor.subject
        if subject is None or subject.end > holder.start:
            return None
        is_complement = governor.verbs[0] == "be" and holder.start == mention.start
        return subject if is_possessive or is_complement else None

    def antecedent(self, pronoun: Mention) -> Mention | None:
        """Guess that a pronoun stands for the last subject, or "it" for the last patient.

        This is only for pronouns that have no name, and the guess is never given as an answer.
        """
        is_thing_acted_on = pronoun.name.lower() in ("it", "them") and OBJECT in pronoun.marks
        starts = {mention.start for mention in self.frame.mentions}
        for before in range(_SENTENCES_TO_ANTECEDENT + 1):
            earlier = [
                mention
                for frame in self.search.in_sentence(self.frame, before)
                for mention in frame.mentions
                if mention.cell in SIDES and _could_be(pronoun, mention)
                if before or (mention.end <= pronoun.start and mention.start not in starts)
            ]
            if is_thing_acted_on:
                earlier = [mention for mention in earlier if mention.cell == "patient"] or earlier
            first = min(earlier, key=lambda mention: (mention.start, mention.end), default=None)
            # "His mother" leaves the same man in view, as "he" does.
            if first and first.name.lower().partition(" ")[0] not in PRONOUNS | POSSESSIVES:
                return first
        return None


def _could_be(pronoun: Mention, mention: Mention) -> bool:
    """Return whether a pronoun could refer to a mention. Only a person is "he" or "she"."""
    word = pronoun.name.lower()
    if mention.type is None or word in ("they", "them", "their"):
        return True
    return (mention.type == "person") != (word in ("it", "its"))


def _spans_after(frame: Frame) -> list[tuple[int, int]]:
    return sorted((m.start, m.end) for m in frame.mentions if m.start >= frame.end)


def _stray(found: re.Match[str], mark: str) -> Mention:
    return Mention(
        role=STRAY,
        cell="other",
        preposition=mark if mark in PREPOSITIONS else None,
        marks=frozenset({mark}),
        whole=found["whole"],
        text=found["text"],
        name=found["text"],
        start=found.start("whole"),
        end=found.end("whole"),
    )
