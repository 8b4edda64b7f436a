"""One annotator's view of a project, with the model that proposes frames."""

import hashlib
import logging
import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.formats.html.page import direction
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import DONE, DRAFT, SETTLED, Label, entries, parsed
from whodid.roles.rolesets import Rolesets
from whodid.runtime.paths import FilePath
from whodid.tasks.agreement import agreement_of
from whodid.tasks.workbench.background import Learner
from whodid.tasks.workbench.disputes import differences
from whodid.tasks.workbench.edits import Change, changed
from whodid.tasks.workbench.inventory import Json, adopt_roles, described
from whodid.tasks.workbench.labels import Row, Save, basis_of, rows_of, save_labels
from whodid.tasks.workbench.models import current_model, lasting_name, start_from
from whodid.tasks.workbench.sentences import PAGE, next_id, unlabelled, whereabouts

logger = logging.getLogger(__name__)


class Workbench:
    """The methods behind the workbench page, which return JSON values.

    `model` names a model to start from.
    """

    def __init__(self, project: FilePath, annotator: str, model: str | None = None) -> None:
        self.project, self.annotator = project, annotator
        self.learner = Learner(project, self._load_model)
        # A tab sends this back, and so cannot save into another project or under another name.
        place = os.fsencode(f"{Path(project).resolve()}\0{annotator}")
        self.identity = hashlib.sha256(place).hexdigest()[:16]
        self._announcement = model and start_from(project, lasting_name(model))
        if self._announcement:
            logger.warning(self._announcement)
        self._load_model()

    def _load_model(self) -> None:
        self._model = current_model(self.project)
        self.update_inventory()

    def update_inventory(self) -> None:
        """Take in the roles and rolesets that an import or another model has brought."""
        adopt_roles(self.project, self._model.roles if self._model else ())
        self.forget_rolesets()

    def forget_rolesets(self) -> None:
        vars(self).pop("rolesets", None)

    @cached_property
    def rolesets(self) -> Rolesets:
        """The model's rolesets, and the project's."""
        defined = Rolesets.read(self.project)
        return self._model.rolesets.extended(defined) if self._model else defined

    def use_model(self, start: str) -> None:
        """Go back to a trained model that was set aside, named by what it started from."""
        if self.learner.doing == "retrain":
            raise WhodidError("the model is being trained", "Wait for that to end")
        start_from(self.project, start)
        self._announcement = None
        self._load_model()
        self.rank()

    def rank(self) -> None:
        """Have the model choose, in the background, which sentences come first."""
        if self._model is not None:
            self.learner.start("rank")

    def state(self) -> Json:
        """Return the values that the page's header shows."""
        query = """SELECT (SELECT count(*) FROM sentences) - (SELECT count(*) FROM removed),
            (SELECT count(*) FROM labels
                WHERE annotator = ? AND status = ? AND sentence NOT IN removed)"""
        with transaction(self.project) as db:
            total, done = db.execute(query, (self.annotator, DONE)).fetchone()
        learner = self.learner
        return {
            "project": Path(self.project).name,
            "annotator": self.annotator,
            "identity": self.identity,
            "total": total,
            "done": done,
            "announcement": self._announcement,
            "learning": {
                "doing": learner.doing,
                "message": learner.message,
                "error": learner.error,
            },
        }

    def next(self, *, again: bool = False) -> Json | None:
        at = next_id(self.project, self.annotator, again=again)
        return None if at is None else self.sentence(at)

    def sentence(self, at: int, *, settling: bool = False) -> Json:
        """Return a sentence with this annotator's labels, or else with an unsaved proposal.

        With `settling`, it has the settlement's labels, and the annotators' as its `sides`.
        """
        with transaction(self.project) as db:
            sentence, rows = unlabelled(db, self.project, at), rows_of(db, at)
            item = {"id": at, "settling": settling, **whereabouts(db, at)}
        place = Place(os.fspath(self.project), at)
        row = rows.get(SETTLED if settling else self.annotator, Row())
        is_blind = settling or self._have_others_labelled(rows)
        if row.line:
            sentence = parsed(row.line, place)
        elif not is_blind:
            sentence = self._proposed(sentence)
        if settling:
            item |= {"basis": basis_of(rows), "sides": self._sides(rows, place)}
        is_settled = rows.get(SETTLED, Row()).status == DONE
        return {
            **item,
            "version": row.version,
            "status": row.status,
            "note": row.note,
            "is_proposal": not row.line and bool(sentence.frames),
            "is_blind": is_blind,
            "is_settled": is_settled and row.status == DONE,
            **self._shown(sentence),
        }

    def _have_others_labelled(self, rows: dict[str, Row]) -> bool:
        """Return whether others have labelled a sentence, so a proposal might reveal their
        labels.
        """
        others = (row for name, row in rows.items() if name != self.annotator)
        return any(row.status in (DRAFT, DONE) for row in others)

    def _sides(self, rows: dict[str, Row], place: Place) -> list[Json]:
        sides = {
            name: Label(DONE, parsed(row.line, place), row.note)
            for name, row in rows.items()
            if name != SETTLED and row.status == DONE and row.line
        }
        if len(sides) < 2:
            return []
        marks = differences(sides)
        return [
            {"annotator": name, "note": label.note, **self._shown(label.sentence), **marks[name]}
            for name, label in sides.items()
        ]

    def _shown(self, sentence: Sentence) -> Json:
        senses = {frame.predicate.sense or "" for frame in sentence.frames or ()}
        known = [described(self.rolesets[sense]) for sense in senses if sense in self.rolesets]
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

    def save(
        self, at: int, save: Save, change: Change | None = None, *, settling: bool = False
    ) -> Json:
        """Store a sentence after making any change to it, and give it as it now stands."""

        def new_frame(word: int) -> Frame:
            with transaction(self.project) as db:
                is_blind = settling or self._have_others_labelled(rows_of(db, at))
            bare = Frame(Predicate(word))
            # In a finished sentence, the model's arguments would pass for checked ones.
            if is_blind or save.status == DONE:
                return bare
            return (self._proposed(replace(save.sentence, frames=(bare,))).frames or [bare])[0]

        if change is not None:
            save = replace(save, sentence=changed(save.sentence, change, self.rolesets, new_frame))
        save_labels(self.project, at, SETTLED if settling else self.annotator, save)
        return self.sentence(at, settling=settling)

    def disagreements(self) -> Json:
        """Return each pair of annotators' agreement, and the first sentences left to settle."""
        labelled = entries(self.project, labelled_only=True)
        shared = [entry for entry in labelled if len(entry.done) > 1]
        unsettled = [entry.id for entry in shared if entry.agreed is None]
        return {
            "count": len(unsettled),
            "sentences": [self.sentence(at, settling=True) for at in unsettled[:PAGE]],
            "pairs": agreement_of([entry.done for entry in shared]),
        }
