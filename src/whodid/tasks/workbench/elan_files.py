"""Writing the ELAN files that sentences came from, with tiers of their frames added."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input
from whodid.formats.field.elan.choice import TierNames
from whodid.formats.field.elan.reader import given_tiers, transcript_of
from whodid.formats.field.elan.writer import Written, with_frames
from whodid.formats.field.interlinear import xml_text
from whodid.formats.project.database import is_project, transaction
from whodid.formats.project.labels import Entry, entries
from whodid.formats.project.sources import Source, origins, source_names, stored_source
from whodid.formats.unchecked import is_unchecked
from whodid.runtime.files import write_text
from whodid.runtime.paths import FilePath, cannot_write
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.workbench.errors import MissingError

logger = logging.getLogger(__name__)

_ENDING = ".eaf"


class Original(NamedTuple):
    """An ELAN file, and the indices of the sentences that may have come from it."""

    source: Source
    candidates: Sequence[int]


def kept_file(project: FilePath, key: int) -> str:
    """Give one of the ELAN files that a project keeps, with the finished sentences' frames."""
    with transaction(project) as db:
        if key not in source_names(db, elan_only=True):
            raise MissingError("the project has no such ELAN file", "Reload the page")
        source, source_of = stored_source(db, key), origins(db)
    sentences = [_finished(entry) for entry in entries(project) if source_of.get(entry.id) == key]
    return _written(source.content or "", source.tiers, sentences, source.name).text


def write_elan(files: Sequence[str], given: Sequence[str], reading: Reading, output: str) -> None:
    """Write the `given` ELAN files, and those that the projects among `files` keep, with frames.

    The `output` is a folder, or a file if there is only one to write.
    """
    sentences, originals = _gathered(files, reading)
    supplied = [_supplied(file, reading) for file in given]
    originals = [kept for kept in originals if kept.source.name not in {s.name for s in supplied}]
    originals += [Original(source, range(len(sentences))) for source in supplied]
    if not originals:
        cause = "ELAN is written by adding tiers to the files that the sentences came from"
        raise WhodidError(
            cause, "Name each of those, as in 'whodid convert ... --original story.eaf'"
        )
    results, used = [], set()
    for (source, candidates), path in zip(originals, _paths(originals, output), strict=True):
        theirs = [sentences[at] for at in candidates]
        written = _written(source.content or "", source.tiers, theirs, source.name)
        _refuse_to_lose(path, written, source.tiers, theirs)
        results.append((path, written))
        used |= {candidates[at] for at in written.used}
    for path, written in results:
        if path != output:
            _make_folder(output)
        with write_text(path) as stream:
            stream.write(written.text)
        logger.info("%s has the frames of %s utterances.", path, f"{len(written.used):,}")
    if unused := sum(bool(s.frames) for at, s in enumerate(sentences) if at not in used):
        logger.warning("Left out the frames of sentences that are in no ELAN file (%s).", unused)


def _written(text: str, tiers: TierNames, sentences: Sequence[Sentence], name: str) -> Written:
    return with_frames(transcript_of(text, tiers, name), sentences, name)


def _finished(entry: Entry) -> Sentence:
    """Return the agreed labels, or else the bare sentence, which keeps repeated ones aligned."""
    return entry.agreed or entry.sentence


def _gathered(files: Sequence[str], reading: Reading) -> tuple[list[Sentence], list[Original]]:
    sentences: list[Sentence] = []
    originals, unchecked = [], 0
    for file in files:
        if file == "-" or not is_project(file):
            sentences += reading.open(file)
            continue
        with transaction(file) as db:
            source_of = origins(db)
            kept = {key: stored_source(db, key) for key in source_names(db, elan_only=True)}
        candidates: dict[int | None, list[int]] = {key: [] for key in kept}
        for entry in entries(file):
            candidates.get(source_of.get(entry.id), []).append(len(sentences))
            sentences.append(_finished(entry))
            unchecked += is_unchecked(entry.in_corpus())
        originals += [Original(source, candidates[key]) for key, source in kept.items()]
    if unchecked:
        logger.warning("Left out the frames of drafts and disagreements (%s).", unchecked)
    return sentences, originals


def _supplied(file: str, reading: Reading) -> Source:
    opened = reading.open(file).file
    return Source(Path(file).name, xml_text(opened), given_tiers(opened))


def _paths(originals: Sequence[Original], output: str) -> Iterator[str]:
    if output == "-" or output.lower().endswith(_ENDING):
        if len(originals) > 1:
            cause = f"there are {len(originals)} ELAN files to write"
            raise WhodidError(cause, "Name a folder as the output")
        yield output
        return
    taken = set()
    for original in originals:
        # A project may be a stranger's, so a name in it never leads out of the folder.
        stem = PureWindowsPath(original.source.name.removesuffix(".gz")).stem
        names = (f"{stem}{f'-{n}' if n > 1 else ''}{_ENDING}" for n in count(1))
        name = next(name for name in names if name.lower() not in taken)
        taken.add(name.lower())
        yield str(Path(output, name))


def _refuse_to_lose(
    path: str, written: Written, tiers: TierNames, sentences: Sequence[Sentence]
) -> None:
    """Refuse to replace a file that differs in anything but the tiers that whodid adds."""
    if path == "-" or not Path(path).is_file() or not (content := Path(path).read_bytes()):
        return
    with suppress(WhodidError):
        if _written(xml_text(Input(path, data=content)), tiers, sentences, path) == written:
            return
    cause = "this differs from the file that the sentences came from, so its changes would be lost"
    raise WhodidError(cause, "Import it first, or choose another output", Place(path))


def _make_folder(path: str) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from None
