"""Training on a project's labels and ranking the rest, in a separate process.

The process prints its progress on standard output, and ends when its standard input closes.
"""

import logging
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from whodid.core.errors import Place, WhodidError, with_flags
from whodid.core.sentence import Sentence
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import entries, parsed, put_setting, setting
from whodid.metrics import score
from whodid.models.loading import load
from whodid.models.model import Model
from whodid.models.training import train
from whodid.runtime import progress
from whodid.runtime.paths import FilePath
from whodid.runtime.storage import FORMAT_VERSION, as_files
from whodid.tasks.suggest import uncertainties_of
from whodid.tasks.uncertainty import choose
from whodid.tasks.workbench.models import current_model

ERROR = "Error: "
FEWEST_SENTENCES = 5
_HELD_OUT = 5  # one sentence in so many, always the same ones, so that rounds can be compared
_POOL, _RANKED, _MOST_WORDS = 1000, 200, 50
_UNRANKED = 1_000_000


def retrain(project: FilePath) -> None:
    labelled = {
        entry.id: entry.agreed for entry in entries(project, labelled_only=True) if entry.agreed
    }
    held_out = [sentence for at, sentence in labelled.items() if not at % _HELD_OUT]
    sentences = [sentence for at, sentence in labelled.items() if at % _HELD_OUT]
    if len(sentences) < FEWEST_SENTENCES:
        raise WhodidError("there are too few finished sentences to learn from", "Finish a few more")
    with transaction(project) as db:
        start = setting(db, "model")
    can_continue = start and load(start).is_trainable
    options: dict[str, Any] = {"from_model": start} if can_continue else {"use": _layers(project)}
    model = train(sentences, frames=project, threads=1, **options)
    f1 = _f1(model, held_out)
    with transaction(project, writes=True) as db:
        db.execute("DELETE FROM model")
        db.executemany("INSERT INTO model VALUES (?, ?)", as_files(model.stored()).items())
        put_setting(db, "model format", FORMAT_VERSION)
        db.execute("INSERT INTO rounds VALUES (?, ?, ?)", (len(sentences), len(held_out), f1))


def _layers(project: FilePath) -> list[str]:
    """Return the layers that every sentence has, since the model may be asked about any."""
    shared = {"lemma", "pos", "morph"}
    for entry in entries(project):
        if not (shared := shared & entry.sentence.layers):
            break
    return sorted(shared) or ["none"]


def _f1(model: Model, gold: list[Sentence]) -> float | None:
    """Return argument F1 with given predicates.

    A predicted head is right if it is the gold head, or lies in a gold span that has no head.
    """
    if not any(frame.arguments for sentence in gold for frame in sentence.frames or ()):
        return None
    found = list(model.label(gold, predicates="given", any_language=True, threads=1))
    return score(list(map(_with_heads, gold, found)), found, match="head").arguments.f1


def _with_heads(gold: Sentence, found: Sentence) -> Sentence:
    frames = []
    for frame, guess in zip(gold.frames or (), found.frames or (), strict=True):
        arguments = []
        for argument in frame.arguments:
            words = (
                range(*argument.span)
                if argument.head is None and argument.span
                else [argument.head]
            )
            heads = (a.head for a in guess.arguments if a.role == argument.role and a.head in words)
            arguments.append(replace(argument, head=next(heads, words[0])))
        frames.append(replace(frame, arguments=tuple(arguments)))
    return replace(gold, frames=tuple(frames))


def rank(project: FilePath) -> None:
    """Rank a random pool of sentences by how much the model would learn from each."""
    if (model := current_model(project)) is None:
        return
    query = """SELECT id, line FROM sentences WHERE id IN (SELECT id FROM sentences
        WHERE id NOT IN (SELECT sentence FROM labels) AND id NOT IN removed
        ORDER BY random() LIMIT ?)"""
    with transaction(project) as db:
        rows = db.execute(query, [_POOL]).fetchall()
    pool = {at: parsed(line, Place(str(project), at)) for at, line in rows}
    ids = [
        at for at, s in pool.items() if len(s.words) <= _MOST_WORDS and model.requires <= s.layers
    ]
    best = choose(uncertainties_of(model, [pool[at] for at in ids], 1), _RANKED)
    with transaction(project, writes=True) as db:
        db.execute("UPDATE sentences SET rank = ?1 WHERE rank < ?1", [_UNRANKED])
        db.executemany(
            "UPDATE sentences SET rank = ? WHERE id = ?", enumerate(ids[k] for k in best)
        )


def _print_progress(
    items: Iterable[Any], description: str, total: int | None, _: object
) -> Iterator[Any]:
    for count, item in enumerate(items):
        print(f"{description}: {100 * count // total}%" if total else description, flush=True)
        yield item


def _end_with_parent() -> None:
    while os.read(0, 1):  # Reading `sys.stdin` would take a lock that holds up a normal exit.
        pass
    os._exit(1)


def _main(project: str, *steps: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logging.basicConfig(format="%(message)s", stream=sys.stdout)
    logging.getLogger("whodid").setLevel(logging.INFO)
    progress.display.set(_print_progress)
    try:
        for step in steps:
            {"retrain": retrain, "rank": rank}[step](project)
    except WhodidError as error:
        print(ERROR + with_flags(str(error)), flush=True)
        sys.exit(1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
