"""`ask`: answering a question from a store of events, or from text."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from whodid.core.errors import WhodidError
from whodid.models import ready
from whodid.models.english import english
from whodid.models.model import Model, load
from whodid.runtime.paths import FilePath
from whodid.tasks.events.table import Tabulating
from whodid.tasks.questions.answers import Answer, answers_in
from whodid.tasks.questions.frames import Frame
from whodid.tasks.questions.matching import Matching
from whodid.tasks.questions.question import Question, Reading, question_of
from whodid.tasks.questions.search import Search, with_verbs, with_word
from whodid.tasks.questions.statuses import STATUSES, Mood
from whodid.tasks.questions.verbs import Relations, Verbs
from whodid.tasks.questions.wording import YES_OR_NO
from whodid.tasks.questions.words import phrase_of
from whodid.tasks.store import database
from whodid.tasks.store.updating import add_events
from whodid.tasks.store.writing import Writer

Row = dict[str, Any]

LIMIT = 10
_LEAST_SCORE, _LEAST_NEAR_MISS = 0.5, 0.25
_NEAR_MISSES = 3
_CANDIDATES = 100  # from each query, beside two for each answer that is wanted
_EVENTS_TO_PRONOUN = 12


class Result(NamedTuple):
    """The answers, best first. If there are none, there may be near misses, with a `why_not`."""

    answers: list[Row]
    near_misses: list[Row]


class Asker:
    """Answers questions with one model. Threads may share it, each with its own open store."""

    def __init__(self, model: Model) -> None:
        self._model, self._rolesets = model, model.rolesets or english().rolesets
        self._verbs = Verbs(model, self._rolesets)

    def answer(self, store: sqlite3.Connection, text: str, limit: int = LIMIT) -> Result:
        if limit < 1:
            raise WhodidError(f"`limit` cannot be {limit}", "Give a number from 1 up")
        question = question_of(text, self._model, self._rolesets)
        inquiry = _Inquiry(question, Search(store), _CANDIDATES + 2 * limit)
        for attempt in self._attempts(question):
            for reading, relations in attempt:
                inquiry.consider(reading, relations)
            if inquiry.answers:
                return Result(_best(inquiry.answers, limit), [])
        for reading in question.readings[:1]:
            inquiry.consider(reading, self._close(reading), any_status=True)
        return Result([], _best(inquiry.near_misses, _NEAR_MISSES))

    def _close(self, reading: Reading) -> Relations:
        return self._verbs.close([*reading.frame.verbs, reading.frame.row["event"].lower()])

    def _attempts(self, question: Question) -> Iterator[Iterable[tuple[Reading, Relations]]]:
        """Yield the readings with their verbs, and then with ever looser verbs and statuses."""
        readings = question.readings
        yield ((reading, self._close(reading)) for reading in readings)
        if question.kind == YES_OR_NO:  # a bare "yes" would hide that the match is loose
            return
        yield (
            (replace(reading, mood=Mood(reading.mood.failing_that)), self._close(reading))
            for reading in readings
            if reading.mood.failing_that
        )
        yield (
            (reading, self._verbs.loose(reading.frame.row["sense"]))
            for reading in readings[:1]
            if any(phrase_of(given.text).terms for given in reading.given)
        )


@dataclass
class _Inquiry:
    """The search for one question's answers. Each event keeps its best score, by its id."""

    question: Question
    search: Search
    most_candidates: int
    answers: dict[int, Row] = field(default_factory=dict)
    near_misses: dict[int, Row] = field(default_factory=dict)

    def consider(self, reading: Reading, relations: Relations, *, any_status: bool = False) -> None:
        if not relations:
            return
        mood = reading.mood
        statuses = mood.true + (mood.false if self.question.kind == YES_OR_NO else ())
        candidates = self._candidates(reading, relations, STATUSES if any_status else statuses)
        for frame in self.search.frames(dict.fromkeys(candidates)):
            verbs = [*frame.verbs, frame.row["event"].lower()]
            for relation in {relation for verb in verbs for relation in relations.get(verb, ())}:
                self._judge(Matching(reading, frame, relation, self.search))

    def _candidates(
        self, reading: Reading, relations: Relations, statuses: tuple[str, ...]
    ) -> list[int]:
        """Try ever wider queries, until there are enough events to score."""
        given = [(mention, phrase_of(mention.text)) for mention in reading.given]
        heads = [(mention, phrase.head.word) for mention, phrase in given if phrase.head]
        sides = [word for mention, word in heads if mention.cell in ("agent", "patient")]
        terms = [*(term for _, phrase in given for term in phrase.terms), *reading.loose_terms]
        every_word = [with_word(term.word) for term in terms]
        in_their_cells = [with_word(word, mention.cell) for mention, word in heads]
        any_verb = with_verbs(relations)
        queries = [
            (with_verbs(list(relations)[:1]), *in_their_cells, *every_word),
            (any_verb, *every_word),
            (any_verb, *(with_word(word) for word in sides or [word for _, word in heads[:1]])),
            *(
                (any_verb, with_word(term.word))
                for term in terms[:4]
                if term.is_name or term.word in sides
            ),
        ]
        found: dict[int, None] = {}
        for query in dict.fromkeys(queries):
            if len(found) < self.most_candidates:
                found |= dict.fromkeys(self.search.ids(query, statuses, self.most_candidates))
        for word in sides if len(found) < self.most_candidates else ():
            later = self.search.ids_after(word, relations, _EVENTS_TO_PRONOUN, self.most_candidates)
            found |= dict.fromkeys(later)
        return list(found)[: self.most_candidates]

    def _judge(self, matching: Matching) -> None:
        score, free = matching.match()
        if score < _LEAST_NEAR_MISS:
            return
        frame, verdict = matching.frame, matching.reading.mood.verdict(matching.frame)
        if self.question.kind == YES_OR_NO:
            answer, suits = Answer("yes" if verdict else "no", 1.0), verdict is not None
        else:
            found = answers_in(self.question, matching, free)
            answer, suits = max(found, key=lambda a: a.fit, default=Answer("", 0.0)), bool(verdict)
        if suits and score * answer.fit >= _LEAST_SCORE:
            sureness = 0.97 + 0.03 * (frame.row["probability"] or 0.5)
            _keep(self.answers, frame, score * answer.fit * sureness, answer=answer.text)
        elif score < _LEAST_SCORE:
            _keep(self.near_misses, frame, score, why_not="its participants differ")
        elif not suits:
            is_doubted = frame.row["status"] == "reported"
            why_not = "it is only alleged" if is_doubted else f"its status is {frame.row['status']}"
            _keep(self.near_misses, frame, score, why_not=why_not)
        else:
            _keep(self.near_misses, frame, score, why_not=f"it does not say {self.question.kind}")


def _keep(kept: dict[int, Row], frame: Frame, score: float, **cells: str) -> None:
    event_id, score = frame.row["event_id"], round(score, 4)
    if event_id not in kept or kept[event_id]["score"] < score:
        row = {name: value for name, value in frame.row.items() if name not in database.ID_COLUMNS}
        kept[event_id] = {**cells, "score": score} | row | {**cells, "score": score}


def _best(kept: dict[int, Row], limit: int) -> list[Row]:
    ranked = sorted(kept, key=lambda event_id: (-kept[event_id]["score"], event_id))
    return [kept[event_id] for event_id in ranked[:limit]]


def answer_columns(store: sqlite3.Connection) -> dict[str, str]:
    """Return the columns of a store's answers, with their types as Arrow names them."""
    return {"answer": "string", "score": "float64"} | database.event_columns(store)


@lru_cache(2)
def asker_of(model: Model) -> Asker:
    return Asker(model)


def model_of(store: sqlite3.Connection, path: FilePath) -> Model:
    """Load the model and the rolesets that a store was last written with."""
    folder = Path(path).resolve().parent
    name, frames = (database.setting(store, key) for key in ("model", "frames"))
    if name is not None and name not in ready.NAMES:
        name = str(folder / name)
    for needed in filter(None, [name if name not in ready.NAMES else None, frames]):
        if not (folder / needed).exists():
            cause = f"the store was written with {needed}, which is no longer there"
            raise WhodidError(cause, "Put it back, or choose another `model`")
    return _loaded(name, frames and str(folder / frames))


@lru_cache(1)
def _loaded(name: str | None, frames: str | None) -> Model:
    model = english() if name is None else load(name)
    return model if frames is None else model.with_frames(frames)


def _is_store(source: object) -> bool:
    is_path = isinstance(source, str | os.PathLike)
    return is_path and str(source).lower().endswith(database.ENDINGS)


@contextmanager
def _opened(
    source: Any, model: Model | None, threads: int | None
) -> Iterator[tuple[sqlite3.Connection, Model]]:
    if _is_store(source):
        with database.reading(source) as store:
            yield store, model or model_of(store, source)
        return
    table = Tabulating(model)
    with closing(database.in_memory()) as store:
        writer = Writer(store, table.columns)
        labelled = table.labelled(source, any_language=False, threads=threads)
        add_events(writer, writer.add_file(None, None, "", ""), table, labelled)
        yield store, model or english()


def ask(
    source: Any,
    question: str,
    *,
    model: Model | None = None,
    limit: int = LIMIT,
    threads: int | None = None,
) -> list[dict[str, Any]]:
    """Answer a question in plain English, with a list of events that is empty if none answers it.

    Each is the event's row with its `answer` and its `score`, and the best comes first.

    Args:
        source: the path of a store (`whodid events -o OUT.sqlite`), or anything `events` takes.
        question: asks who, what, when, where, why or how, or can be answered with yes or no.
        model: labels the question and any text. By default, the one that wrote the store.
        limit: the most answers to return.
    """
    with _opened(source, model, threads) as (store, labeller):
        return asker_of(labeller).answer(store, question, limit).answers
