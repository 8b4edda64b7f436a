"""All that the workbench's page can ask or do, as JSON values."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.formats.html.page import direction
from whodid.formats.jsonl.reader import sentence_of
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import (
    DONE,
    DRAFT,
    OPEN,
    SETTLED,
    entries,
    folded,
    parsed,
    put_setting,
    setting,
)
from whodid.models.ready import folder_of
from whodid.roles.rolesets import Rolesets
from whodid.runtime.paths import FilePath
from whodid.tasks.agreement import agreement_of
from whodid.tasks.suggest import identity_of
from whodid.tasks.workbench.background import Learner
from whodid.tasks.workbench.importing import line_of
from whodid.tasks.workbench.inventory import (
    Json,
    check_inventory,
    described,
    matching,
    starting_roles,
)
from whodid.tasks.workbench.learning import current_model

PAGE = 50  # sentences in a list
_PLACE = Place("the sentence")


class ConflictError(WhodidError):
    """Someone has saved this since it was read."""


class MissingError(WhodidError):
    pass


def start_from(project: FilePath, model: str) -> None:
    """Naming another model than last time sets aside what was trained from the old one."""
    name = str(Path(model).resolve()) if folder_of(model) == model else model
    with transaction(project, writes=True) as db:
        if setting(db, "model") != name:
            db.execute("DELETE FROM model")
            put_setting(db, "model", name)


class Workbench:
    def __init__(self, project: FilePath, annotator: str) -> None:
        self.project, self.annotator = project, annotator
        self.learner = Learner(project, self._load_model)
        self._load_model()

    def _load_model(self) -> None:
        self._model = current_model(self.project)
        vars(self).pop("_rolesets", None)

    @cached_property
    def _rolesets(self) -> Rolesets:
        own = Rolesets.read(self.project)
        return self._model.rolesets.extended(own) if self._model else own

    def state(self) -> Json:
        with transaction(self.project) as db:
            (total,) = db.execute("SELECT count(*) FROM sentences").fetchone()
            query = "SELECT status, count(*) FROM labels WHERE annotator = ? GROUP BY status"
            counts = dict(db.execute(query, [self.annotator]))
            rounds = db.execute("SELECT sentences, held_out, f1 FROM rounds").fetchall()
        learner = self.learner
        return {
            "project": Path(self.project).name,
            "annotator": self.annotator,
            "total": total,
            "done": counts.get(DONE, 0),
            "has_model": self._model is not None,
            "rounds": [
                dict(zip(("sentences", "held_out", "f1"), own, strict=True)) for own in rounds
            ],
            "learning": {
                "doing": learner.doing,
                "message": learner.message,
                "error": learner.error,
            },
        }

    def inventory(self) -> Json:
        with transaction(self.project) as db:
            found = {name: setting(db, name) for name in ("roles", "rolesets", "inventory version")}
        roles = found["roles"]
        if roles is None:
            done = (
                s for own in entries(self.project, labelled_only=True) for s in own.done.values()
            )
            frames = (frame for sentence in islice(done, 500) for frame in sentence.frames or ())
            used = Counter(argument.role for frame in frames for argument in frame.arguments)
            known = [role for role, _ in used.most_common()]
            roles = starting_roles([*known, *(self._model.roles if self._model else ())])
        version = found["inventory version"] or 0
        return {"roles": roles, "rolesets": found["rolesets"] or [], "version": version}

    def define(self, roles: list[Json], rolesets: list[Json], version: int) -> Json:
        check_inventory(roles, rolesets)
        values = {"roles": roles, "rolesets": rolesets, "inventory version": version + 1}
        with transaction(self.project, writes=True) as db:
            if (setting(db, "inventory version") or 0) != version:
                raise ConflictError(
                    "the roles were changed in another tab", "Make your change again"
                )
            for name, value in values.items():
                put_setting(db, name, value)
        vars(self).pop("_rolesets", None)
        return self.inventory()

    def rolesets(self, word: str, query: str) -> list[Json]:
        return matching(self._rolesets, word, query)

    def next(self, *, again: bool = False) -> Json | None:
        """A draft, or else the best that nobody has labelled; `again`, that only others have."""
        labels = "SELECT 1 FROM labels WHERE sentence = id"
        done = f"{labels} AND annotator != ?1 AND status = '{DONE}'"
        others = f"EXISTS ({done})" if again else f"NOT EXISTS ({done})"
        mine = f"{labels} AND annotator = ?1 AND status != '{OPEN}'"
        waiting = f"NOT EXISTS ({mine}) AND {others}"
        with transaction(self.project) as db:
            for query in (
                f"SELECT sentence FROM labels WHERE annotator = ?1 AND status = '{DRAFT}'",
                f"SELECT id FROM sentences WHERE {waiting} ORDER BY rank, id",
            ):
                if found := db.execute(f"{query} LIMIT 1", [self.annotator]).fetchone():
                    break
        return found and self.sentence(found[0])

    def sentence(self, at: int, *, settling: bool = False) -> Json:
        """With this annotator's labels, or else the model's proposal, which is never stored."""
        with transaction(self.project) as db:
            bare = self._bare(db, at)
            version, status, line, note = self._label(db, at, settling)
            query = "SELECT annotator FROM labels WHERE sentence = ? AND status = ?"
            finishers = [name for (name,) in db.execute(query, (at, DONE))]
        # The model may have learnt another annotator's labels, and would give them away.
        sentence = parsed(line, _PLACE) if line else bare if finishers else self._proposed(bare)
        labels = {"id": at, "version": version, "status": status, "note": note}
        labels["is_settled"] = SETTLED in finishers
        return labels | {"is_proposal": not line and bool(sentence.frames)} | self.shown(sentence)

    def shown(self, sentence: Sentence) -> Json:
        senses = {frame.predicate.sense for frame in sentence.frames or ()}
        known = [described(self._rolesets[s]) for s in senses if s and s in self._rolesets]
        line = sentence.to_dict()
        line.setdefault("frames", [])
        return {"sentence": line, "direction": direction(sentence), "rolesets": known}

    def _proposed(self, sentence: Sentence) -> Sentence:
        model = self._model
        if model is None or not model.requires <= sentence.layers:
            return sentence
        spans = "auto" if "spans" in model.provides else "none"
        (found,) = model.label(sentence, spans=spans, any_language=True, threads=1)
        return replace(sentence, frames=found.frames)

    def guess(self, line: Json, index: int) -> Json:
        """The model's frame for a word that the annotator takes for a predicate."""
        sentence = replace(sentence_of(line, _PLACE), frames=(Frame(Predicate(index)),))
        return self.shown(self._proposed(sentence))

    def save(
        self, at: int, version: int, status: str, line: Json, note: str, *, settling: bool
    ) -> int:
        """Gives the new version. Only one who has seen the stored version may replace it."""
        sentence = sentence_of({"frames": []} | line, _PLACE)
        kept = (
            None if status == OPEN else line_of(_by_hand(sentence) if status == DONE else sentence)
        )
        with transaction(self.project, writes=True) as db:
            if identity_of(self._bare(db, at)) != identity_of(sentence):
                raise WhodidError(
                    "these words do not spell the sentence", "Only split or join them"
                )
            if self._label(db, at, settling)[0] != version:
                cause = "this sentence was changed in another tab, so this edit was not saved"
                raise ConflictError(cause, "Look at it again")
            values = at, SETTLED if settling else self.annotator, version + 1, status, kept, note
            if not settling and self._label(db, at, settling)[2] != kept:  # it is open again
                reopen = "UPDATE labels SET status = ?, version = version + 1"
                db.execute(f"{reopen} WHERE sentence = ? AND annotator = ?", (DRAFT, at, SETTLED))
            db.execute("REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?)", values)
        return version + 1

    def _bare(self, db: sqlite3.Connection, at: int) -> Sentence:
        if not (row := db.execute("SELECT line FROM sentences WHERE id = ?", [at]).fetchone()):
            raise MissingError(f"there is no sentence {at}", "Choose one from the list")
        return parsed(row[0], Place(os.fspath(self.project), at))

    def _label(self, db: sqlite3.Connection, at: int, settling: bool) -> tuple[int, str, str, str]:
        query = (
            "SELECT version, status, line, note FROM labels WHERE sentence = ? AND annotator = ?"
        )
        row = db.execute(query, (at, SETTLED if settling else self.annotator)).fetchone()
        return row or (0, OPEN, "", "")

    def search(self, text: str, status: str, after: int) -> list[Json]:
        """Among words, glosses and translations, and this annotator's notes."""
        query = f"""SELECT id, s.line, coalesce(status, '{OPEN}') AS state, coalesce(note, '')
            FROM sentences AS s LEFT JOIN labels ON sentence = id AND annotator = :annotator
            WHERE id > :after AND :status IN ('', state)
            AND (instr(searched, :text) OR (note != '' AND instr(folded(note), :text)))
            ORDER BY id LIMIT {PAGE}"""
        values = {"text": folded(text), "status": status, "after": after}
        with transaction(self.project) as db:
            db.create_function("folded", 1, folded)
            rows = db.execute(query, values | {"annotator": self.annotator}).fetchall()
        return [
            {"id": at, "text": own.text or " ".join(own.words), "status": state, "note": note}
            for at, line, state, note in rows
            for own in [parsed(line, _PLACE)]
        ]

    def disagreements(self) -> Json:
        shared = [own for own in entries(self.project, labelled_only=True) if len(own.done) > 1]
        unsettled = [own for own in shared if own.agreed is None]
        sides = [
            self.sentence(own.id, settling=True)
            | {"sides": {name: self.shown(s) for name, s in own.done.items()}}
            for own in unsettled[:PAGE]
        ]
        pairs = agreement_of([own.done for own in shared])
        return {"count": len(unsettled), "sentences": sides, "pairs": pairs}

    def export(self) -> Iterator[str]:
        """The finished sentences, as JSON Lines."""
        finished = (own for own in entries(self.project, labelled_only=True) if own.agreed)
        return (line_of(own.in_corpus()) + "\n" for own in finished)


def _by_hand(sentence: Sentence) -> Sentence:
    """Once a person has checked them, a model's probabilities no longer apply."""
    frames = [
        replace(
            frame,
            predicate=replace(frame.predicate, happened=None),
            arguments=tuple(
                replace(a, probability=None, description=None) for a in frame.arguments
            ),
        )
        for frame in sentence.frames or ()
    ]
    return replace(sentence, frames=tuple(frames))
