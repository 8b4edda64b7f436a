"""Reading the rolesets in PropBank frame files, with their aliases and roles."""

import logging
import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree  # fetches neither a DTD nor an external entity

from whodid.core.errors import Place, WhodidError
from whodid.runtime.guard import note_read
from whodid.runtime.paths import FilePath

logger = logging.getLogger(__name__)

RESOURCES = ("VerbNet", "FrameNet")
_REMEDY = "Give a frame file (.xml), a folder or a .tar.gz of them, or a table of rolesets (.csv)"
# Examples are removed before parsing, since some of PropBank's are not well-formed.
EXAMPLE = re.compile(
    rb"<example(?:\s[^<>]*)?(?<!/)>(?:(?!</?example[\s>]).)*+</example>", re.DOTALL
)


class Alias(NamedTuple):
    text: str  # words are joined by "_", as in turn_off
    pos: str  # v, n, j (adjective), l (light verb), m (multiword), ...


class Role(NamedTuple):
    number: str  # "0" to "6", "A" for a secondary agent, or "M" for a modifier
    function: str  # PAG, PPT, LOC, ...; may be empty
    description: str


class Link(NamedTuple):
    """A roleset's counterpart in another lexicon."""

    resource: str  # VerbNet or FrameNet
    name: str  # This names the class or the frame.
    roles: str  # what it calls the numbered roles: "0=agent 1=patient"


class Roleset(NamedTuple):
    id: str
    name: str
    aliases: tuple[Alias, ...]
    roles: tuple[Role, ...]
    links: tuple[Link, ...] = ()
    is_typed: bool = False  # A roleset that a user typed is shown in the user's wording.


def read_rolesets(path: FilePath) -> list[Roleset]:
    """Read the rolesets of a folder, an archive or one frame file, in order of file name.

    A malformed file is reported and skipped, and so is a roleset whose id has been seen.
    """
    rolesets: dict[str, Roleset] = {}
    for name, content in frame_files(path):
        for roleset in _parse(name, content):
            if rolesets.setdefault(roleset.id, roleset) is not roleset:
                logger.warning("%s: %s is defined again; the first is kept", name, roleset.id)
    if not rolesets:
        raise WhodidError("holds no rolesets", _REMEDY, Place(str(path)))
    return list(rolesets.values())


def frame_files(path: FilePath) -> list[tuple[str, bytes]]:
    """Return each frame file's name and content, in order of name."""
    try:
        return sorted(_frame_files(Path(path)))
    except (tarfile.TarError, EOFError, zlib.error):
        raise WhodidError("this is not a whole tar archive", _REMEDY, Place(str(path))) from None
    except OSError as error:
        cause = f"cannot be read ({error.strerror or error})"
        raise WhodidError(cause, _REMEDY, Place(str(path))) from None


def _is_frame_file(name: str) -> bool:
    # macOS leaves a "._name.xml" of its own beside each file that it archives.
    return name.endswith(".xml") and not PurePosixPath(name).name.startswith(".")


def _frame_files(path: Path) -> Iterator[tuple[str, bytes]]:
    note_read(path)
    if path.is_dir():
        for file in path.rglob("*"):
            if _is_frame_file(file.name) and file.is_file():
                note_read(file)
                yield str(file), file.read_bytes()
    elif path.suffix == ".xml":
        yield str(path), path.read_bytes()
    else:
        with tarfile.open(path) as archive:
            for member in archive:
                wanted = member.isfile() and _is_frame_file(member.name)
                if wanted and (content := archive.extractfile(member)):
                    yield f"{path}/{member.name}", content.read()


def predicates_in(name: str, xml: bytes) -> list[ElementTree.Element]:
    """Return a frame file's predicate elements. A malformed file gives a warning and none."""
    try:
        return ElementTree.fromstring(xml).findall("predicate")
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        logger.warning("%s: skipped, since it is not well-formed XML (%s)", name, error)
        return []


def _parse(name: str, content: bytes) -> Iterator[Roleset]:
    for predicate in predicates_in(name, EXAMPLE.sub(_line_breaks, content)):
        for roleset in predicate.iterfind("roleset[@id]"):
            aliases = [
                Alias("_".join(alias.text.split()), _attribute(alias, "pos"))
                for alias in roleset.iterfind("aliases/alias")
                if alias.text and alias.text.strip()
            ]
            # Releases before 3.0 have no aliases, only the predicate's lemma.
            aliases = aliases or [Alias(_attribute(predicate, "lemma").replace(" ", "_"), "")]
            roles = [
                Role(
                    _attribute(role, "n").upper(),
                    _attribute(role, "f").upper(),
                    _attribute(role, "descr"),
                )
                for role in roleset.iterfind("roles/role")
            ]
            identifier, gloss = _attribute(roleset, "id"), _attribute(roleset, "name")
            yield Roleset(identifier, gloss, tuple(aliases), tuple(roles), _links(roleset))


def _links(roleset: ElementTree.Element) -> tuple[Link, ...]:
    """Return a roleset's links to the latest version of each resource."""
    found: dict[tuple[str, str, str], dict[str, str]] = {}

    def target(link: ElementTree.Element) -> dict[str, str]:
        resource, version, name = (_attribute(link, k) for k in ("resource", "version", "class"))
        return found.setdefault((resource, version, name), {})

    for link in roleset.iterfind("lexlinks/lexlink"):
        target(link)
    for role in roleset.iterfind("roles/role"):
        for link in role.iterfind("rolelinks/rolelink"):
            target(link).setdefault(_attribute(role, "n"), "_".join((link.text or "").split()))
    latest = {resource: version for resource, version, _ in sorted(found)}
    return tuple(
        Link(resource, name, " ".join(f"{n}={role}" for n, role in roles.items() if role))
        for (resource, version, name), roles in found.items()
        if resource in RESOURCES and name and version == latest[resource]
    )


def _line_breaks(example: re.Match[bytes]) -> bytes:
    """Replace an example with its line breaks, so that later errors keep their line numbers."""
    return b"\n" * example[0].count(b"\n")


def _attribute(element: ElementTree.Element, name: str) -> str:
    return " ".join(element.get(name, "").split())
