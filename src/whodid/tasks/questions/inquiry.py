"""The search for one question's answers: fetching candidates, and keeping the best."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from whodid.tasks.questions.answers import best_answer
from whodid.tasks.questions.circumstances import Answer
from whodid.tasks.questions.frames import SIDES, Frame
from whodid.tasks.questions.matching import Matching
from whodid.tasks.questions.question import Question, Reading
from whodid.tasks.questions.search import Search, with_verbs, with_word
from whodid.tasks.questions.statuses import STATUSES
from whodid.tasks.questions.verbs import Relation, Relations
from whodid.tasks.questions.wording import YES_OR_NO
from whodid.tasks.questions.words import phrase_of
from whodid.tasks.store.database import ID_COLUMNS

Row = dict[str, Any]

_LEAST_SCORE, _LEAST_NEAR_MISS = 0.5, 0.25
_LEAST_FOR_YES_OR_NO = 0.6
_NEAR_MISSES = 3
_CANDIDATES = 100  # Each reading gets this many, plus two for each answer that is wanted.
_MOST_SINGLE_WORDS = 4  # At most this many words are looked up one at a time.
_EVENTS_TO_PRONOUN = 20


@dataclass
class Inquiry:
    """The best score so far of each event, keyed by its sentence's id and its offset."""

    question: Question
    search: Search
    limit: int
    _answers: dict[tuple[int, int], Row] = field(default_factory=dict)
    _near_misses: dict[tuple[int, int], Row] = field(default_factory=dict)

    @property
    def answers(self) -> list[Row]:
        return _ranked(self._answers)[: self.limit]

    @property
    def near_misses(self) -> list[Row]:
        return _ranked(self._near_misses)[:_NEAR_MISSES]

    def consider(self, reading: Reading, relations: Relations, *, any_status: bool = False) -> None:
        """Score the stored events of the related verbs, or of any verb if the reading allows."""
        mood = reading.mood
        statuses = mood.true + (mood.false if self.question.kind == YES_OR_NO else ())
        ids = self._candidates(reading, relations, STATUSES if any_status else statuses)
        for frame in self.search.frames(ids):
            verbs = [*frame.verbs, frame.row["event"].lower()]
            fitting = [relation for verb in verbs for relation in relations.get(verb, ())]
            for relation in [Relation(1.0)] if reading.asks_for_event else dict.fromkeys(fitting):
                self.judge(reading, frame, relation)

    def _candidates(
        self, reading: Reading, relations: Relations, statuses: Collection[str]
    ) -> list[int]:
        """Try ever wider queries, until there are enough events to score."""
        most = _CANDIDATES + 2 * self.limit
        found: dict[int, None] = {}
        undated = replace(
            reading, given=tuple(g for g in reading.given if g not in reading.periods)
        )
        for period in reading.periods.values():
            for query in dict.fromkeys(_queries(undated, relations, reading.asks_for_event)):
                found |= dict.fromkeys(self.search.ids(query, statuses, most, period))
        for query in dict.fromkeys(_queries(reading, relations, reading.asks_for_event)):
            if query and len(found) < most:
                found |= dict.fromkeys(self.search.ids(query, statuses, most))
        for given in reading.given:  # the event may have a pronoun in its place
            if given.is_core and (head := phrase_of(given.text).head) and len(found) < most:
                later = self.search.ids_after(head.word, relations, _EVENTS_TO_PRONOUN, most)
                found |= dict.fromkeys(later)
        return list(found)[:most]

    def accept(self, frame: Frame, answer: str) -> None:
        """Keep an answer that was found in some other way than by matching its event."""
        _keep(self._answers, frame, _LEAST_FOR_YES_OR_NO, answer=answer)

    def judge(self, reading: Reading, frame: Frame, relation: Relation) -> None:
        """Keep an event as an answer or as a near miss, if it scores well enough for either."""
        matching = Matching(reading, frame, relation, self.search)
        score, free = matching.match()
        if score < _LEAST_NEAR_MISS:
            return
        if score < (_LEAST_FOR_YES_OR_NO if self.question.kind == YES_OR_NO else _LEAST_SCORE):
            _keep(self._near_misses, frame, score, why_not="its participants differ")
            return
        verdict, status = reading.mood.verdict(frame), frame.row["status"]
        if self.question.kind == YES_OR_NO:
            answer, suits = Answer("yes" if verdict else "no", 1.0), verdict is not None
        else:
            answer, suits = best_answer(self.question, matching, free), bool(verdict)
        if not suits:
            is_doubted = status in reading.mood.true
            why_not = "it is in doubt" if is_doubted else f"its status is {status or 'unknown'}"
            _keep(self._near_misses, frame, score, why_not=why_not)
        elif score * answer.fit < _LEAST_SCORE:
            _keep(self._near_misses, frame, score, why_not=f"it does not say {self.question.kind}")
        else:
            # The model's probability only breaks ties.
            sureness = 0.97 + 0.03 * (frame.row["probability"] or 0.5)
            _keep(self._answers, frame, score * answer.fit * sureness, answer=answer.text)


def _queries(
    reading: Reading, relations: Relations, takes_any_verb: bool
) -> Iterator[tuple[str, ...]]:
    """Yield sets of full-text queries that an event must meet together, the narrowest first."""
    if not relations:
        return
    phrases = [(given, phrase_of(given.text)) for given in reading.given]
    heads = [(given.cell, phrase.head.word) for given, phrase in phrases if phrase.head]
    terms = [*(term for _, phrase in phrases for term in phrase.terms), *reading.loose_terms]
    sides = [word for cell, word in heads if cell in SIDES] or [word for _, word in heads[:1]]
    every_word = [with_word(term.word) for term in terms]
    any_verb = [] if takes_any_verb else [with_verbs(relations)]
    same_verb = [] if takes_any_verb else [with_verbs(list(relations)[:1])]
    yield *same_verb, *(with_word(word, cell) for cell, word in heads), *every_word
    yield *any_verb, *every_word
    yield *any_verb, *map(with_word, sides)
    for word in [*sides, *(term.word for term in terms if term.is_name)][:_MOST_SINGLE_WORDS]:
        yield *any_verb, with_word(word)


def _keep(kept: dict[tuple[int, int], Row], frame: Frame, score: float, **cells: str) -> None:
    key, added = (frame.row["sentence_id"], frame.start), {**cells, "score": round(score, 4)}
    if key not in kept or kept[key]["score"] < added["score"]:
        left_out = (*ID_COLUMNS, *added)
        kept[key] = added | {name: cell for name, cell in frame.row.items() if name not in left_out}


def _ranked(kept: dict[tuple[int, int], Row]) -> list[Row]:
    return [kept[key] for key in sorted(kept, key=lambda key: (-kept[key]["score"], key))]
