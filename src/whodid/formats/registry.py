"""The table of formats, with each one's endings, reader and writer."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Output, Reader
from whodid.formats.columns import conll05, conll09, conll12, conllu, conllup
from whodid.formats.columns.bio import open_bio, write_bio
from whodid.formats.columns.deep_srl import open_deep_srl
from whodid.formats.columns.layout import Layout
from whodid.formats.columns.writer import write_columns
from whodid.formats.documents.mail.mailbox import is_mail, read_mail
from whodid.formats.documents.objects import read_json
from whodid.formats.documents.office.opendocument import is_opendocument, read_opendocument
from whodid.formats.documents.office.rtf import is_rtf, read_rtf
from whodid.formats.documents.office.word import is_word, read_word
from whodid.formats.documents.parquet import is_parquet, read_parquet
from whodid.formats.documents.parts import DocumentReader, document_opener
from whodid.formats.documents.pdf import is_pdf
from whodid.formats.documents.plain import open_text
from whodid.formats.documents.rows import Placed, table_opener
from whodid.formats.documents.separated import read_separated
from whodid.formats.documents.workbooks.sheets import is_ods, is_xlsx, read_workbook
from whodid.formats.field.elan import is_elan
from whodid.formats.field.flex import is_flex, read_flex
from whodid.formats.field.interlinear import field_opener
from whodid.formats.jsonl.reader import open_jsonl
from whodid.formats.jsonl.writer import write_jsonl
from whodid.formats.penn.brackets import open_ptb, write_ptb
from whodid.formats.project.database import ENDING as PROJECT_ENDING
from whodid.formats.protected import sealed
from whodid.formats.tables.parquet import write_parquet
from whodid.formats.worksheet.sheet import open_worksheet, write_worksheet
from whodid.runtime.paths import FilePath


@dataclass(frozen=True)
class Format:
    """A format's reader and writer, either of which may be None.

    If `in_pieces`, batches of sentences can be written separately and joined. `accepts` recognizes
    a file by its content, usually by `file.head`. It overrides the file's extension, so it must be
    certain.
    """

    endings: tuple[str, ...]
    open: Callable[[Input], Reader] | None
    write: Callable[[Iterable[Sentence], Output], Iterator[str | bytes]] | None
    layouts: tuple[str, ...] = ()
    in_pieces: bool = False
    accepts: Callable[[Input], bool] | None = None
    # This is "document" if a file is one document, and "table" if each row is one.
    kind: str = "corpus"


def _document(
    read: DocumentReader, *endings: str, accepts: Callable[[Input], bool] | None = None
) -> Format:
    return Format(endings, document_opener(read), None, accepts=accepts, kind="document")


def _table(
    read: Callable[[Input], Iterable[Placed]],
    *endings: str,
    accepts: Callable[[Input], bool] | None = None,
) -> Format:
    return Format(endings, table_opener(read), None, accepts=accepts, kind="table")


def _columns(open: Callable[[Input], Reader], layouts: Sequence[Layout], *endings: str) -> Format:
    names = tuple(layout.name for layout in layouts)
    is_plain = all(type(layout).file_text is Layout.file_text for layout in layouts)
    return Format(endings, open, partial(write_columns, layouts), names, in_pieces=is_plain)


def _import_and_call(module: str, function: str, *arguments: object) -> Any:
    return getattr(import_module(f"whodid.formats.{module}"), function)(*arguments)


# These are slow to import, so each is imported when a file first needs it.
open_project = partial(_import_and_call, "project.labels", "open_project")
read_elan = partial(_import_and_call, "field.elan.reader", "read_elan")
read_markdown = partial(_import_and_call, "documents.web.markdown", "read_markdown")
read_pdf = partial(_import_and_call, "documents.pdf.reader", "read_pdf")
read_webpage = partial(_import_and_call, "documents.web.page", "read_webpage")
write_html = partial(_import_and_call, "html.page", "write_html")

FORMATS: Mapping[str, Format] = {
    "conllu": _columns(conllu.open_conllu, conllu.LAYOUTS, ".conllu"),
    "conllup": _columns(conllup.open_conllup, conllup.LAYOUTS, ".conllup"),
    "conll09": _columns(conll09.open_conll09, [conll09.Conll09()], ".conll09", ".conll2009"),
    "conll08": _columns(conll09.open_conll08, [conll09.Conll08()], ".conll08", ".conll2008"),
    "conll05": _columns(conll05.open_conll05, conll05.LAYOUTS, ".conll05", ".props"),
    "conll12": _columns(
        conll12.open_conll12, conll12.LAYOUTS, ".conll12", "gold_conll", "gold_skel"
    ),
    "jsonl": Format((".jsonl", ".ndjson", ".jsonlines"), open_jsonl, write_jsonl, in_pieces=True),
    "ptb": Format((".ptb", ".mrg"), open_ptb, write_ptb, in_pieces=True),
    "worksheet": Format(
        (".sheet",), open_worksheet, lambda *given: sealed(write_worksheet(*given))
    ),
    "project": Format((PROJECT_ENDING,), open_project, None),
    "deepsrl": Format((), open_deep_srl, None),
    "text": Format((), open_text, None, kind="document"),
    "bio": Format((".bio",), open_bio, write_bio, in_pieces=True),
    # Tables
    "parquet": replace(_table(read_parquet, ".parquet", accepts=is_parquet), write=write_parquet),
    "csv": _table(read_separated, ".csv"),
    "tsv": _table(read_separated, ".tsv", ".tab"),
    "xlsx": _table(read_workbook, ".xlsx", ".xlsm", accepts=is_xlsx),
    "xls": _table(read_workbook, ".xls"),
    "ods": _table(read_workbook, ".ods", accepts=is_ods),
    "json": _table(read_json, ".json"),
    # Documents
    "pdf": _document(read_pdf, ".pdf", accepts=is_pdf),
    "html": replace(_document(read_webpage, ".html", ".htm", ".xhtml"), write=write_html),
    "markdown": _document(read_markdown, ".md", ".markdown"),
    "docx": _document(read_word, ".docx", ".docm", ".dotx", accepts=is_word),
    "odt": _document(read_opendocument, ".odt", ".ott", accepts=is_opendocument),
    "rtf": _document(read_rtf, ".rtf", accepts=is_rtf),
    "mail": _document(read_mail, ".eml", ".mbox", accepts=is_mail),
    # Field data
    "elan": Format((".eaf",), field_opener(read_elan), None, accepts=is_elan, kind="document"),
    "flex": Format((".flextext",), field_opener(read_flex), None, accepts=is_flex, kind="document"),
}

HEAD_FORMATS = ("conllu", "conll09", "conll08")
SPAN_FORMATS = ("conll05", "conll12", "bio")


def format_of_ending(path: FilePath) -> str | None:
    name = os.fspath(path).lower().removesuffix(".gz")
    return next((format for format in FORMATS if name.endswith(FORMATS[format].endings)), None)
