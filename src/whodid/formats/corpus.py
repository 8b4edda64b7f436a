"""The table of formats, and reading and writing through it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Output, Reader, Record
from whodid.formats.columns import conll05, conll09, conll12, conllu, conllup
from whodid.formats.columns.bio import open_bio, write_bio
from whodid.formats.columns.deep_srl import open_deep_srl
from whodid.formats.columns.layout import Layout
from whodid.formats.columns.universal import with_sentence_ids
from whodid.formats.columns.writer import write_columns
from whodid.formats.detect import detect
from whodid.formats.documents.mail.mailbox import is_mail, read_mail
from whodid.formats.documents.objects import has_own_keys, is_corpus, read_json, read_json_lines
from whodid.formats.documents.office.opendocument import is_opendocument, read_opendocument
from whodid.formats.documents.office.rtf import is_rtf, read_rtf
from whodid.formats.documents.office.word import is_word, read_word
from whodid.formats.documents.parquet import read_parquet
from whodid.formats.documents.parts import DocumentReader, document_opener
from whodid.formats.documents.pdf.reader import is_pdf, read_pdf
from whodid.formats.documents.plain import open_lines, open_text
from whodid.formats.documents.rows import Placed, table_opener
from whodid.formats.documents.separated import read_separated
from whodid.formats.documents.web.markdown import read_markdown
from whodid.formats.documents.web.page import read_webpage
from whodid.formats.documents.workbooks.sheets import is_ods, is_xlsx, read_workbook
from whodid.formats.field.elan import elan_utterances
from whodid.formats.field.flex import flex_utterances
from whodid.formats.field.interlinear import field_opener
from whodid.formats.html.page import write_html
from whodid.formats.jsonl.reader import open_jsonl
from whodid.formats.jsonl.writer import write_jsonl
from whodid.formats.penn.brackets import open_ptb, parses, write_ptb
from whodid.formats.penn.folds import parsed_folds
from whodid.formats.penn.treebank import with_trees
from whodid.formats.project.database import ENDING as PROJECT_ENDING
from whodid.formats.project.labels import open_project
from whodid.formats.protected import sealed
from whodid.formats.structured import structured_name
from whodid.formats.tables.parquet import write_parquet
from whodid.formats.unchecked import checked_only, kept_marked
from whodid.formats.worksheet.sheet import open_worksheet, write_worksheet
from whodid.runtime.files import write_text
from whodid.runtime.paths import FilePath
from whodid.text.words import given_abbreviations


@dataclass(frozen=True)
class Format:
    """A format without `open` is for output only, and one without `write` for input only.

    Where `in_pieces`, runs of sentences can be written apart and joined. `accepts` recognizes a
    file by its content, usually by `file.head`. It outranks the file's ending, so it must be sure.
    """

    endings: tuple[str, ...]
    open: Callable[[Input], Reader] | None
    write: Callable[[Iterable[Sentence], Output], Iterator[str | bytes]] | None
    layouts: tuple[str, ...] = ()
    in_pieces: bool = False
    accepts: Callable[[Input], bool] | None = None
    kind: str = "corpus"  # or "document" if a file is one document, or "table" if each row is one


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
    "parquet": replace(_table(read_parquet, ".parquet"), write=write_parquet),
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
    "elan": Format((".eaf",), field_opener(elan_utterances), None, kind="document"),
    "flex": Format((".flextext",), field_opener(flex_utterances), None, kind="document"),
}

WHOLE_DOCUMENTS = tuple(name for name in FORMATS if FORMATS[name].kind == "document")
TABLES = tuple(name for name in FORMATS if FORMATS[name].kind == "table")
_TOLD_BY_CONTENT = ("csv", "tsv", "json")  # corpora are saved under these endings too
HEAD_FORMATS = ("conllu", "conll09", "conll08")
SPAN_FORMATS = ("conll05", "conll12", "bio")
_WITH_PREDICTED_COLUMNS = ("conll09", "conll08")


class Corpus:
    """An opened file. Iterate over it for its sentences; over standard input, only once."""

    def __init__(self, format: str, reader: Reader, file: Input) -> None:
        self.format = format
        self._file = file
        self._reader = reader

    @cached_property
    def has_frames(self) -> bool:
        """Whether the file has role columns or `frames`. Of a pipe, ask before iterating."""
        return self._reader.has_frames()

    def __iter__(self) -> Iterator[Sentence]:
        return checked_only(self.with_unchecked())

    def with_unchecked(self) -> Iterator[Sentence]:
        """Its sentences, with the suggestions that nobody has checked."""
        return (sentence for record in self.records() for sentence in record.sentences())

    def records(self) -> Iterator[Record]:
        records = self._reader.records()
        if self._file.is_one_of_many and FORMATS[self.format].kind == "document":
            # Offsets count within a file, so among many files a document needs its name.
            records = (r._replace(parse=partial(_named, self._file.name, r.parse)) for r in records)
        yield from records
        self._file.omissions.report()


def _named(
    name: str, parse: Callable[[str, Place], list[Sentence]], text: str, place: Place
) -> list[Sentence]:
    return [replace(s, document=name) if s.document is None else s for s in parse(text, place)]


def open_corpus(
    path: FilePath,
    format: str | None = None,
    *,
    predicted_columns: bool | None = False,
    treebank: FilePath | None = None,
    split: str | None = None,
    columns: tuple[str | None, str | None] = (None, None),
    sheet: str | None = None,
    kept_columns: Sequence[str] = (),
    is_one_of_many: bool = False,
    encoding: str | None = None,
    hidden: bool = False,
    abbreviations: Iterable[str] | None = None,
) -> Corpus:
    """Open a file as `read` does, to learn its format and whether it marks predicates.

    `predicted_columns=None` takes them if the format has any. With `split`, text has a sentence a
    line, whose words are split by `rules` or at `spaces`.
    """
    file = Input(path, predicted_columns=bool(predicted_columns), encoding=encoding, hidden=hidden)
    file.columns, file.is_one_of_many = columns, is_one_of_many
    file.sheet, file.kept_columns = sheet, kept_columns
    file.abbreviations = given_abbreviations(abbreviations)
    format = format or format_of(file)
    opener = opener_of(file, format)
    if predicted_columns and format not in _WITH_PREDICTED_COLUMNS:
        raise WhodidError(
            f"{format} has no predicted columns; only conll09 and conll08 do",
            "Leave out `predicted_columns`",
            Place(file.name),
        )
    if predicted_columns is None:
        file.predicted_columns = format in _WITH_PREDICTED_COLUMNS
    if format == "text" and split is not None:
        opener = partial(open_lines, at_spaces=split == "spaces")
    if treebank is None:
        return Corpus(format, opener(file), file)
    if treebank == path == "-":
        raise WhodidError("both files are standard input", "Give `treebank` a path")
    if format == "conllup" and format_of_ending(treebank) != "ptb" and not Path(treebank).is_dir():
        file.treebank = treebank
        return Corpus(format, opener(file), file)
    if format_of_ending(treebank) not in ("ptb", None):
        raise WhodidError(
            f"the treebank of a {format} file must be Penn brackets",
            "Make them with 'whodid convert --to ptb', or leave out `treebank`",
            Place(os.fspath(treebank)),
        )
    return Corpus(format, _with_treebank(opener(file), Input(treebank)), file)


def format_of(file: Input) -> str:
    """By its ending, or else its first lines. A structured file with no reader is refused."""
    for name, format in FORMATS.items():
        if format.accepts and format.accepts(file):
            return name
    by_ending = format_of_ending(file.path)
    if by_ending and by_ending not in _TOLD_BY_CONTENT:
        return by_ending
    found = "text" if by_ending and file.columns[0] else detect(file)
    if by_ending == "json" and found == "jsonl" and not is_corpus(file):
        return "json"
    if found != "text" or by_ending:
        return by_ending if by_ending and found == "text" else found
    name = structured_name(file) or ("CSV" if file.columns[0] and file.is_pipe else "text")
    if name.lower() not in FORMATS:
        raise WhodidError(
            f"this is {name}, which whodid does not read",
            "Save its prose as plain text, or give `format='text'` to take it as it stands",
            Place(file.name),
        )
    return name.lower()


def _attachment_records(file: Input) -> Iterator[Record]:
    format = format_of(file)
    if FORMATS[format].kind == "corpus":
        raise WhodidError(f"this is {format}, and no document", "Save it as a file")
    return opener_of(file, format)(file).records()


def opener_of(file: Input, format: str) -> Callable[[Input], Reader]:
    file.records_of_attachment = _attachment_records
    opener = FORMATS[format].open if format in FORMATS else None
    if opener is None:
        raise WhodidError(
            f"{format!r} is not a format that can be read",
            f"Set `format` to one of {', '.join(name for name in FORMATS if FORMATS[name].open)}",
            Place(file.name),
        )
    if format == "jsonl" and (any(file.columns) or has_own_keys(file)):
        return table_opener(read_json_lines)
    return opener


def _with_treebank(reader: Reader, treebank: Input) -> Reader:
    def joined(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
        if treebank.path != "-" and Path(treebank.path).is_dir():
            trees = parsed_folds(treebank.path)
        else:
            trees = parses(treebank.lines(), treebank.name)
        return with_trees(sentences, trees, treebank.name)

    return reader.rewritten(joined)


def read(
    path: FilePath,
    format: str | None = None,
    *,
    predicted_columns: bool = False,
    treebank: FilePath | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    hidden: bool = False,
    abbreviations: Iterable[str] | None = None,
) -> Iterator[Sentence]:
    """Stream a file's sentences. `-` is standard input, and `.gz` is unpacked.

    Without `format`, the file's ending tells it, or else its first lines. `predicted_columns`
    takes CoNLL-2009's or CoNLL-2008's in place of the gold ones. `treebank` holds the sentences'
    constituent trees, as a file of Penn brackets or a folder of parsed folds; for a Universal
    Propositions 2.0 file, it is the CoNLL-U file with the words. Suggestions that nobody has
    checked are left out, with a warning. `text_column` and `id_column` name the columns of a table
    of documents, where they are not plain. `encoding` names the text's encoding, such as
    `cp1251`. With `hidden`, a spreadsheet's hidden columns are read too. `abbreviations` are your
    own, such as `["Insp."]`, whose full stop ends no sentence. `sheet` names the one sheet of a
    workbook to read.
    """
    columns = text_column, id_column
    return iter(
        open_corpus(
            path,
            format,
            predicted_columns=predicted_columns,
            treebank=treebank,
            columns=columns,
            sheet=sheet,
            encoding=encoding,
            hidden=hidden,
            abbreviations=abbreviations,
        )
    )


def output_format(path: FilePath, format: str | None = None) -> str:
    """The format that `write` would use, or the error that it would raise."""
    format = format or ("jsonl" if path == "-" else format_of_ending(path))
    if format is None or format not in FORMATS or FORMATS[format].write is None:
        raise WhodidError(
            f"{format!r} is not a format that can be written"
            if format
            else "this name's ending does not tell a format",
            "Set the output's `format` to one of "
            + ", ".join(name for name in FORMATS if FORMATS[name].write),
            None if path == "-" else Place(os.fspath(path)),
        )
    return format


def write(
    sentences: Iterable[Sentence],
    path: FilePath,
    format: str | None = None,
    *,
    layout: str | None = None,
) -> None:
    """Write sentences to a file, which appears only once it is whole. `-` is standard output.

    Sentences read from the same format keep their layout and all that has not changed, unless
    `layout` names another. A warning names whatever the format cannot hold.
    """
    out = output_to(path, format, layout)
    write_rendered(rendered(sentences, out), path, out)


def output_to(path: FilePath, format: str | None, layout: str | None) -> Output:
    format = output_format(path, format)
    layouts = FORMATS[format].layouts
    if layout is not None and layout not in layouts:
        raise WhodidError(
            f"{format} has no layout {layout!r}",
            f"Choose one of {', '.join(layouts)}" if layouts else "Leave it out",
        )
    name = "standard output" if path == "-" else os.fspath(path)
    if format == "conll05" and name.removesuffix(".gz").endswith(".props"):
        layout = layout or "props"  # the official scorer takes no other columns
    return Output(name, format, layout)


def rendered(sentences: Iterable[Sentence], out: Output) -> Iterator[str | bytes]:
    writer = FORMATS[out.format].write
    assert writer is not None
    return writer(kept_marked(sentences, out.format, Place(out.name)), out)


def write_rendered(pieces: Iterable[str | bytes], path: FilePath, out: Output) -> None:
    if out.format in ("conllu", "conllup"):
        pieces = with_sentence_ids(map(str, pieces))
    with write_text(path) as stream:
        try:
            for piece in pieces:
                stream.write(piece) if isinstance(piece, str) else stream.buffer.write(piece)
        except UnicodeEncodeError as error:
            raise WhodidError(
                f"{error.object[error.start]!r} is not a Unicode character",
                "Remove it from the sentence",
                Place(out.name),
            ) from None


def format_of_ending(path: FilePath) -> str | None:
    name = os.fspath(path).lower().removesuffix(".gz")
    return next((format for format in FORMATS if name.endswith(FORMATS[format].endings)), None)
