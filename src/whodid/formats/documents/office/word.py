"""Read a Word file (.docx): find its parts, and read its body and notes."""

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input
from whodid.formats.documents.archives import open_zip, zip_names
from whodid.formats.documents.left_out import COMMENTS, HEADERS
from whodid.formats.documents.office.elements import attribute, elements_in
from whodid.formats.documents.office.flow import Flow
from whodid.formats.documents.office.word_text import WordText, read_styles
from whodid.formats.documents.passages import Attachment, Part

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_MAIN_PART = re.compile(r"word[/\\]document\d*\.xml", re.IGNORECASE)


def is_word(file: Input) -> bool:
    return any(map(_MAIN_PART.fullmatch, zip_names(file)))


def read_word(file: Input) -> Iterator[Part]:
    if file.head.startswith(_COMPOUND_FILE):
        raise _compound_file_error(file)
    with open_zip(file, "a Word file") as archive:
        package = _Package(archive)
        main = package.targets("", "officeDocument") or ["word/document.xml"]
        yield from _read_document(package, main[0], file)


def _compound_file_error(file: Input) -> WhodidError:
    """Explain the container that Word uses both for locked files and for its old format."""
    if "EncryptedPackage".encode("utf-16-le") in file.content():
        cause, remedy = "this Word file is locked with a password", "Save a copy with no password"
    else:
        cause, remedy = "this is in Word's old .doc format", "Save it as .docx"
    return WhodidError(cause, remedy, Place(file.name))


def _read_document(package: "_Package", main: str, file: Input) -> Iterator[Part]:
    def related(kind: str) -> Iterator[Element]:
        for target in package.targets(main, kind):
            yield from package.elements(target)

    notes = {
        (note.tag, attribute(note, "id")): note
        for kind in ("footnotes", "endnotes")
        for note in related(kind)
    }
    body = Flow(file.omissions)
    text = WordText(body, read_styles(related("styles")), notes)
    for element in package.elements(main, ("body",)):
        if element.tag == "altChunk":  # a whole file, which Word merges in when it opens this one
            yield from package.merged_file(main, attribute(element, "id"))
        else:
            text.read(element)
            yield from body.finished()
    yield from body.close()
    file.leave_out(COMMENTS, sum(map(_has_text, related("comments"))))
    for target in package.targets(main, "header") + package.targets(main, "footer"):
        file.leave_out(HEADERS, any(map(_has_text, package.elements(target))))


def _has_text(element: Element) -> bool:
    return any((text.text or "").strip() for text in element.iter("t"))


class _Relationship(NamedTuple):
    id: str | None
    kind: str
    target: str


class _Package:
    """The parts of a Word file, and the relationships that lead from one to another."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        self._relationships: dict[str, list[_Relationship]] = {}

    def elements(self, part: str, containers: Collection[str] = ()) -> Iterator[Element]:
        with self._archive.open(self._members.get(part, part)) as stream:
            yield from elements_in(stream, containers)

    def targets(self, part: str, kind: str) -> list[str]:
        return [found.target for found in self._related(part) if found.kind == kind]

    def merged_file(self, part: str, relationship: str | None) -> Iterator[Part]:
        for found in self._related(part):
            if found.id == relationship:
                content = self._archive.read(self._members[found.target])
                yield Attachment(posixpath.basename(found.target), content)

    def _related(self, part: str) -> list[_Relationship]:
        """List the relationships of a part to others in the archive. None outside is followed."""
        if part not in self._relationships:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{name}.rels")
            found = self._relationships[part] = []
            for element in self.elements(listing) if listing in self._members else ():
                path = posixpath.join(folder, unquote(element.get("Target", "")))
                target = posixpath.normpath(path).lstrip("/").lower()
                if target in self._members:
                    kind = posixpath.basename(element.get("Type", ""))
                    found.append(_Relationship(element.get("Id"), kind, target))
        return self._relationships[part]
