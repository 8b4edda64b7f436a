"""Reading and writing files, through the table of formats."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Output, Reader, Record
from whodid.formats.columns.universal import with_sentence_ids
from whodid.formats.detect import format_of, opener_of
from whodid.formats.documents.plain import open_lines
from whodid.formats.field.elan.choice import TierNames, TierOption, tier_names
from whodid.formats.folders import files_in
from whodid.formats.penn.brackets import parses
from whodid.formats.penn.folds import parsed_folds
from whodid.formats.penn.treebank import with_trees
from whodid.formats.registry import FORMATS, format_of_ending
from whodid.formats.unchecked import checked_only, kept_marked
from whodid.runtime.files import write_text
from whodid.runtime.omissions import Omissions
from whodid.runtime.paths import FilePath
from whodid.text.words import given_abbreviations

_WITH_PREDICTED_COLUMNS = ("conll09", "conll08")


class Corpus:
    """An opened file. Iterating over it yields its sentences. Standard input is read only once."""

    def __init__(self, format: str, reader: Reader, file: Input) -> None:
        self.format = format
        self.file = file
        self._reader = reader
        # Several files may share this total, to be reported together.
        self.total_omissions: Omissions | None = None

    @cached_property
    def has_frames(self) -> bool:
        """Whether the file has role columns or `frames`. For a pipe, read this before iterating."""
        return self._reader.has_frames()

    def __iter__(self) -> Iterator[Sentence]:
        return checked_only(self.with_unchecked())

    def with_unchecked(self) -> Iterator[Sentence]:
        """Yield all the sentences, including suggestions that nobody has checked."""
        return (sentence for record in self.records() for sentence in record.sentences())

    def records(self) -> Iterator[Record]:
        records = self._reader.records()
        if self.file.is_one_of_many and FORMATS[self.format].kind == "document":
            # Offsets count within a file, so among many files a document needs its name.
            records = (r._replace(parse=partial(_named, self.file.name, r.parse)) for r in records)
        yield from records
        if self.total_omissions is None:
            self.file.omissions.report()
        else:
            self.file.omissions.move_to(self.total_omissions)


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
    tiers: TierNames = (),
    kept_columns: Sequence[str] = (),
    is_one_of_many: bool = False,
    encoding: str | None = None,
    hidden: bool = False,
    abbreviations: Iterable[str] | None = None,
) -> Corpus:
    """Open a file as `read` does, to learn its format and whether it marks predicates.

    With `predicted_columns=None`, predicted columns are read if the format has any. With `split`,
    plain text has one sentence per line, and its words are split by `rules` or at `spaces`.
    """
    file = Input(path, predicted_columns=bool(predicted_columns), encoding=encoding, hidden=hidden)
    file.columns, file.is_one_of_many = columns, is_one_of_many
    file.sheet, file.tiers, file.kept_columns = sheet, tiers, kept_columns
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
    tier: TierOption = None,
    encoding: str | None = None,
    hidden: bool = False,
    abbreviations: Iterable[str] | None = None,
) -> Iterator[Sentence]:
    """Stream the sentences of a file or a folder. `-` is standard input, and `.gz` is unpacked.

    Without `format`, the format is detected from the file's extension, or else from its first
    lines. `encoding` names the text's encoding, such as `cp1251`. Suggestions that nobody has
    checked are left out, with a warning.

    `predicted_columns` reads the predicted columns of CoNLL-2009 or CoNLL-2008 in place of the gold
    ones. `treebank` holds the sentences' constituent trees, as a file of Penn brackets or a folder
    of parsed folds. For a Universal Propositions 2.0 file, it is the CoNLL-U file with the words.
    `tier` gives jobs to an ELAN file's tiers, as in `{"words": "mot"}`.

    `text_column` and `id_column` name the columns of a table of documents, where they cannot be
    detected. `sheet` names the one sheet of a workbook to read. With `hidden`, a spreadsheet's
    hidden columns are read too. `abbreviations` lists more words, such as `["Insp."]`, whose full
    stop does not end a sentence.
    """
    open_file = partial(
        open_corpus,
        format=format,
        predicted_columns=predicted_columns,
        treebank=treebank,
        columns=(text_column, id_column),
        sheet=sheet,
        tiers=tier_names(tier),
        encoding=encoding,
        hidden=hidden,
        abbreviations=abbreviations,
    )
    if path == "-" or not Path(path).is_dir():
        return iter(open_file(path))
    omissions = Omissions()
    files = files_in(Path(path), omissions, format=format)
    check_one_treebank(treebank, files)
    return _chained((open_file(file, is_one_of_many=len(files) > 1) for file in files), omissions)


def check_one_treebank(treebank: FilePath | None, files: Sequence[str]) -> None:
    if treebank is not None and len(files) > 1:
        raise WhodidError("`treebank` holds the trees of one file", "Give one file at a time")


def _chained(corpora: Iterable[Corpus], omissions: Omissions) -> Iterator[Sentence]:
    for corpus in corpora:
        corpus.total_omissions = omissions
        yield from corpus
    omissions.report()


def output_format(path: FilePath, format: str | None = None) -> str:
    """Return the format that `write` would use, or raise the error that it would raise."""
    format = format or ("jsonl" if path == "-" else format_of_ending(path))
    if format == "elan":
        remedy = "Write JSON Lines, and give that to 'whodid convert --to elan --original FILE.eaf'"
        raise WhodidError("ELAN is written by adding tiers to your own file", remedy)
    if format is None or format not in FORMATS or FORMATS[format].write is None:
        raise WhodidError(
            f"{format!r} is not a format that can be written"
            if format
            else "the format cannot be detected from this file's extension",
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
    """Write sentences to a file, which appears only once it is complete.

    `-` is standard output. Sentences read from the same format keep their layout and everything
    that has not changed, unless `layout` names another. A warning names whatever the format cannot
    hold.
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
                if isinstance(piece, str):
                    stream.write(piece)
                else:
                    stream.buffer.write(piece)
        except UnicodeEncodeError as error:
            raise WhodidError(
                f"{error.object[error.start]!r} is not a Unicode character",
                "Remove it from the sentence",
                Place(out.name),
            ) from None
