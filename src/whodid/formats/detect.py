"""Detecting a file's format and choosing its reader, for every command and function."""

from collections.abc import Callable, Iterator

from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input, Reader, Record
from whodid.formats.corpus_signs import corpus_format
from whodid.formats.documents.objects import has_custom_keys, is_corpus, is_list, read_json_lines
from whodid.formats.documents.rows import table_opener
from whodid.formats.markup_signs import beginning, markup_format
from whodid.formats.registry import FORMATS, format_of_ending
from whodid.formats.signatures import Kind, NoReaderError, kind_of_ending, kind_of_opening

_AMBIGUOUS_ENDINGS = ("csv", "tsv", "json")  # corpora are saved under these endings too


def format_of(file: Input) -> str:
    """Detect a file's format from each `accepts` function, its extension, or its first lines.

    A file of a known kind that has no reader raises NoReaderError.
    """
    for name, format in FORMATS.items():
        if format.accepts and format.accepts(file):
            return name
    if by_ending := format_of_ending(file.path):
        if by_ending == "jsonl" and not file.is_pipe and is_list(file):
            return "json"
        if by_ending not in _AMBIGUOUS_ENDINGS or file.columns[0]:
            return by_ending
        found = corpus_format(file)
        is_documents = by_ending == "json" and found == "jsonl" and not is_corpus(file)
        return by_ending if found == "text" or is_documents else found
    by_name = kind_of_ending(file.name)
    if binary := kind_of_opening(file.head):
        raise NoReaderError.of(by_name or binary, file.name)
    if by_name and b"\0" in file.head:
        raise NoReaderError.of(by_name, file.name)
    if (found := corpus_format(file)) != "text":
        return found
    kind = by_name.name if by_name else markup_format(beginning(file))
    if kind is None:
        return "csv" if file.columns[0] and file.is_pipe else "text"
    if kind.lower() not in FORMATS:
        raise NoReaderError.of(by_name or Kind(kind), file.name)
    return kind.lower()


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
    if format == "jsonl" and (any(file.columns) or has_custom_keys(file)):
        return table_opener(read_json_lines)
    return opener
