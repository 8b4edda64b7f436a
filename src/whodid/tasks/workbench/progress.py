"""Reporting a project's progress, and exporting its labels."""

from collections import Counter
from collections.abc import Iterator

from whodid.formats.project.database import transaction
from whodid.formats.project.labels import DRAFT, Entry, entries
from whodid.formats.project.sources import source_names
from whodid.runtime.paths import FilePath
from whodid.tasks.workbench.inventory import Json
from whodid.tasks.workbench.models import model_summary
from whodid.tasks.workbench.storing import line_of

FINISHED, DISPUTED, DRAFTED = "finished", "disputed", "drafted"


def standing_of(entry: Entry) -> str | None:
    """Return whether a sentence is finished, disputed or drafted, over all its annotators."""
    if entry.done:
        return DISPUTED if entry.agreed is None else FINISHED
    return DRAFTED if any(label.status == DRAFT for label in entry.labels.values()) else None


def progress_of(project: FilePath) -> Json:
    counts = Counter(map(standing_of, entries(project, labelled_only=True)))
    with transaction(project) as db:
        rounds = db.execute("SELECT sentences, held_out, f1 FROM rounds").fetchall()
        elan_files = source_names(db, elan_only=True)
    return {
        **{standing: counts[standing] for standing in (FINISHED, DISPUTED, DRAFTED)},
        "rounds": [dict(zip(("sentences", "held_out", "f1"), row, strict=True)) for row in rounds],
        "elan_files": [{"key": key, "name": name} for key, name in elan_files.items()],
        "model": model_summary(project),
    }


def exported(project: FilePath, *, unfinished: bool = False) -> Iterator[str]:
    """Stream the finished sentences as JSON Lines, and on request the others, marked unchecked."""
    wanted = (FINISHED, DISPUTED, DRAFTED) if unfinished else (FINISHED,)
    for entry in entries(project, labelled_only=True):
        if standing_of(entry) in wanted:
            yield line_of(entry.in_corpus()) + "\n"
