"""Labelling for many callers at once: a bounded queue, whose waiting requests share a batch."""

import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.models.inputs import sentences_of
from whodid.models.model import Model

MOST_WAITING = 64  # requests
_WORDS_A_BATCH = 2000


class BusyError(WhodidError):
    pass


class Request(NamedTuple):
    given: str | Sequence[str] | Sequence[Sentence]
    render: Callable[[list[Sentence]], Any]  # makes the reply, on the worker's thread
    verbs_only: bool = False
    any_language: bool = False


class _Waiting(NamedTuple):
    request: Request
    reply: Future[Any]
    sentences: list[Sentence]


class Service:
    def __init__(self, model: Model, threads: int) -> None:
        if model.requires:
            cause = (
                f"this model reads {', '.join(sorted(model.requires))}, which requests do not hold"
            )
            raise WhodidError(cause, "Serve one that was trained with `use='none'`")
        self.model = model
        self._queue: queue.Queue[tuple[Request, Future[Any]]] = queue.Queue(MOST_WAITING)
        self._label([Sentence(("Warm", "up"))], verbs_only=False)
        for _ in range(threads):
            threading.Thread(target=self._work, daemon=True).start()

    @property
    def waiting(self) -> int:
        return self._queue.qsize()

    def submit(self, request: Request) -> Future[Any]:
        reply: Future[Any] = Future()
        try:
            self._queue.put_nowait((request, reply))
        except queue.Full:
            raise BusyError(f"{MOST_WAITING} requests are waiting", "Try again shortly") from None
        return reply

    def _work(self) -> None:
        while True:
            batch = self._admitted(*self._queue.get())
            with suppress(queue.Empty):
                while sum(len(s.words) for own in batch for s in own.sentences) < _WORDS_A_BATCH:
                    batch += self._admitted(*self._queue.get_nowait())
            for verbs_only in {own.request.verbs_only for own in batch}:
                self._answer([own for own in batch if own.request.verbs_only == verbs_only])

    def _admitted(self, request: Request, reply: Future[Any]) -> list[_Waiting]:
        if not reply.set_running_or_notify_cancel():
            return []
        try:
            given = self.model.admitted(
                sentences_of(request.given), any_language=request.any_language
            )
            return [_Waiting(request, reply, list(given))]
        except Exception as error:  # it is the caller's to report, and this thread must go on
            reply.set_exception(error)
            return []

    def _answer(self, batch: list[_Waiting]) -> None:
        """If the batch fails, each is tried alone, so that one's fault is not another's."""
        try:
            given = list(chain.from_iterable(own.sentences for own in batch))
            labelled = iter(self._label(given, verbs_only=batch[0].request.verbs_only))
            replies = [
                own.request.render(list(islice(labelled, len(own.sentences)))) for own in batch
            ]
        except Exception as error:
            for own in batch:
                self._answer([own]) if len(batch) > 1 else own.reply.set_exception(error)
        else:
            for own, reply in zip(batch, replies, strict=True):
                own.reply.set_result(reply)

    def _label(self, sentences: list[Sentence], *, verbs_only: bool) -> list[Sentence]:
        return list(
            self.model.label(sentences, verbs_only=verbs_only, any_language=True, threads=1)
        )
