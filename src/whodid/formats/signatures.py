"""The kinds of file that are known by their extension or by how they open.

A file of a kind that has no reader is refused by name, so that its markup is never labelled.
"""

import re
from pathlib import PurePath
from typing import Any, AnyStr, NamedTuple

from whodid.core.errors import Place, WhodidError


class Kind(NamedTuple):
    """A kind of file. `opening` matches its first bytes if it is binary, or its first text."""

    name: str
    endings: str = ""
    opening: bytes | str | None = None
    remedy: str = "Save its prose as plain text, or give `format='text'` to take it as it stands"

    @property
    def plural(self) -> str:
        """Name several such files, as in "images" or "LaTeX files"."""
        article, _, noun = self.name.partition(" ")
        return f"{noun}s" if article in ("a", "an") else f"{self.name} files"


class NoReaderError(WhodidError):
    """A file is of a kind that whodid does not read. In a folder, such a file is passed over."""

    things = "other files"

    @classmethod
    def of(cls, kind: Kind, file: str) -> "NoReaderError":
        error = cls(f"this is {kind.name}, which whodid does not read", kind.remedy, Place(file))
        error.things = kind.plural
        return error


_ZIP = rb"PK\x03\x04"
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_AS_PDF, _UNPACK = "Save it as PDF", "Unpack it, and give its folder"

KINDS = (
    # Binary files. Where two openings match, the earlier wins.
    Kind("Word 97", "doc dot", remedy="Save it as .docx"),
    Kind("binary Excel", "xlsb", remedy="Save it as .xlsx"),
    Kind("an Outlook file", "msg pst ost", remedy="Save the mail as .eml or mbox"),
    Kind("PowerPoint", "ppt pptx pps ppsx", _ZIP + rb".{0,4000}ppt/", _AS_PDF),
    Kind("iWork", "pages numbers key", remedy="Export it as .docx, .xlsx or PDF"),
    Kind("EPUB", "epub", _ZIP + rb".{0,80}application/epub", _UNPACK),
    Kind("OpenDocument", "odp odg", _ZIP + rb".{0,80}application/vnd\.oasis", _AS_PDF),
    Kind("a zip archive", "zip", _ZIP, _UNPACK),
    Kind("an old or locked Office file", "", rb"\xd0\xcf\x11\xe0", "Save it as .docx or .xlsx"),
    Kind("a tar archive", "tar tgz", rb".{257}ustar(?:\0|  \0)", _UNPACK),
    Kind("a packed file", "7z rar bz2 xz zst", rb"\x1f\x8b\x08", "Unpack it, or name it .gz"),
    Kind("Arrow", "arrow feather", rb"ARROW1\0", "Save it as Parquet"),
    Kind("SQLite", "sqlite sqlite3", rb"SQLite format 3\0", "Export its table as CSV"),
    Kind(
        "an image",
        "png jpg jpeg gif bmp tif tiff webp heic ico svg",
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*",
        "Recognize its text first, with an OCR program such as Tesseract",
    ),
    Kind("a recording", "wav mp3 m4a flac ogg mp4 mov avi mkv webm", remedy="Give a transcript"),
    # Text files.
    Kind("a notebook", "ipynb"),
    Kind("reStructuredText", "rst"),
    Kind("AsciiDoc", "adoc"),
    Kind("XML", "xml tei tmx xlf xliff xmi trs exb fodt"),
    Kind("PostScript", "ps eps", r"%!PS"),
    Kind("WebVTT", "vtt", r"WEBVTT(?:\s|$)"),
    Kind("SRT", "srt", r"(?:\d+\s*\n)?\d+:\d\d:\d\d[,.]\d+ *-->"),
    Kind("SubStation Alpha", "ass ssa", r"\[Script Info\]"),
    Kind("TextGrid", "textgrid", r'(?:File type = )?"(?:ooTextFile|Praat chronological TextGrid)'),
    Kind("Toolbox", "sfm tbt", r"\\_sh\s"),
    Kind("brat", "ann"),
    Kind("CHAT", "cha", r"@(?:UTF8|Begin)\n"),
    Kind("iCalendar or vCard", "ics vcf", r"BEGIN:V(?:CALENDAR|CARD)\n"),
    Kind("BibTeX", "bib", r"(?:%.*\n\s*)*+@\w+\{[^\s,]+,"),
    Kind(
        "LaTeX",
        "tex latex",
        r"(?:%.*\n\s*)*+\\(?:documentclass|usepackage|begin|chapter|(?:sub)*section)\*?[\[{]",
    ),
    Kind(
        "JSON",
        opening=rf"(?:\[\s*)*+\{{\s*{_STRING}\s*:"
        rf"|(?:\[\s*)++{_STRING}\s*(?:,\s*[\"\d]|\]\s*(?:[,\]\[]|$))",
    ),
    Kind("Markdown", "mdx rmd qmd", r"---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*+)++---\n\s*+(?![\w-]+:)\S"),
    Kind("YAML", "yaml yml", r"%YAML|---\n(?:- )?[a-z_][\w-]*:\s"),
    Kind("TOML or INI", "toml ini"),
    Kind("Org", opening=r"(?i:#\+title:)"),
)
_BY_ENDING = {f".{ending}": kind for kind in KINDS for ending in kind.endings.split()}


def kind_of_ending(name: str) -> Kind | None:
    return _BY_ENDING.get(PurePath(name.lower().removesuffix(".gz")).suffix)


def kind_of_opening(start: AnyStr) -> Kind | None:
    """Given bytes, find a kind of binary file. Given text, find a kind of text file."""
    flags = re.DOTALL if isinstance(start, bytes) else re.NOFLAG
    for kind in KINDS:
        opening: Any = kind.opening
        if type(kind.opening) is type(start) and re.match(opening, start, flags):
            return kind
    return None
