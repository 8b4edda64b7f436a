"""A project's models: the one in use, and trained ones that were set aside for another."""

from pathlib import Path

from whodid.formats.project.database import transaction
from whodid.formats.project.labels import put_setting, setting
from whodid.models.loading import load
from whodid.models.model import Model, restored
from whodid.models.ready import folder_of
from whodid.runtime.paths import FilePath
from whodid.runtime.storage import FAULTS, damaged, from_files


def current_model(project: FilePath) -> Model | None:
    """Return the model that was last trained, or else the one that the project starts from."""
    with transaction(project) as db:
        files, start = dict(db.execute("SELECT name, content FROM model")), setting(db, "model")
    if not files:
        return load(start) if start else None
    try:
        return restored(from_files(files, project))
    except FAULTS as error:
        raise damaged(project, repr(error)) from None


def lasting_name(model: str) -> str:
    """Return a ready model's name, or a folder's absolute path."""
    return str(Path(model).resolve()) if folder_of(model) == model else model


def start_from(project: FilePath, start: str) -> str | None:
    """Make a model the project's starting point, or with "" have none. Nothing is deleted.

    What was trained from the old start is set aside, and what was once trained from the new one
    comes back. If a model is set aside, this returns a sentence that says so.
    """
    with transaction(project, writes=True) as db:
        old = setting(db, "model") or ""
        if old == start:
            return None
        set_aside = "INSERT INTO earlier_models SELECT ?, name, content FROM model"
        was_trained = db.execute(set_aside, [old]).rowcount > 0
        db.execute("DELETE FROM model")
        bring_back = "INSERT INTO model SELECT name, content FROM earlier_models WHERE start = ?"
        db.execute(bring_back, [start])
        db.execute("DELETE FROM earlier_models WHERE start = ?", [start])
        put_setting(db, "model", start or None)
    if not was_trained:
        return None
    return (
        f"The model that you trained from {old or 'scratch'} is set aside, and stays in the "
        "project. To use it again, open Progress."
    )


def model_summary(project: FilePath) -> dict[str, object]:
    """Describe the model in use, and list the starting points of the models set aside."""
    with transaction(project) as db:
        earlier = db.execute("SELECT DISTINCT start FROM earlier_models").fetchall()
        return {
            "start": setting(db, "model") or "",
            "is_trained": bool(db.execute("SELECT 1 FROM model").fetchone()),
            "earlier": [start for (start,) in earlier],
        }
