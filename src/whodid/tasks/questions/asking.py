"""`ask`: answering a question from a store of events, or from text."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.models import ready
from whodid.models.english import english
from whodid.models.loading import load
from whodid.models.model import Model
from whodid.runtime.guard import real_path
from whodid.runtime.paths import FilePath
from whodid.tasks.events.table import Tabulating
from whodid.tasks.questions.identities import identities
from whodid.tasks.questions.inquiry import Inquiry, Row
from whodid.tasks.questions.overlooked import overlooked_events
from whodid.tasks.questions.question import Reading, question_of
from whodid.tasks.questions.rephrasing import rephrasings
from whodid.tasks.questions.search import Search
from whodid.tasks.questions.statuses import Mood
from whodid.tasks.questions.verbs import Relation, Relations, Verbs
from whodid.tasks.questions.wording import YES_OR_NO, plainly
from whodid.tasks.store import database
from whodid.tasks.store.updating import add_events
from whodid.tasks.store.writing import Writer

LIMIT = 10
_OVERLOOKED = Relation(0.85)  # This weighs an event that the model did not find by itself.


class Result(NamedTuple):
    """The answers, best first. If there are none, there may be near misses, with a `why_not`."""

    answers: list[Row]
    near_misses: list[Row]


class Asker:
    """An object that answers questions with one model.

    Threads with separate stores may share it.
    """

    def __init__(self, model: Model) -> None:
        self._model, self._rolesets = model, model.rolesets or english().rolesets
        self._verbs = Verbs(model, self._rolesets)

    def answer(self, store: sqlite3.Connection, text: str, limit: int = LIMIT) -> Result:
        """Search an open store for at most `limit` answers to a question."""
        if limit < 1:
            raise WhodidError(f"`limit` cannot be {limit}", "Give a number from 1 up")
        search, words, inquiries = Search(store), plainly(text), []
        for phrasing in words, *rephrasings(words, self._rolesets):
            inquiry = Inquiry(question_of(phrasing, self._model, self._rolesets), search, limit)
            inquiries.append(inquiry)
            for reading in inquiry.question.readings:
                inquiry.consider(reading, self._close_verbs(reading))
            if inquiry.answers:
                return Result(inquiry.answers, [])
        first = inquiries[0]
        for frame, answer in identities(words, search):
            first.accept(frame, answer)
        if first.question.readings and not first.answers:
            self._widen(first, first.question.readings[0])
        return Result(first.answers, [] if first.answers else first.near_misses)

    def _close_verbs(self, reading: Reading) -> Relations:
        return self._verbs.close(reading.verbs)

    def _widen(self, inquiry: Inquiry, reading: Reading) -> None:
        """Try looser matches in turn until one answers, and if none does, look for near misses."""
        is_open = inquiry.question.kind != YES_OR_NO  # a bare "yes" would hide a loose match
        if is_open and (statuses := reading.mood.failing_that):
            inquiry.consider(replace(reading, mood=Mood(statuses)), self._close_verbs(reading))
        if not inquiry.answers and not reading.asks_for_event:
            for frame in overlooked_events(reading, inquiry.search, self._model):
                inquiry.judge(reading, frame, _OVERLOOKED)
        if not inquiry.answers and is_open and reading.names_a_participant:
            inquiry.consider(reading, self._verbs.loose(reading.frame.row["sense"]))
        if not inquiry.answers:
            inquiry.consider(reading, self._close_verbs(reading), any_status=True)


def answer_columns(store: sqlite3.Connection) -> dict[str, str]:
    """Return the columns of a store's answers, with their types as Arrow names them."""
    return {"answer": "string", "score": "float64"} | database.event_columns(store)


@lru_cache(2)
def asker_of(model: Model) -> Asker:
    return Asker(model)


def model_of(store: sqlite3.Connection, path: FilePath) -> Model:
    """Load the model and the rolesets that a store was last written with."""

    def located(setting: str) -> str | None:
        name = database.setting(store, setting)
        if name is None or (setting == "model" and name in ready.NAMES):
            return name
        if not (found := real_path(path).parent / name).exists():
            cause = f"the store was written with {name}, which is no longer there"
            raise WhodidError(cause, "Put it back, or choose another `model`", Place(str(path)))
        return str(found)

    return _loaded(located("model"), located("frames"))


@lru_cache(1)
def _loaded(name: str | None, frames: str | None) -> Model:
    model = english() if name is None else load(name)
    return model if frames is None else model.with_frames(frames)


def _is_store(source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    return str(source).lower().endswith(database.ENDINGS) or database.is_store(Path(source))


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
